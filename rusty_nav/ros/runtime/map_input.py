"""A map that comes on a topic."""

from collections.abc import Callable
from typing import Any

from nav_msgs.msg import OccupancyGrid
from rclpy.qos import DurabilityPolicy

from rusty_nav.ros.convert import messages
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.qos import LATCHED, RELIABLE
from rusty_nav.world.occupancy import OccupancyMap


class MapInput:
    """Hands on each new map, whether or not its publisher latches it."""

    def __init__(
        self, node: RustyNode, topic: str, handler: Callable[[OccupancyMap], None]
    ) -> None:
        self._node, self._topic, self._handler = node, topic, handler
        self.site: OccupancyMap | None = None
        self.had_probabilities = False
        for qos in (LATCHED, RELIABLE):
            node.listen(OccupancyGrid, topic, self._on_map, qos)

    def _on_map(self, message: Any) -> None:
        self._node.check_map_frame(message.header.frame_id)
        sent = messages.read_map(message)
        site = sent.thresholded()
        self.had_probabilities = not site.same_as(sent)
        if not site.same_as(self.site):
            self._handler(site)
            self.site = site

    def why_missing(self) -> str:
        if complaint := self._node.complaint(self._topic):
            return complaint
        topic = self._node.resolve_topic_name(self._topic)
        for publisher in self._node.get_publishers_info_by_topic(topic):
            if publisher.qos_profile.durability != DurabilityPolicy.TRANSIENT_LOCAL:
                return (
                    f'waiting for the map: {publisher.node_name} does not latch {topic}; make '
                    'it transient local, or publish again'
                )
        return f'waiting for the map on {topic}'
