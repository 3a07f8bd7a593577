import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rusty_nav.geometry.poses import Pose, arc

seeds = st.integers(0, 2**32 - 1)


@given(seeds)
def test_poses_compose_and_invert(seed):
    first, second = (Pose(*row) for row in np.random.default_rng(seed).uniform(-3, 3, (2, 3)))
    assert first.then(first.motion_to(second)) == pytest.approx(second)
    assert first.then(first.inverse()) == pytest.approx(Pose(), abs=1e-12)


def test_a_quarter_circle():
    assert arc(np.pi, np.pi / 2) == pytest.approx(Pose(2, 2, np.pi / 2))
