"""Reading standard messages, live or recorded. Only their fields count, so no ROS is needed."""

import math
from typing import Any

import numpy as np

from rusty_nav.arrays import Floats
from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.transforms import MAX_COORDINATE, planar


def matrix_of(position: Any, rotation: Any) -> Floats:
    """From a message's position and quaternion, live or recorded."""
    x, y, z, w = rotation.x, rotation.y, rotation.z, rotation.w
    length = math.hypot(x, y, z, w)
    if not 0.5 < length < 2:
        raise InputError('its orientation is not a unit quaternion')
    if not math.hypot(position.x, position.y, position.z) < MAX_COORDINATE:
        raise InputError('its position is not a finite place')
    twice = 2 / length**2
    return np.array([
        [1 - twice * (y * y + z * z), twice * (x * y - z * w), twice * (x * z + y * w), position.x],
        [twice * (x * y + z * w), 1 - twice * (x * x + z * z), twice * (y * z - x * w), position.y],
        [twice * (x * z - y * w), twice * (y * z + x * w), 1 - twice * (x * x + y * y), position.z],
        [0, 0, 0, 1],
    ])  # fmt: skip


def pose_of(message: Any) -> Pose:
    """From a geometry_msgs Pose."""
    return planar(matrix_of(message.position, message.orientation))


def stamp_of(message: Any) -> float:
    """The seconds in a message's header."""
    return float(message.header.stamp.sec + message.header.stamp.nanosec * 1e-9)
