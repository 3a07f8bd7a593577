"""The robot's own idea of its motion: a history of poses that never jumps."""

import bisect
import math
from collections import deque
from collections.abc import Sequence

from rusty_nav.errors import InputError
from rusty_nav.parameters import Wheels
from rusty_nav.world.poses import Pose, arc, wrap

HISTORY = 2000  # readings
CLOCK_JUMP = 0.5  # s; an older stamp than this is a reset clock, and a newer one a late message
TOP_SPEED, TOP_TURN_RATE = 4.0, 8.0  # no warehouse robot moves faster
JUMP_SLACK = 0.2  # m or rad, for stamps that bunch up
MAX_SKEW = 1.0  # s
AT_ZERO = 1e-3


def is_late(stamp: float, newest: float) -> bool:
    """Whether a message is a repeat or out of order, and not the first after a clock's reset."""
    return -CLOCK_JUMP <= stamp - newest <= 0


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


def describe_skew(skew: float) -> str | None:
    """What is wrong, if scans are stamped this long after the odometry that comes with them."""
    if abs(skew) <= MAX_SKEW:
        return None
    side = 'ahead of' if skew > 0 else 'behind'
    return (
        f"the lidar's clock is {abs(skew):.1f} s {side} the base's; synchronize them, with "
        'chrony for example'
    )


class WheelOdometry:
    """Integrates a differential drive's wheel angles into a pose."""

    def __init__(self, wheels: Wheels) -> None:
        self._wheels, self._pose = wheels, Pose()
        self._angles: tuple[float, float] | None = None

    def angles_in(
        self, names: Sequence[str], positions: Sequence[float]
    ) -> tuple[float, float] | None:
        """The left and right angle in a JointState, or None if it is about other joints."""
        left, right = (
            _joint(names, part) for part in (self._wheels.left_joint, self._wheels.right_joint)
        )
        if left is None or right is None:
            return None
        if len(positions) != len(names) or not abs(positions[left]) + abs(positions[right]) < 1e12:
            raise InputError('it needs a finite position for each joint')
        return positions[left], positions[right]

    def motion(self, left: float, right: float) -> Pose:
        """The motion for which the wheels turn by these angles."""
        radius, track = self._wheels.wheel_radius, self._wheels.wheel_track
        return arc((left + right) / 2 * radius, (right - left) * radius / track)

    def add(self, angles: tuple[float, float]) -> Pose:
        left, right = map(_turned_by, self._angles or angles, angles)
        self._angles = angles
        self._pose = self._pose.then(self.motion(left, right))
        return self._pose


def _joint(names: Sequence[str], part: str) -> int | None:
    fitting = [index for index, name in enumerate(names) if part.lower() in name.lower()]
    wheels = [index for index in fitting if 'wheel' in names[index].lower()]
    return next(iter(wheels or fitting), None)


def _turned_by(before: float, after: float) -> float:
    """Angles that stay within one turn may come from an encoder that wraps."""
    return wrap(after - before) if max(abs(before), abs(after)) <= math.tau else after - before
