"""The controller node's topics at velocity level."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from rcl_interfaces.msg import SetParametersResult
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Empty

from rusty_nav.control.controller import WATCH_PERIOD, Controller, ControllerOutput
from rusty_nav.control.status import Activity, Status
from rusty_nav.errors import InputError
from rusty_nav.parameters import Limits
from rusty_nav.ros.controller.cmd_vel import CmdVelOutput
from rusty_nav.ros.controller.policy_input import PolicyInput
from rusty_nav.ros.convert import clouds
from rusty_nav.ros.convert.records import PlannerState
from rusty_nav.ros.runtime import tf
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.polling import PolledGroup
from rusty_nav.ros.runtime.process import overrides
from rusty_nav.ros.runtime.qos import NEWEST, RELIABLE
from rusty_nav.ros.runtime.robot_size import announce_size, listen_to_sizes
from rusty_nav.ros.runtime.sensor_input import SensorInput
from rusty_nav.sensing.readings import RawScan


class VelocityControl:
    def __init__(self, node: RustyNode, say: Callable[[Status], None]) -> None:
        self._node = node
        self._say = say
        self._controller = controller = Controller(node.values, node.submit, tf.AVAILABLE)
        self._output = CmdVelOutput(node)
        self._polled = polled = PolledGroup(node)
        SensorInput(node, controller.sensors, self._on_scan, polled)
        PolicyInput(
            node,
            self._on_planner_state,
            lambda plan, label: controller.set_plan(plan, label.goal),
            polled,
        )
        node.listen(PointCloud2, 'belief', self._on_belief, NEWEST, polled)
        node.listen(Empty, 'cancel_goal', self._on_cancel, RELIABLE)
        announce_size(node)
        listen_to_sizes(node, controller.hear_size)
        node.add_on_set_parameters_callback(self._on_parameters)
        node.every(WATCH_PERIOD, self._watch)
        node.every(1.0, self._output.match_subscriber)

    def close(self) -> None:
        if self._controller.is_commanding(self._node.now()):
            self._output.send_last_zero()

    def _on_planner_state(self, state: PlannerState) -> None:
        before = self._controller.limits
        self._controller.hear_planner(state.goal, state.limits, self._node.now())
        if self._controller.limits != before:
            self._node.set_parameters_atomically(overrides(vars(self._controller.limits)))

    def _on_parameters(self, parameters: list[Any]) -> Any:
        changes = {each.name: each.value for each in parameters if each.name in Limits.settings()}
        try:
            if changes:
                self._controller.set_limits(replace(self._controller.limits, **changes))
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _on_cancel(self, _message: Any) -> None:
        # No poll first: that could read of a goal that came after the cancel.
        self._carry_out(self._controller.cancel(self._node.now()))

    def _on_belief(self, message: Any) -> None:
        self._node.check_map_frame(message.header.frame_id)
        self._controller.set_belief(clouds.read_belief(message), self._node.now())

    def _on_scan(self, scan: RawScan) -> None:
        self._carry_out(self._controller.add_scan(scan, self._node.now()))

    def _watch(self) -> None:
        self._polled.poll()
        self._carry_out(self._controller.watch(self._node.now()))

    def _carry_out(self, output: ControllerOutput | None) -> None:
        if output is None:
            return
        if output.velocity is not None:
            self._output.send(output.velocity)
        reasons = [output.status.reason]
        if output.status.activity != Activity.IDLE and not self._output.connected:
            reasons.append('no base listens to cmd_vel')
        if output.silent:
            reasons.append(self._node.complaint(output.silent) or '')
        self._say(replace(output.status, reason='; '.join(filter(None, reasons))))
