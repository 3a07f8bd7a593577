"""Odometry from the angles of a differential drive's wheels."""

import math
from collections.abc import Sequence

from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose, arc, wrap
from rusty_nav.parameters import Wheels
from rusty_nav.sensing.readings import JointAngles


class WheelOdometry:
    """Integrates a differential drive's wheel angles into a pose."""

    def __init__(self, wheels: Wheels) -> None:
        self._wheels, self._pose = wheels, Pose()
        self._angles: tuple[float, float] | None = None

    def angles_in(self, joints: JointAngles) -> tuple[float, float] | None:
        """The left and right angle, or None if these are other joints."""
        names, positions = joints.names, joints.positions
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
