"""The planner's topics, joined: a policy counts once the planner's state says what it is for."""

from collections.abc import Callable
from typing import Any

from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String

from rusty_nav.errors import InputError
from rusty_nav.planning.plan import Plan
from rusty_nav.ros.convert import clouds, records
from rusty_nav.ros.convert.records import PlannerState, PolicyLabel
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.polling import PolledGroup
from rusty_nav.ros.runtime.qos import LATCHED, NEWEST
from rusty_nav.sensing.clocks import same_stamp
from rusty_nav.sensing.messages import stamp_of
from rusty_nav.world.cells import MAX_CELLS
from rusty_nav.world.grid import checked_grid


class PolicyInput:
    def __init__(
        self,
        node: RustyNode,
        on_state: Callable[[PlannerState], None],
        on_plan: Callable[[Plan, PolicyLabel], None],
        polled: PolledGroup | None = None,
    ) -> None:
        self._node = node
        self._hand_on = on_state
        self._on_plan = on_plan
        self._label: PolicyLabel | None = None
        self._cloud: Any = None
        node.listen(String, 'goal', self._on_state, NEWEST, polled)
        node.listen(PointCloud2, 'policy', self._on_cloud, LATCHED)

    def _on_state(self, message: Any) -> None:
        state = records.read(PlannerState, message)
        self._label = state.policy
        self._hand_on(state)
        self._join()

    def _on_cloud(self, message: Any) -> None:
        self._node.check_map_frame(message.header.frame_id)
        self._cloud = message
        self._join()

    def _join(self) -> None:
        label, cloud = self._label, self._cloud
        if label and cloud and same_stamp(label.stamp, stamp_of(cloud)):
            self._cloud = None
            grid = checked_grid(*label.grid.shape, label.grid.resolution, label.grid.origin)
            if grid.rows * grid.columns > MAX_CELLS:
                raise InputError(f'its grid is past the limit of {MAX_CELLS:,} cells')
            self._on_plan(clouds.read_policy(cloud, grid, label.error_bound), label)
