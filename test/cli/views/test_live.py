import numpy as np
import pytest

from rusty_nav.cli.views.live import LiveView
from rusty_nav.geometry.poses import Pose
from rusty_nav.world.belief import Belief
from rusty_nav.world.layouts import parse_layout


def test_the_live_view_shows_shelves_dock_belief_and_robot():
    simulation = pytest.importorskip('rusty_nav.ros.tools.simulation')
    belief = Belief(
        0, np.array([0.5 + 1.5j, 1.5 + 0.5j]), np.zeros(2), np.array([0.8, 0.2]), np.zeros(2)
    )
    snapshot = simulation.Snapshot(Pose(0.5, 0.5, 0), 2.5 + 0.5j, belief, '[red]driving', [])
    lines = LiveView(parse_layout('.#.\n..D'), 80, 24, 3).render(snapshot).plain.splitlines()
    assert lines[:2] == ['▓▓██ ·', ' ▶▒▒ D'] and lines[-1] == '[red]driving'
