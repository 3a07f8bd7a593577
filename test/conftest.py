import os

os.environ.setdefault('OPENBLAS_NUM_THREADS', '1')
os.environ['ROS_AUTOMATIC_DISCOVERY_RANGE'] = 'LOCALHOST'

import pytest  # noqa: E402
from hypothesis import settings  # noqa: E402

settings.register_profile('quick', max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile('quick')


@pytest.fixture
def network():
    """A ROS domain of this test's own, with a probe node in it."""
    pytest.importorskip('rclpy')
    from support.network import Network

    with Network() as own:
        yield own
