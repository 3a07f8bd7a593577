"""What the simulator puts out, at either level."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from rusty_nav.arrays import Floats
from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.velocity import STILL, Velocity
from rusty_nav.parameters import Stack
from rusty_nav.sensing.readings import JointAngles, RawScan, Transform

LIDAR_FRAME = 'laser'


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


class GoalRequest(NamedTuple):
    pose: Pose
    stamp: float


@dataclass(frozen=True, eq=False)
class SimulatorOutput:
    """One instant. `carried` says that the robot was put somewhere else since the last."""

    odometry: Transform
    joints: JointAngles
    truth: Pose
    velocity: Velocity = STILL
    scan: RawScan | None = None
    step: Step | None = None
    goal_request: GoalRequest | None = None
    carried: bool = False


def lidar_mount(stack: Stack) -> Transform:
    return Transform.in_plane(0, stack.base_frame, LIDAR_FRAME, Pose())


def full_circle(
    stamp: float, first_angle: float, ranges: Floats, range_min: float, range_max: float
) -> RawScan:
    step = math.tau / len(ranges)
    return RawScan(stamp, LIDAR_FRAME, first_angle, step, ranges, range_min, range_max)
