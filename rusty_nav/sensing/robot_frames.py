"""Which frames of the tree are this robot's base and odometry.

Robots may share /tf, and put a prefix before their frames. Ours are those that our own lidar, or
until it is heard our own odometry, hangs from.
"""

import itertools
from collections.abc import Mapping
from typing import Any

from rusty_nav.arrays import Floats
from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.transforms import IDENTITY, mount_matrix
from rusty_nav.parameters import LidarMount, Stack
from rusty_nav.sensing.frames import FrameTree, same_frame
from rusty_nav.sensing.readings import Transform


class RobotFrames:
    """Without transforms, every lidar sits where the parameters say."""

    def __init__(self, values: Mapping[str, Any], has_transforms: bool) -> None:
        self._stack = Stack.pick(values)
        self._stated_mount = None if has_transforms else LidarMount.pick(values)
        self._tree = FrameTree()
        self._lidar = self._odometry_child = ''
        self._resolved_for: tuple[int, str, str] | None = None
        self.base = self._stack.base_frame
        self.odom_link: tuple[str, str] | None = None  # parent and child, on /tf

    @property
    def prefix(self) -> str:
        return ''.join(self.base.rpartition('/')[:2])

    def add(self, link: Transform, static: bool) -> None:
        self._tree.add(link, static)
        self._resolve()

    def is_odom_frame(self, frame: str) -> bool:
        """A filter may publish under a name of its own, such as odom_combined."""
        return same_frame(frame, self._stack.odom_frame) or 'odom' in frame.rpartition('/')[2]

    def lidar_mount(self, frame: str, stamp: float) -> Floats:
        if self._stated_mount:
            return stated_mount(self._stated_mount)
        if not self._lidar and self._known_as(frame) in self._tree.names:
            self._lidar = frame
            self._resolve()
        return self.on_base(frame, stamp)

    def odometry_mount(self, child: str, stamp: float) -> Floats:
        self._odometry_child = child
        self._resolve()
        return IDENTITY if self._stated_mount or not child else self.on_base(child, stamp)

    def on_base(self, frame: str, stamp: float) -> Floats:
        frame = self._known_as(frame)
        if frame == self.base or (same_frame(frame, self.base) and frame not in self._tree.names):
            return IDENTITY
        return self._tree.lookup(self.base, frame, stamp)

    def is_on_robot(self, frame: str) -> bool:
        return self.base in (self.prefix + frame, *self._tree.ancestors(frame))

    def floor_height(self, stamp: float) -> float:
        """In the base's frame. REP 120 puts base_footprint on the floor, and base_link above it."""
        footprint = self.prefix + 'base_footprint'
        return float(self.on_base(footprint, stamp)[2, 3]) if footprint in self._tree.names else 0.0

    def _known_as(self, frame: str) -> str:
        """The tree's name for a frame, which may have gained or lost a prefix."""
        if frame in self._tree.names:
            return frame
        matches = [name for name in self._tree.names if same_frame(name, frame)]
        return matches[0] if len(matches) == 1 else frame

    def _resolve(self) -> None:
        state = self._tree.version, self._lidar, self._odometry_child
        if state == self._resolved_for or not (anchor := self._lidar or self._odometry_child):
            return
        self._resolved_for = state
        self.base = self._find_base(self._tree.ancestors(self._known_as(anchor)))
        self.odom_link = self._find_odom_link(self._tree.ancestors(self.base))

    def _find_base(self, chain: list[str]) -> str:
        wanted = self._stack.base_frame
        for name in chain:
            if same_frame(name, wanted):
                return name
        for name in (''.join(chain[0].rpartition('/')[:2]) + wanted, wanted):
            if name in self._tree.names:
                return name
        if wanted != Stack.base_frame:
            return wanted
        # A robot that has no base_link has its base where its odometry ends.
        link = self._find_odom_link(chain)
        return link[1] if link else self._odometry_child or wanted

    def _find_odom_link(self, chain: list[str]) -> tuple[str, str] | None:
        links = [
            (parent, child)
            for child, parent in itertools.pairwise(chain)
            if self.is_odom_frame(parent)
        ]
        named = [link for link in links if same_frame(link[0], self._stack.odom_frame)]
        return next(iter(named or links), None)


def stated_mount(mount: LidarMount) -> Floats:
    return mount_matrix(
        Pose(mount.lidar_x, mount.lidar_y, mount.lidar_yaw), mount.lidar_upside_down
    )
