"""The localization node. It has AMCL's inputs and services, and a filter for each level."""

from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import PoseWithCovarianceStamped
from std_srvs.srv import Empty

from rusty_nav.ros.convert import messages
from rusty_nav.ros.localization.belief_output import BeliefOutput
from rusty_nav.ros.runtime import tf
from rusty_nav.ros.runtime.map_input import MapInput
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.qos import SENSOR


class LocalizationNode(RustyNode):
    def __init__(self, **options: Any) -> None:
        super().__init__('localization', **options)
        if not tf.AVAILABLE:
            self.get_logger().info(tf.ABSENCE)
        self.output = BeliefOutput(self)
        self._level = _level_class(self.stack.level)(self, self.output)
        localizer = self._level.localizer
        self._map = MapInput(self, 'map', localizer.set_map)
        self.listen(PoseWithCovarianceStamped, 'initialpose', self._on_initial_pose, SENSOR)
        self._serve('reinitialize_global_localization', localizer.forget)
        self._serve('request_nomotion_update', localizer.look_again)
        self.every(0.5, self._check_inputs)

    def _serve(self, name: str, action: Callable[[], None]) -> None:
        def respond(_request: Any, response: Any) -> Any:
            action()
            return response

        self.create_service(Empty, name, respond)

    def _on_initial_pose(self, message: Any) -> None:
        self.check_map_frame(message.header.frame_id)
        self._level.catch_up()
        self._level.localizer.set_initial_pose(*messages.read_pose_with_covariance(message))

    def _check_inputs(self) -> None:
        self._level.catch_up()
        missing = self._level.missing_input() if self._map.site else self._map.why_missing()
        if missing:
            self.report(missing, fine=False)


def _level_class(level: str) -> Any:
    """Each level loads only the parts of scipy that it needs."""
    if level == 'grid':
        from rusty_nav.ros.gridworld.localization import GridLocalization

        return GridLocalization
    from rusty_nav.ros.localization.velocity import VelocityLocalization

    return VelocityLocalization
