"""Subscribing a node's Sensors to the robot's topics."""

from collections.abc import Callable
from typing import Any

from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState, LaserScan

from rusty_nav.ros.runtime import tf
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.polling import PolledGroup
from rusty_nav.ros.runtime.qos import NEWEST, SENSOR
from rusty_nav.sensing.messages import read_joints, read_odometry, read_scan
from rusty_nav.sensing.readings import RawScan, Transform
from rusty_nav.sensing.sensors import OdometrySource, Sensors


def listen_to_scans(
    node: RustyNode,
    sensors: Sensors,
    handler: Callable[[RawScan], None],
    polled: PolledGroup | None = None,
) -> None:
    tf.listen(node, sensors.add_static_transform, static=True)
    qos = SENSOR if polled else NEWEST
    node.listen(LaserScan, 'scan', lambda message: handler(read_scan(message)), qos, polled)


class OdometryInput:
    """Once a source has been heard, lesser ones are dropped, as each message costs time."""

    def __init__(
        self,
        node: RustyNode,
        sensors: Sensors,
        polled: PolledGroup | None = None,
        on_reading: Callable[[], None] = lambda: None,
        *,
        use_tf: bool = False,
    ) -> None:
        self._node = node
        self._sensors = sensors
        self._on_reading = on_reading
        self._subscriptions = {
            OdometrySource.JOINTS: node.listen(
                JointState, 'joint_states', self._on_joints, SENSOR, polled
            ),
            OdometrySource.TOPIC: node.listen(Odometry, 'odom', self._on_odometry, SENSOR, polled),
        }
        if use_tf:
            tf.listen(node, self._on_transform, polled)

    def _on_joints(self, message: Any) -> None:
        self._sensors.add_joints(read_joints(message), self._node.now())
        self._on_reading()

    def _on_odometry(self, message: Any) -> None:
        self._sensors.add_odometry(read_odometry(message), self._node.now())
        self._drop_lesser()
        self._on_reading()

    def _on_transform(self, link: Transform) -> None:
        self._sensors.add_transform(link, self._node.now())
        self._drop_lesser()
        self._on_reading()

    def _drop_lesser(self) -> None:
        for source in [*self._subscriptions]:
            if source < self._sensors.odometry_source:
                self._node.destroy_subscription(self._subscriptions.pop(source))
