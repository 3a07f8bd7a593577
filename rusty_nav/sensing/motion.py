"""One odometry, from the best source that the robot has."""

from collections.abc import Mapping
from enum import IntEnum
from typing import Any

from rusty_nav.arrays import Floats
from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.transforms import IDENTITY, planar
from rusty_nav.parameters import Stack, Wheels
from rusty_nav.sensing.cadence import Cadence
from rusty_nav.sensing.clocks import CLOCK_JUMP
from rusty_nav.sensing.odometry import Odometry
from rusty_nav.sensing.readings import JointAngles, Transform
from rusty_nav.sensing.robot_frames import RobotFrames
from rusty_nav.sensing.wheels import WheelOdometry

TIMEOUT, LONGEST_PERIOD = 0.29, 0.5  # s; a node looks every 0.1 s, and hears of it only then


class OdometrySource(IntEnum):
    """The highest that has been heard is used.

    /tf ranks first because map → odom must fit the transform, which a robot may filter further.
    """

    JOINTS = 0
    TOPIC = 1
    TRANSFORMS = 2


class Motion:
    def __init__(self, values: Mapping[str, Any], frames: RobotFrames) -> None:
        self._odom_frame = Stack.pick(values).odom_frame
        self._wheels = WheelOdometry(Wheels.pick(values))
        self._frames = frames
        self._path = '', ''  # the source's frame, and the base's
        self.odometry = Odometry()
        self.source = OdometrySource.JOINTS
        self.use_transforms = True
        self.cadence = Cadence(TIMEOUT, LONGEST_PERIOD)

    @property
    def frame(self) -> str:
        """The odom frame, as the source spells it."""
        return (
            self._path[0] or self._frames.prefix * ('/' not in self._odom_frame) + self._odom_frame
        )

    def add_transform(self, link: Transform, now: float) -> None:
        if self.use_transforms and (link.parent, link.child) == self._frames.odom_link:
            mount = self._frames.on_base(link.child, link.stamp)
            self._add_link(OdometrySource.TRANSFORMS, link, mount, now)

    def add_odometry(self, link: Transform, now: float) -> None:
        if self.source > OdometrySource.TOPIC:
            return
        if not self._frames.is_odom_frame(link.parent):
            raise InputError(
                f'its frame is {link.parent!r}, but odom_frame is {self._odom_frame!r}'
            )
        mount = self._frames.odometry_mount(link.child, link.stamp)
        self._add_link(OdometrySource.TOPIC, link, mount, now)

    def add_joints(self, joints: JointAngles, now: float) -> None:
        if self.source > OdometrySource.JOINTS or self.odometry.is_late(joints.stamp):
            return
        if angles := self._wheels.angles_in(joints):
            self._add(joints.stamp, self._wheels.add(angles), now)

    def _add_link(self, source: OdometrySource, link: Transform, mount: Floats, now: float) -> None:
        pose = planar(link.matrix)
        if mount is not IDENTITY:
            pose = pose.then(planar(mount).inverse())
        if (
            source > self.source
            and self.cadence.is_fresh(now)
            and link.stamp < self.odometry.stamp - CLOCK_JUMP
        ):
            return  # a better source takes over only once it has caught up
        if (source, link.parent, self._frames.base) != (self.source, *self._path):
            self.source, self._path = source, (link.parent, self._frames.base)
            self.odometry.change_source()
        self._add(link.stamp, pose, now)

    def _add(self, stamp: float, pose: Pose, now: float) -> None:
        if self.odometry.add(stamp, pose):
            self.cadence.hear(stamp, now)
