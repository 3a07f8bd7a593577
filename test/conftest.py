import itertools
import os
from types import SimpleNamespace

import pytest
from hypothesis import settings

from rusty_nav.ros.runtime.isolation import isolate

os.environ.setdefault('OPENBLAS_NUM_THREADS', '1')
isolate()

settings.register_profile('quick', max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile('quick')


@pytest.fixture
def network():
    """A ROS domain of this test's own, with a probe node in it."""
    pytest.importorskip('rclpy')
    from support.network import Network

    with Network() as own:
        yield own


@pytest.fixture
def work_clock(monkeypatch):
    """Makes the point-based solver's budget a count of steps, the same on any machine."""
    clock = SimpleNamespace(monotonic=itertools.count(step=0.005).__next__)
    for module in ('point_based', 'upper_bound'):
        monkeypatch.setattr(f'rusty_nav.mdp.{module}.time', clock)
