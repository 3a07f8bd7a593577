"""Rigid transforms in 3D as 4 × 4 matrices, and the tree of frames that they link."""

import math
from typing import Any

import numpy as np

from rusty_nav.arrays import Floats
from rusty_nav.errors import InputError
from rusty_nav.world.poses import Pose

IDENTITY = np.eye(4)
MAX_COORDINATE = 1e8
MAX_FRAMES = 10_000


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


def planar(matrix: Floats) -> Pose:
    return Pose(float(matrix[0, 3]), float(matrix[1, 3]), math.atan2(matrix[1, 0], matrix[0, 0]))


def pose_of(message: Any) -> Pose:
    """From a geometry_msgs Pose."""
    return planar(matrix_of(message.position, message.orientation))


def stamp_of(message: Any) -> float:
    """The seconds in a message's header."""
    return float(message.header.stamp.sec + message.header.stamp.nanosec * 1e-9)


def mount_matrix(pose: Pose, upside_down: bool = False) -> Floats:
    cos, sin, up = math.cos(pose.yaw), math.sin(pose.yaw), -1 if upside_down else 1
    return np.array(
        [[cos, -sin * up, 0, pose.x], [sin, cos * up, 0, pose.y], [0, 0, up, 0], [0, 0, 0, 1]]
    )


def same_frame(one: str, other: str) -> bool:
    """Whether two names are equal, or differ only in that one has a robot's prefix."""
    short, long = sorted((one.lstrip('/'), other.lstrip('/')), key=len)
    return long == short or long.endswith('/' + short)


class FrameTree:
    """The latest transform from each frame to its parent."""

    def __init__(self) -> None:
        self._links: dict[str, tuple[str, Floats]] = {}

    def add(self, stamped: Any) -> None:
        """Take in a TransformStamped."""
        child, link = stamped.child_frame_id.lstrip('/'), stamped.transform
        if child in self._links or len(self._links) < MAX_FRAMES:
            parent = stamped.header.frame_id.lstrip('/')
            self._links[child] = parent, matrix_of(link.translation, link.rotation)

    def lookup(self, base: str, frame: str) -> Floats:
        """The pose of `frame` in `base`."""
        if same_frame(base, frame):
            return IDENTITY
        above_frame = self._ancestors(self._known_as(frame, []))
        above_base = self._ancestors(self._known_as(base, list(above_frame)))
        for ancestor, frame_in_ancestor in above_frame.items():
            if ancestor in above_base:
                return np.asarray(np.linalg.inv(above_base[ancestor]) @ frame_in_ancestor)
        raise InputError(f'no transform links the frames {base!r} and {frame!r}')

    def _known_as(self, frame: str, likely: list[str]) -> str:
        """The tree's name for a frame, which may have gained or lost a prefix."""
        frame = frame.lstrip('/')
        everything = {*self._links, *(parent for parent, _ in self._links.values())}
        for names in (likely, everything):
            matches = [name for name in names if same_frame(name, frame)]
            if frame not in matches and len(matches) == 1:
                return matches[0]
            if matches:
                break
        return frame

    def _ancestors(self, frame: str) -> dict[str, Floats]:
        poses, pose = {}, IDENTITY
        while frame not in poses:
            poses[frame] = pose
            if frame in self._links:
                frame, link = self._links[frame]
                pose = link @ pose
        return poses
