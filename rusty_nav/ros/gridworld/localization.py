"""The localization node's topics at grid level."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState, LaserScan
from std_msgs.msg import String

from rusty_nav.gridworld.localizer import GridLocalizer
from rusty_nav.localization.base import Estimate
from rusty_nav.ros.convert import records
from rusty_nav.ros.localization.belief_output import BeliefOutput
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.qos import SENSOR
from rusty_nav.sensing.messages import read_joints, read_odometry, stamp_of
from rusty_nav.simulation.outputs import Step


class GridLocalization:
    def __init__(self, node: RustyNode, output: BeliefOutput) -> None:
        self._node = node
        self._output = output
        self.localizer = localizer = GridLocalizer(node.values, partial(node.complain, 'belief'))
        self._listen(String, 'episode', lambda step: localizer.add_step(records.read(Step, step)))
        self._listen(Odometry, 'odom', lambda pose: localizer.add_odometry(read_odometry(pose)))
        self._listen(
            JointState, 'joint_states', lambda each: localizer.add_joints(read_joints(each))
        )
        self._listen(
            LaserScan,
            'scan',
            lambda scan: localizer.add_scan(stamp_of(scan), np.array(scan.ranges, float)),
        )

    def catch_up(self) -> None:
        """Nothing is polled at this level."""

    def missing_input(self) -> str | None:
        return None if self.localizer.step else 'waiting for the simulator'

    def _listen(self, kind: type, topic: str, add: Callable[[Any], Estimate | None]) -> None:
        def handle(message: Any) -> None:
            if (estimate := add(message)) and (tracker := self.localizer.tracker):
                self._output.publish(
                    estimate, self._node.stack.odom_frame, tracker.filter.cells.grid
                )
                self._node.report('keeping the exact belief over the cells')

        self._node.listen(kind, topic, handle, SENSOR)
