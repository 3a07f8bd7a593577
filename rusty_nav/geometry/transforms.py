"""Rigid transforms in 3D as 4 × 4 matrices."""

import math

import numpy as np

from rusty_nav.arrays import Floats
from rusty_nav.geometry.poses import Pose

IDENTITY = np.eye(4)
MAX_COORDINATE = 1e8


def planar(matrix: Floats) -> Pose:
    return Pose(float(matrix[0, 3]), float(matrix[1, 3]), math.atan2(matrix[1, 0], matrix[0, 0]))


def mount_matrix(pose: Pose, upside_down: bool = False) -> Floats:
    cos, sin, up = math.cos(pose.yaw), math.sin(pose.yaw), -1 if upside_down else 1
    return np.array(
        [[cos, -sin * up, 0, pose.x], [sin, cos * up, 0, pose.y], [0, 0, up, 0], [0, 0, 0, 1]]
    )
