"""Rigid transforms in 3D as 4 × 4 matrices."""

import math
from collections.abc import Sequence

import numpy as np

from rusty_nav.arrays import Floats
from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose

IDENTITY = np.eye(4)
MAX_COORDINATE = 1e8


def check_rigid(translation: Sequence[float], quaternion: Sequence[float]) -> None:
    if not 0.5 < math.hypot(*quaternion) < 2:
        raise InputError('its orientation is not a unit quaternion')
    if not math.hypot(*translation) < MAX_COORDINATE:
        raise InputError('its position is not a finite place')


def rigid_matrix(translation: Sequence[float], quaternion: Sequence[float]) -> Floats:
    check_rigid(translation, quaternion)
    (east, north, up), (x, y, z, w) = translation, quaternion
    twice = 2 / (x * x + y * y + z * z + w * w)
    return np.array([
        [1 - twice * (y * y + z * z), twice * (x * y - z * w), twice * (x * z + y * w), east],
        [twice * (x * y + z * w), 1 - twice * (x * x + z * z), twice * (y * z - x * w), north],
        [twice * (x * z - y * w), twice * (y * z + x * w), 1 - twice * (x * x + y * y), up],
        [0, 0, 0, 1],
    ])  # fmt: skip


def slerp(first: Sequence[float], second: Sequence[float], share: float) -> Floats:
    """The quaternion this share of the way from one rotation to another, by the shorter arc."""
    start, end = (np.divide(each, math.hypot(*each)) for each in (first, second))
    cosine = float(start @ end)
    angle = math.acos(min(abs(cosine), 1))
    # Written with sinc, the weights hold for equal rotations too.
    shares = np.array([1 - share, share])
    weights = shares * np.sinc(shares * angle / math.pi) / np.sinc(angle / math.pi)
    return np.asarray(weights[0] * start + math.copysign(weights[1], cosine) * end)


def planar(matrix: Floats) -> Pose:
    return Pose(float(matrix[0, 3]), float(matrix[1, 3]), math.atan2(matrix[1, 0], matrix[0, 0]))


def mount_matrix(pose: Pose, upside_down: bool = False) -> Floats:
    cos, sin, up = math.cos(pose.yaw), math.sin(pose.yaw), -1 if upside_down else 1
    return np.array(
        [[cos, -sin * up, 0, pose.x], [sin, cos * up, 0, pose.y], [0, 0, up, 0], [0, 0, 0, 1]]
    )
