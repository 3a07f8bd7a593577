"""The robot's topics, turned into our own types: the map, scans and odometry."""

from collections.abc import Callable
from typing import Any

from nav_msgs.msg import Odometry as OdometryMessage
from sensor_msgs.msg import JointState, LaserScan

from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.transforms import planar
from rusty_nav.parameters import Wheels
from rusty_nav.ros.runtime import tf
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.polling import PolledGroup
from rusty_nav.ros.runtime.qos import NEWEST, SENSOR
from rusty_nav.sensing.frames import same_frame
from rusty_nav.sensing.messages import matrix_of, pose_of, stamp_of
from rusty_nav.sensing.odometry import Odometry
from rusty_nav.sensing.scans import Scan
from rusty_nav.sensing.wheels import WheelOdometry

JOINTS, TOPIC, TRANSFORMS = range(3)


def listen_to_scans(
    node: RustyNode,
    frames: tf.StaticFrames,
    handler: Callable[[Scan], None],
    polled: PolledGroup | None = None,
) -> None:
    def convert(message: Any) -> None:
        handler(
            Scan.from_message(message, stamp_of(message), frames.lidar(message.header.frame_id))
        )

    node.listen(LaserScan, 'scan', convert, SENSOR if polled else NEWEST, polled)


class OdometryInput:
    """Feeds an Odometry from the best source that has been heard, and ignores the others.

    /tf ranks first because map → odom must fit the transform, which a robot may filter further.
    """

    def __init__(
        self,
        node: RustyNode,
        frames: tf.StaticFrames,
        odometry: Odometry,
        on_reading: Callable[[], None],
        polled: PolledGroup | None = None,
        *,
        use_tf: bool = False,
    ) -> None:
        self._node = node
        self._frames = frames
        self._odometry = odometry
        self._on_reading = on_reading
        self._wheels = WheelOdometry(Wheels.pick(node.values))
        self._source = JOINTS
        self.frame = node.stack.odom_frame
        self._subscriptions = [
            node.listen(JointState, 'joint_states', self._on_joints, SENSOR, polled),
            node.listen(OdometryMessage, 'odom', self._on_odometry, SENSOR, polled),
        ]
        if use_tf:
            tf.listen(node, self._on_transform, polled)

    def _on_joints(self, message: Any) -> None:
        angles = self._wheels.angles_in(message.name, message.position)
        if angles and self._source == JOINTS and not self._odometry.is_late(stamp_of(message)):
            self._add(JOINTS, stamp_of(message), self._wheels.add(angles))

    def _on_odometry(self, message: Any) -> None:
        if not same_frame(message.header.frame_id, self._node.stack.odom_frame):
            raise InputError(
                f'its frame is {message.header.frame_id!r}, but odom_frame is '
                f'{self._node.stack.odom_frame!r}'
            )
        self._add_link(TOPIC, message, pose_of(message.pose.pose))

    def _on_transform(self, message: Any) -> None:
        parent = message.header.frame_id.lstrip('/')
        # Robots may share /tf. There only our own odom frame's exact name will do.
        if parent == self.frame:
            self._add_link(
                TRANSFORMS,
                message,
                planar(matrix_of(message.transform.translation, message.transform.rotation)),
            )

    def _add_link(self, source: int, message: Any, pose: Pose) -> None:
        if source >= self._source:
            on_base = planar(
                self._frames.on_base(message.child_frame_id or self._node.stack.base_frame)
            )
            self.frame = message.header.frame_id.lstrip('/')
            self._add(source, stamp_of(message), pose.then(on_base.inverse()))

    def _add(self, source: int, stamp: float, pose: Pose) -> None:
        if source > self._source:
            for lesser in self._subscriptions[self._source : source]:
                self._node.destroy_subscription(lesser)  # each message costs time
            self._source = source
            self._odometry.change_source()
        if self._odometry.add(stamp, pose):
            self._on_reading()
