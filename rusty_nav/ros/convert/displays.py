"""What is published only for RViz, at a bounded size."""

import math

import numpy as np
from nav_msgs.msg import OccupancyGrid, Path
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker

from rusty_nav.geometry.poses import Pose
from rusty_nav.planning.plan import Plan
from rusty_nav.ros.convert import messages
from rusty_nav.world.belief import Belief
from rusty_nav.world.grid import OFF_GRID, Grid
from rusty_nav.world.occupancy import OccupancyMap

MAX_ARROWS = 600
MAX_PATH_POSES = 150
MAX_BELIEF_CELLS = 200_000
HOTTEST = 98  # in RViz's costmap colours, where 0 is clear
# Three strokes: the shaft, and two barbs.
ARROW = np.array([-0.35, 0.35, 0.35, 0.15 + 0.15j, 0.35, 0.15 - 0.15j])


def policy_arrows(head: Header, plan: Plan) -> Marker:
    positions, directions, spacing = plan.arrows(MAX_ARROWS)
    marker = Marker(
        header=head, ns='policy', type=Marker.LINE_LIST, color=ColorRGBA(r=0.1, g=0.1, b=0.1, a=1.0)
    )
    marker.pose.orientation.w, marker.scale.x = 1.0, 0.05 * spacing
    marker.points = [
        messages.point(end)
        for end in (positions[:, None] + spacing * directions[:, None] * ARROW).flat
    ]
    return marker


def route(head: Header, plan: Plan, start: complex) -> Path:
    cells = np.array(plan.route(int(plan.grid.index_at(start))), int)
    shown = cells[np.linspace(0, len(cells) - 1, min(len(cells), MAX_PATH_POSES)).astype(int)]
    return Path(
        header=head,
        poses=[messages.stamped_pose(head, Pose.at(centre)) for centre in plan.grid.centres(shown)],
    )


def belief_map(head: Header, belief: Belief, cells: Grid) -> OccupancyGrid:
    merged = math.ceil(math.sqrt(cells.rows * cells.columns / MAX_BELIEF_CELLS))
    grid = Grid(
        -(-cells.rows // merged),
        -(-cells.columns // merged),
        cells.resolution * merged,
        cells.origin,
    )
    index = grid.index_at(belief.positions)
    mass = np.bincount(
        index[index != OFF_GRID], belief.probabilities[index != OFF_GRID], grid.rows * grid.columns
    )
    shades = np.rint(HOTTEST * np.sqrt(mass / (mass.max() or 1)))
    return messages.occupancy_grid(head, OccupancyMap(grid, shades.reshape(grid.shape)))
