"""The localization node. It has AMCL's inputs and services, and a filter for each level."""

from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import PoseWithCovarianceStamped
from std_srvs.srv import Empty

from rusty_nav.arrays import Floats
from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose
from rusty_nav.ros.convert import messages
from rusty_nav.ros.localization.belief_output import BeliefOutput
from rusty_nav.ros.runtime import tf
from rusty_nav.ros.runtime.map_input import MapInput
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.qos import SENSOR
from rusty_nav.world.grid import OFF_GRID
from rusty_nav.world.occupancy import OccupancyMap


class LocalizationNode(RustyNode):
    def __init__(self, **options: Any) -> None:
        super().__init__('localization', **options)
        if not tf.AVAILABLE:
            self.get_logger().info(tf.ABSENCE)
        self.output = BeliefOutput(self)
        self._level = _level_class(self.stack.level)(self, self.output)
        self._initial_pose: tuple[Pose, Floats] | None = None
        self._map = MapInput(self, 'map', self._on_map)
        self.listen(PoseWithCovarianceStamped, 'initialpose', self._on_initial_pose, SENSOR)
        self._serve('reinitialize_global_localization', self._level.forget)
        self._serve('request_nomotion_update', self._level.look_again)
        self.every(0.5, self._check_inputs)

    def _serve(self, name: str, action: Callable[[], None]) -> None:
        def respond(_request: Any, response: Any) -> Any:
            action()
            return response

        self.create_service(Empty, name, respond)

    def _on_map(self, site: OccupancyMap) -> None:
        self._level.set_map(site)
        if self._initial_pose and site.grid.index_at(self._initial_pose[0].position) != OFF_GRID:
            self._level.start_at(*self._initial_pose)
        self._initial_pose = None

    def _on_initial_pose(self, message: Any) -> None:
        self.check_map_frame(message.header.frame_id)
        pose, covariance = messages.read_pose_with_covariance(message)
        if self._map.site is None:
            self._initial_pose = pose, covariance
        elif self._map.site.grid.index_at(pose.position) == OFF_GRID:
            raise InputError('it lies off the map')
        else:
            self._level.start_at(pose, covariance)

    def _check_inputs(self) -> None:
        if (
            missing := self._map.why_missing()
            if self._map.site is None
            else self._level.missing_input()
        ):
            self.report(missing, fine=False)


def _level_class(level: str) -> Any:
    """Each level loads only the parts of scipy that it needs."""
    if level == 'grid':
        from rusty_nav.ros.gridworld.localization import CellLocalization

        return CellLocalization
    from rusty_nav.ros.localization.velocity import PoseLocalization

    return PoseLocalization
