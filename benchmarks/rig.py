"""What the benchmarks over ROS share. They drive the tests' robot, so run scripts/test first."""

import os
import sys
from pathlib import Path

os.environ.setdefault('OPENBLAS_NUM_THREADS', '1')
sys.path.insert(0, str(Path(__file__).parents[1] / 'test'))

import numpy as np  # noqa: E402

from rusty_nav.geometry.poses import Pose  # noqa: E402
from rusty_nav.parameters import Model  # noqa: E402
from rusty_nav.simulation.tasks import Tasks  # noqa: E402
from rusty_nav.world.cells import make_cells  # noqa: E402

NODES = ('planner', 'localization', 'controller')


def random_poses(site, seed=0):
    """Connected poses with room around them, without end."""
    tasks = Tasks(make_cells(site, Model(robot_radius=0.3), 'velocity'), None, None)
    rng = np.random.default_rng(seed)
    while True:
        yield Pose.at(tasks.position(tasks.draw_dock(rng)), rng.uniform(-3, 3))


def arrived(robot, goal):
    return robot.goal_state == 'reached' and abs(robot.base.pose.position - goal.position) <= 0.15


def cpu_seconds(pid):
    user, system = Path(f'/proc/{pid}/stat').read_text().rpartition(')')[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf('SC_CLK_TCK')


def megabytes(pid, kind='VmRSS'):
    """Resident memory now, or with VmHWM at its peak."""
    return int(Path(f'/proc/{pid}/status').read_text().split(f'{kind}:')[1].split()[0]) * 1024 / 1e6
