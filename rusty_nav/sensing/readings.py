"""What a robot's drivers report, as a node, a bag and the simulator all hand it over."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from rusty_nav.arrays import Floats
from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.transforms import rigid_matrix


@dataclass(frozen=True)
class Transform:
    """Where a child frame lay in its parent. Odometry is one too."""

    stamp: float
    parent: str
    child: str
    translation: tuple[float, float, float]
    rotation: tuple[float, float, float, float]  # a quaternion: x, y, z, w

    @classmethod
    def in_plane(cls, stamp: float, parent: str, child: str, pose: Pose) -> Self:
        half = pose.yaw / 2
        return cls(
            stamp, parent, child, (pose.x, pose.y, 0), (0, 0, math.sin(half), math.cos(half))
        )

    @cached_property
    def matrix(self) -> Floats:
        return rigid_matrix(self.translation, self.rotation)


@dataclass(frozen=True)
class JointAngles:
    stamp: float
    names: Sequence[str]
    positions: Sequence[float]


@dataclass(frozen=True, eq=False)
class RawScan:
    """A LaserScan's fields, in the lidar's own frame."""

    stamp: float
    frame: str
    angle_min: float
    angle_increment: float
    ranges: Floats
    range_min: float
    range_max: float
    time_increment: float = 0.0
    topic: str = 'scan'


@dataclass(frozen=True, eq=False)
class RawCloud:
    """A PointCloud2's x, y and z, in the sensor's own frame."""

    stamp: float
    frame: str
    coordinates: tuple[Floats, ...]
    topic: str
