"""A robot's sensors as one: scans in the base's frame, one odometry, and whether they are fresh.

`now` is any steady clock. Stamps are only compared with each other, so their clock may be off.
"""

import math
from collections.abc import Mapping
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple

from rusty_nav.arrays import Floats
from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.transforms import IDENTITY, mount_matrix, planar
from rusty_nav.parameters import LidarMount, Stack, Wheels
from rusty_nav.sensing.clocks import describe_skew, is_late
from rusty_nav.sensing.frames import FrameTree, same_frame
from rusty_nav.sensing.odometry import Odometry
from rusty_nav.sensing.readings import JointAngles, RawScan, Transform
from rusty_nav.sensing.scans import Scan
from rusty_nav.sensing.wheels import WheelOdometry

# In seconds, by topic. A node looks every 0.1 s, and hears of odometry only when it looks.
STALE_AFTER = {'scan': 0.35, 'odom': 0.29}


class OdometrySource(IntEnum):
    """The highest that has been heard is used.

    /tf ranks first because map → odom must fit the transform, which a robot may filter further.
    """

    JOINTS = 0
    TOPIC = 1
    TRANSFORMS = 2


class Fault(NamedTuple):
    """Why the inputs cannot be acted on. `silent` is the topic that is missed, if that is why."""

    reason: str
    silent: str | None = None


class Sensors:
    """Without transforms, the lidar's mount is taken from the parameters."""

    def __init__(self, values: Mapping[str, Any], has_transforms: bool = True) -> None:
        self._stack = Stack.pick(values)
        self._wheels = WheelOdometry(Wheels.pick(values))
        self._frames = FrameTree() if has_transforms else None
        self._on_base = lru_cache(maxsize=8)(self._look_up)
        mount = LidarMount.pick(values)
        self._stated_mount = mount_matrix(
            Pose(mount.lidar_x, mount.lidar_y, mount.lidar_yaw), mount.lidar_upside_down
        )
        self._heard = dict.fromkeys(STALE_AFTER, -math.inf)
        self._scan_stamp = -math.inf
        self.scan: Scan | None = None  # the newest that has beams
        self.odometry = Odometry()
        self.odometry_source = OdometrySource.JOINTS
        self.odom_frame = self._stack.odom_frame  # as the source spells it

    def add_static_transform(self, link: Transform) -> None:
        if self._frames:
            self._frames.add(link)
            self._on_base.cache_clear()

    def add_transform(self, link: Transform, now: float) -> None:
        # Robots may share /tf. There only our own odom frame's exact name will do.
        if link.parent == self.odom_frame:
            self._add_link(OdometrySource.TRANSFORMS, link, now)

    def add_odometry(self, link: Transform, now: float) -> None:
        if not same_frame(link.parent, self._stack.odom_frame):
            raise InputError(
                f'its frame is {link.parent!r}, but odom_frame is {self._stack.odom_frame!r}'
            )
        self._add_link(OdometrySource.TOPIC, link, now)

    def add_joints(self, joints: JointAngles, now: float) -> None:
        if self.odometry_source != OdometrySource.JOINTS or self.odometry.is_late(joints.stamp):
            return
        if angles := self._wheels.angles_in(joints):
            self._add_pose(OdometrySource.JOINTS, joints.stamp, self._wheels.add(angles), now)

    def add_scan(self, raw: RawScan, now: float) -> Scan | None:
        """The scan in the base's frame, or None if it is a late or repeated one."""
        scan = Scan.mounted(raw, self.mount(raw.frame))
        if is_late(scan.stamp, self._scan_stamp):
            return None
        self._scan_stamp = scan.stamp
        if len(scan.ranges):
            self.scan = scan
            self._heard['scan'] = now
        return scan

    def mount(self, lidar_frame: str) -> Floats:
        return self._on_base(lidar_frame) if self._frames else self._stated_mount

    def fault(self, now: float) -> Fault | None:
        for topic, name in (('scan', 'scans'), ('odom', 'odometry')):
            if not 0 <= now - self._heard[topic] <= STALE_AFTER[topic]:
                return Fault(f'no fresh {name}', topic)
        assert self.scan is not None
        skew = describe_skew(self.scan.stamp - self.odometry.stamp)
        return Fault(skew) if skew else None

    def _look_up(self, frame: str) -> Floats:
        return self._frames.lookup(self._stack.base_frame, frame) if self._frames else IDENTITY

    def _add_link(self, source: OdometrySource, link: Transform, now: float) -> None:
        if source >= self.odometry_source:
            pose = planar(link.matrix)
            on_base = planar(self._on_base(link.child or self._stack.base_frame))
            self.odom_frame = link.parent
            self._add_pose(source, link.stamp, pose.then(on_base.inverse()), now)

    def _add_pose(self, source: OdometrySource, stamp: float, pose: Pose, now: float) -> None:
        if source > self.odometry_source:
            self.odometry_source = source
            self.odometry.change_source()
        if self.odometry.add(stamp, pose):
            self._heard['odom'] = now
