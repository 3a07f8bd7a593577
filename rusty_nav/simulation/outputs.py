"""What the simulator puts out, at either level."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from rusty_nav.arrays import Floats
from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.velocity import STILL, Velocity
from rusty_nav.planning.goals import GoalRequest
from rusty_nav.sensing.readings import JointAngles, RawScan, Transform
from rusty_nav.simulation.lidars import LIDAR_FRAMES


@dataclass(frozen=True)
class Step:
    """On `episode`, from the simulator. At grid level, `dock` is a flat index into the cells."""

    run: str
    episode: int
    step: int
    stamp: float
    dock: int
    docked: bool
    bumps: int


@dataclass(frozen=True, eq=False)
class SimulatorOutput:
    """One instant. `carried` says that the robot was put somewhere else since the last."""

    odometry: Transform
    joints: JointAngles
    truth: Pose
    velocity: Velocity = STILL
    scans: Sequence[RawScan] = ()
    step: Step | None = None
    goal_request: GoalRequest | None = None
    carried: bool = False


def full_circle(
    stamp: float, first_angle: float, ranges: Floats, range_min: float, range_max: float
) -> RawScan:
    step = math.tau / len(ranges)
    return RawScan(stamp, LIDAR_FRAMES[0], first_angle, step, ranges, range_min, range_max)
