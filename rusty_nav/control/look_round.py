"""Turning on the spot, so that a lidar can show that its blank beams ahead do work."""

import math

from rusty_nav.control.driver import Command
from rusty_nav.control.status import Activity
from rusty_nav.geometry.poses import Pose, wrap
from rusty_nav.geometry.velocity import Velocity
from rusty_nav.parameters import Limits


class LookRound:
    """A blank is free space only at a bearing that has had a return. One turn tries them all."""

    def __init__(self) -> None:
        self._turned = 0.0
        self._yaw: float | None = None

    def command(self, odometry: Pose, limits: Limits) -> Command | None:
        if self._yaw is not None:
            self._turned += abs(wrap(odometry.yaw - self._yaw))
        self._yaw = odometry.yaw
        if self._turned > math.tau:
            return None
        turning = Velocity(0, limits.max_turn_rate)
        return Command(turning, Activity.EXPLORING, "turning to try the lidar's blank beams")
