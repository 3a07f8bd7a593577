"""What the localization node publishes, at either level."""

import math
import time

from geometry_msgs.msg import PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import PointCloud2

from rusty_nav.arrays import Floats
from rusty_nav.geometry.poses import Pose
from rusty_nav.parameters import Localizing
from rusty_nav.ros.convert import clouds, displays, messages
from rusty_nav.ros.runtime import tf
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.qos import LATCHED
from rusty_nav.world.belief import Belief
from rusty_nav.world.grid import Grid

DRAWING_PERIOD = 0.2  # s


class BeliefOutput:
    def __init__(self, node: RustyNode) -> None:
        self._frame = node.stack.map_frame
        self._localizing = Localizing.pick(node.values)
        self._belief_out = node.advertise(PointCloud2, 'belief', LATCHED)
        self._pose_out = node.advertise(PoseWithCovarianceStamped, 'pose', LATCHED)
        self._map_out = node.advertise(OccupancyGrid, 'belief_map', LATCHED)
        self._broadcast, self._drawn = tf.broadcaster(node), -math.inf
        self.latest: Belief | None = None

    def belief(self, belief: Belief, cells: Grid) -> None:
        head, self.latest = messages.header(belief.stamp, self._frame), belief
        self._belief_out.publish(clouds.belief_cloud(head, belief))
        if (
            self._map_out.get_subscription_count()
            and time.monotonic() - self._drawn >= DRAWING_PERIOD
        ):
            self._map_out.publish(displays.belief_map(head, belief, cells))
            self._drawn = time.monotonic()

    def pose(self, stamp: float, pose: Pose, covariance: Floats) -> None:
        self._pose_out.publish(
            messages.pose_with_covariance(messages.header(stamp, self._frame), pose, covariance)
        )

    def map_to_odom(self, stamp: float, odom_frame: str, pose: Pose) -> None:
        if self._localizing.tf_broadcast:
            head = messages.header(
                min(stamp + self._localizing.transform_tolerance, 2**31 - 1), self._frame
            )
            self._broadcast(messages.transform(head, odom_frame, pose))
