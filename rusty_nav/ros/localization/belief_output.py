"""What the localization node publishes, at either level."""

import math
import time

from geometry_msgs.msg import PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import PointCloud2

from rusty_nav.localization.base import Estimate
from rusty_nav.parameters import Localizing
from rusty_nav.ros.convert import clouds, displays, messages
from rusty_nav.ros.runtime import tf
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.qos import LATCHED
from rusty_nav.sensing.readings import Transform
from rusty_nav.world.belief import Belief
from rusty_nav.world.grid import Grid

DRAWING_PERIOD = 0.2  # s
LAST_STAMP = 2**31 - 1  # that a header can hold


class BeliefOutput:
    def __init__(self, node: RustyNode) -> None:
        self._frame = node.stack.map_frame
        self._localizing = Localizing.pick(node.values)
        self._belief_out = node.advertise(PointCloud2, 'belief', LATCHED)
        self._pose_out = node.advertise(PoseWithCovarianceStamped, 'pose', LATCHED)
        self._map_out = node.advertise(OccupancyGrid, 'belief_map', LATCHED)
        self._broadcast = tf.broadcaster(node)
        self._drawn = -math.inf
        self.latest: Belief | None = None

    def publish(self, estimate: Estimate, odom_frame: str, drawn_on: Grid) -> None:
        self.latest = belief = estimate.belief
        head = messages.header(belief.stamp, self._frame)
        self._belief_out.publish(clouds.belief_cloud(head, belief))
        if estimate.pose and estimate.covariance is not None:
            pose = messages.pose_with_covariance(head, estimate.pose, estimate.covariance)
            self._pose_out.publish(pose)
        if estimate.map_to_odom and self._localizing.tf_broadcast:
            stamp = min(belief.stamp + self._localizing.transform_tolerance, LAST_STAMP)
            self._broadcast(
                [Transform.in_plane(stamp, self._frame, odom_frame, estimate.map_to_odom)]
            )
        due = time.monotonic() - self._drawn >= DRAWING_PERIOD
        if due and self._map_out.get_subscription_count():
            self._map_out.publish(displays.belief_map(head, belief, drawn_on))
            self._drawn = time.monotonic()
