"""Subscribing a node's Sensors to the robot's topics."""

from collections.abc import Callable
from functools import partial
from typing import Any

from nav_msgs.msg import Odometry
from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import JointState, LaserScan, PointCloud2

from rusty_nav.ros.runtime import tf
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.polling import PolledGroup
from rusty_nav.ros.runtime.qos import NEWEST, NEWEST_WHOLE, SCANS, SENSOR
from rusty_nav.sensing.messages import read_cloud, read_joints, read_odometry, read_scan
from rusty_nav.sensing.motion import OdometrySource
from rusty_nav.sensing.readings import RawScan
from rusty_nav.sensing.sensors import Sensors


class SensorInput:
    """All but scans and clouds is `polled`, if a group is given. With `poll_all`, those are too."""

    def __init__(
        self,
        node: RustyNode,
        sensors: Sensors,
        on_scan: Callable[[RawScan], object],
        polled: PolledGroup | None = None,
        *,
        on_motion: Callable[[], None] = lambda: None,
        poll_all: bool = False,
    ) -> None:
        self._node = node
        self._sensors = sensors
        self._on_scan = on_scan
        self._on_motion = on_motion
        self._polled = polled
        self._views_group = polled if poll_all else None
        tf.listen(node, sensors, self._moved, polled)
        self._odometry = {
            OdometrySource.JOINTS: node.listen(
                JointState, 'joint_states', self._on_joints, SENSOR, polled
            ),
            OdometrySource.TOPIC: node.listen(Odometry, 'odom', self._on_odometry, SENSOR, polled),
        }
        for topic in sensors.scan_topics:
            handler = partial(self._on_laser_scan, topic)
            node.listen(LaserScan, topic, handler, SCANS, self._views_group)
        self._clouds = {
            topic: self._listen_to_clouds(topic, NEWEST) for topic in sensors.depth_sensors
        }
        if self._clouds:
            node.every(1.0, self._match_cloud_publishers)

    def _catch_up(self) -> None:
        """A scan or cloud is placed by the odometry and the transforms that came before it."""
        if self._polled and not self._views_group:
            self._polled.poll()

    def _on_laser_scan(self, topic: str, message: Any) -> None:
        self._catch_up()
        self._on_scan(read_scan(message, topic))

    def _on_cloud(self, topic: str, message: Any) -> None:
        self._catch_up()
        self._sensors.add_cloud(read_cloud(message, topic), self._node.now())

    def _listen_to_clouds(self, topic: str, qos: Any) -> Any:
        handler = partial(self._on_cloud, topic)
        return self._node.listen(PointCloud2, topic, handler, qos, self._views_group)

    def _match_cloud_publishers(self) -> None:
        """A cloud is many packets, and seldom arrives whole unless the lost ones are sent again."""
        for topic, subscription in self._clouds.items():
            publishers = self._node.get_publishers_info_by_topic(subscription.topic_name)
            offered = {each.qos_profile.reliability for each in publishers}
            qos = NEWEST_WHOLE if offered == {ReliabilityPolicy.RELIABLE} else NEWEST
            if qos.reliability != subscription.qos_profile.reliability:
                self._node.destroy_subscription(subscription)
                self._clouds[topic] = self._listen_to_clouds(topic, qos)

    def _on_joints(self, message: Any) -> None:
        self._sensors.motion.add_joints(read_joints(message), self._node.now())
        self._moved()

    def _on_odometry(self, message: Any) -> None:
        self._sensors.motion.add_odometry(read_odometry(message), self._node.now())
        self._moved()

    def _moved(self) -> None:
        for source in [*self._odometry]:
            if source < self._sensors.motion.source:  # each message costs time
                self._node.destroy_subscription(self._odometry.pop(source))
        self._on_motion()
