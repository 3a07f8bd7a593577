"""The controller node's velocity level: each scan is answered with a command at once."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from rcl_interfaces.msg import SetParametersResult
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Empty

from rusty_nav.control.controller import IDLE, Controller
from rusty_nav.control.driver import Command
from rusty_nav.errors import InputError
from rusty_nav.parameters import Acting, Driving, Limits, Model
from rusty_nav.ros.controller.cmd_vel import CmdVelOutput
from rusty_nav.ros.controller.policy_input import PolicyInput
from rusty_nav.ros.convert import clouds
from rusty_nav.ros.convert.records import Status
from rusty_nav.ros.runtime import tf
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.polling import PolledGroup
from rusty_nav.ros.runtime.qos import NEWEST, RELIABLE
from rusty_nav.ros.runtime.sensor_input import OdometryInput, listen_to_scans
from rusty_nav.sensing.scans import Scan

WATCH_PERIOD = 0.1  # s; with the time to go stale, this is the reaction time
ZEROS_AFTER_GOAL = 1.0  # s; after that `cmd_vel` is left to others, such as a joystick


class VelocityControl:
    def __init__(self, node: RustyNode, say: Callable[[Status], None]) -> None:
        self._node, self._say, self._limits = node, say, Limits.pick(node.values)
        self._controller = controller = Controller(
            Model.pick(node.values), self._limits, Driving.pick(node.values), node.submit
        )
        if Acting.pick(node.values).policy != 'qmdp':
            raise InputError('at velocity level the policy is qmdp; the others need the grid level')
        self._output, self._last_busy = CmdVelOutput(node), -math.inf
        self._polled = polled = PolledGroup(node)
        frames = tf.StaticFrames(node)
        listen_to_scans(node, frames, self._on_scan)
        OdometryInput(
            node, frames, controller.odometry, lambda: controller.hear_odometry(node.now()), polled
        )
        PolicyInput(
            node,
            lambda goal: controller.hear_planner(goal, node.now()),
            lambda plan, label: controller.set_plan(plan, label.goal),
            polled,
        )
        node.listen(PointCloud2, 'belief', self._on_belief, NEWEST, polled)
        node.listen(Empty, 'cancel_goal', self._on_cancel, RELIABLE)
        node.add_on_set_parameters_callback(self._on_parameters)
        node.every(WATCH_PERIOD, self._watch)
        node.every(1.0, self._output.match_subscriber)

    def close(self) -> None:
        if self._is_commanding():
            self._output.send_last_zero()

    def _on_parameters(self, parameters: list[Any]) -> Any:
        changes = {each.name: each.value for each in parameters if each.name in Limits.settings()}
        try:
            self._limits = replace(self._limits, **changes)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        self._controller.set_limits(self._limits)
        return SetParametersResult(successful=True)

    def _on_cancel(self, _message: Any) -> None:
        self._controller.cancel()  # before reading of a goal that may have come after the cancel
        self._watch()

    def _on_belief(self, message: Any) -> None:
        self._node.check_map_frame(message.header.frame_id)
        self._controller.set_belief(clouds.read_belief(message), self._node.now())

    def _on_scan(self, scan: Scan) -> None:
        self._polled.poll()
        if self._controller.add_scan(scan, self._node.now()):
            self._carry_out(self._controller.command(self._node.now()))

    def _watch(self) -> None:
        self._polled.poll()
        if command := self._controller.halt(self._node.now()):
            self._carry_out(command)

    def _is_commanding(self) -> bool:
        return abs(self._node.now() - self._last_busy) < ZEROS_AFTER_GOAL

    def _carry_out(self, command: Command) -> None:
        reasons = [command.reason]
        if command.activity != IDLE:
            self._last_busy = self._node.now()
            reasons += [] if self._output.connected else ['no base listens to cmd_vel']
        if self._is_commanding():
            self._output.send(command.velocity)
        if command.reason.startswith('no fresh'):
            reasons += [self._node.complaint(topic) or '' for topic in ('scan', 'odom', 'belief')]
        self._say(Status(command.activity, '; '.join(filter(None, reasons)), self._controller.goal))
