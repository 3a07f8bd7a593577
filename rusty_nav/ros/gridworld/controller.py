"""The controller node's topics at grid level."""

from collections.abc import Callable
from typing import Any

from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Empty, String

from rusty_nav.control.status import Status
from rusty_nav.gridworld.controller import Action, GridController
from rusty_nav.planning.plan import Plan
from rusty_nav.ros.controller.policy_input import PolicyInput
from rusty_nav.ros.convert import clouds, records
from rusty_nav.ros.convert.records import PolicyLabel
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.qos import LATCHED, RELIABLE, SENSOR
from rusty_nav.sensing.clocks import same_stamp
from rusty_nav.sensing.messages import stamp_of
from rusty_nav.simulation.outputs import Step


class GridControl:
    def __init__(self, node: RustyNode, say: Callable[[Status], None]) -> None:
        self._node = node
        self._controller = controller = GridController(node.values)
        self._planned: tuple[Plan, PolicyLabel] | None = None
        self._vectors: Any = None
        self._action_out = node.advertise(String, 'action', RELIABLE)
        PolicyInput(node, lambda state: controller.hear_planner(state.goal), self._on_plan)
        node.listen(PointCloud2, 'policy_vectors', self._on_vectors, LATCHED)
        node.listen(PointCloud2, 'belief', self._on_belief, LATCHED)
        node.listen(String, 'episode', self._on_step, SENSOR)
        node.listen(Empty, 'cancel_goal', lambda _: controller.cancel(), RELIABLE)
        node.every(0.5, lambda: say(controller.status()))

    def close(self) -> None:
        """The simulator moves only when it is told to, so there is nothing to stop."""

    def _on_plan(self, plan: Plan, label: PolicyLabel) -> None:
        self._planned = plan, label
        self._join()

    def _on_vectors(self, message: Any) -> None:
        self._vectors = message
        self._join()

    def _join(self) -> None:
        """Vectors belong to the plan that has their stamp."""
        if self._planned:
            (plan, label), vectors = self._planned, None
            if self._vectors and same_stamp(stamp_of(self._vectors), label.stamp):
                vectors = clouds.read_vectors(self._vectors, len(plan.indices))
            self._send(self._controller.set_plan(plan, vectors))

    def _on_step(self, message: Any) -> None:
        self._send(self._controller.set_step(records.read(Step, message)))

    def _on_belief(self, message: Any) -> None:
        self._node.check_map_frame(message.header.frame_id)
        self._send(self._controller.set_belief(clouds.read_belief(message)))

    def _send(self, action: Action | None) -> None:
        if action:
            self._action_out.publish(records.write(action))
