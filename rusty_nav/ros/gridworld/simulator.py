"""The simulator node's topics at grid level."""

import time
from typing import Any

from std_msgs.msg import String

from rusty_nav.gridworld.controller import Action
from rusty_nav.gridworld.simulator import REPEAT, GridSimulator
from rusty_nav.ros.convert import records
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.qos import SENSOR
from rusty_nav.ros.simulator.robot_output import RobotOutput
from rusty_nav.simulation.scores import Scoreboard
from rusty_nav.world.occupancy import OccupancyMap


class GridSimulation:
    def __init__(
        self, node: RustyNode, site: OccupancyMap, output: RobotOutput, board: Scoreboard, run: str
    ) -> None:
        self._node = node
        self._output = output
        self.simulator = GridSimulator(site, node.values, board, run)
        node.listen(String, 'action', self._on_action, SENSOR)
        node.every(REPEAT, self._advance)
        self._advance()

    def _on_action(self, message: Any) -> None:
        if self.simulator.add_action(records.read(Action, message)):
            self._advance()

    def _advance(self) -> None:
        for output in self.simulator.advance(time.monotonic(), self._node.ros_time()):
            self._output.publish(output)
