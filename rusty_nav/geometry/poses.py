"""Poses in the plane, in metres and radians (REP 103)."""

from __future__ import annotations

import cmath
import math
from typing import NamedTuple

from rusty_nav.arrays import Floats, Points


def wrap[Angle: (float, Floats)](angle: Angle) -> Angle:
    """The same angle in [−π, π)."""
    return (angle + math.pi) % math.tau - math.pi


class Pose(NamedTuple):
    """Where a child frame lies in its parent frame."""

    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0

    @classmethod
    def at(cls, position: complex, yaw: float = 0.0) -> Pose:
        return cls(float(position.real), float(position.imag), wrap(float(yaw)))

    @property
    def position(self) -> complex:
        return complex(self.x, self.y)

    def to_parent[Where: (complex, Points)](self, points: Where) -> Where:
        return points * cmath.rect(1, self.yaw) + self.position

    def to_child[Where: (complex, Points)](self, points: Where) -> Where:
        return (points - self.position) * cmath.rect(1, -self.yaw)

    def then(self, motion: Pose) -> Pose:
        """Where a motion, given in this frame, ends up."""
        return Pose.at(self.to_parent(motion.position), self.yaw + motion.yaw)

    def motion_to(self, other: Pose) -> Pose:
        """The other pose, seen from this one."""
        return Pose.at(self.to_child(other.position), other.yaw - self.yaw)

    def inverse(self) -> Pose:
        return self.motion_to(Pose())


def arc(distance: float, turn: float) -> Pose:
    """The motion of a differential drive at constant wheel speeds."""
    chord = distance * math.sin(turn / 2) / (turn / 2) if abs(turn) > 1e-9 else distance
    return Pose.at(cmath.rect(chord, turn / 2), turn)
