"""The robot's own idea of its motion: a history of poses that never jumps."""

import bisect
from collections import deque

from rusty_nav.geometry.poses import Pose, wrap
from rusty_nav.sensing.clocks import is_late

HISTORY = 2000  # readings
TOP_SPEED, TOP_TURN_RATE = 4.0, 8.0  # no warehouse robot moves faster
JUMP_SLACK = 0.2  # m or rad, for stamps that bunch up
AT_ZERO = 1e-3


class Odometry:
    """Poses are in a smooth frame of our own. A restart of the source becomes a new baseline."""

    def __init__(self) -> None:
        self._stamps: deque[float] = deque(maxlen=HISTORY)
        self._poses: deque[Pose] = deque(maxlen=HISTORY)
        self._reported = Pose()
        self._new_source = False

    def __bool__(self) -> bool:
        return bool(self._stamps)

    @property
    def stamp(self) -> float:
        return self._stamps[-1]

    @property
    def pose(self) -> Pose:
        return self._poses[-1]

    @property
    def source_frame(self) -> Pose:
        """Where the source's own odom frame now lies in ours."""
        return self.pose.then(self._reported.inverse())

    def change_source(self) -> None:
        """The next reading has an origin of its own."""
        self._new_source = True

    def is_late(self, stamp: float) -> bool:
        return bool(self) and is_late(stamp, self.stamp)

    def add(self, stamp: float, reported: Pose) -> bool:
        """Take in a reading. Return False if it is a late or repeated one."""
        if self.is_late(stamp):
            return False
        pose = reported
        if self:
            elapsed = stamp - self.stamp
            motion = self._reported.motion_to(reported)
            pose = self.pose
            if elapsed < 0:
                self._stamps.clear()
                self._poses.clear()
            if not self._new_source and not _is_restart(reported, motion, max(elapsed, 0)):
                pose = pose.then(motion)
        self._reported, self._new_source = reported, False
        self._stamps.append(stamp)
        self._poses.append(pose)
        return True

    def at(self, stamp: float) -> Pose:
        """The pose interpolated to a stamp, or the nearest one outside the history."""
        if not self:
            return Pose()
        if stamp >= self.stamp:
            return self.pose
        after = bisect.bisect_right(self._stamps, stamp)
        if after == 0:
            return self._poses[0]
        first, second = self._poses[after - 1], self._poses[after]
        share = (stamp - self._stamps[after - 1]) / (self._stamps[after] - self._stamps[after - 1])
        position = first.position + share * (second.position - first.position)
        return Pose.at(position, first.yaw + share * wrap(second.yaw - first.yaw))


def _is_restart(reported: Pose, motion: Pose, elapsed: float) -> bool:
    distance, turn = abs(motion.position), abs(motion.yaw)
    too_fast = (
        distance > JUMP_SLACK + TOP_SPEED * elapsed or turn > JUMP_SLACK + TOP_TURN_RATE * elapsed
    )
    return too_fast or (max(map(abs, reported)) < AT_ZERO and distance + turn > JUMP_SLACK / 2)
