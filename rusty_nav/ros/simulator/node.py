"""The simulator node: a robot with the planner's own slip, running episode after episode."""

import json
import time
from typing import Any

from rclpy.qos import QoSProfile
from std_msgs.msg import String

from rusty_nav.errors import InputError
from rusty_nav.parameters import Episodes, MapFiles
from rusty_nav.ros.convert import records
from rusty_nav.ros.convert.records import PlannerState
from rusty_nav.ros.gridworld.simulator import GridSimulation
from rusty_nav.ros.runtime.isolation import SIM, is_inside
from rusty_nav.ros.runtime.node import DIAGNOSTICS, RustyNode
from rusty_nav.ros.runtime.qos import NEWEST, SENSOR
from rusty_nav.ros.simulator.robot_output import RobotOutput
from rusty_nav.ros.simulator.velocity import VelocitySimulation
from rusty_nav.simulation.outputs import Step
from rusty_nav.simulation.scores import Score, Scoreboard, summarize
from rusty_nav.world.map_files import load_map
from rusty_nav.world.occupancy import OccupancyMap


class SimulatorNode(RustyNode):
    def __init__(self, site: OccupancyMap | None = None, **options: Any) -> None:
        super().__init__('simulator', **options)
        name = MapFiles.pick(self.values).map
        if not name:
            raise InputError('the simulator needs the parameter map: a file, or "reference"')
        self.run = f'{time.time_ns():x}'  # a later run sorts after an earlier one
        self.board = Scoreboard(Episodes.pick(self.values).episodes, self._on_score)
        self.output = RobotOutput(self)
        level = GridSimulation if self.stack.level == 'grid' else VelocitySimulation
        self.simulator = level(
            self, site or load_map(name), self.output, self.board, self.run
        ).simulator
        self.output.broadcast_static(self.simulator.static_transforms())
        self.listen(String, 'goal', self._on_planner_state, NEWEST)
        self.create_subscription(String, 'episode', self._on_step, SENSOR)
        self.report('running')

    def advertise(self, kind: type, topic: str, qos: QoSProfile) -> Any:
        """Whatever it is remapped to, a simulated topic never stands in for a robot's."""
        name = self.resolve_topic_name(topic)
        if topic != DIAGNOSTICS and not is_inside(name):
            raise InputError(f'{topic} is remapped to {name}, but a simulation must stay in {SIM}')
        return super().advertise(kind, topic, qos)

    def _on_planner_state(self, message: Any) -> None:
        goal = records.read(PlannerState, message).goal
        if goal is not None:
            self.simulator.hear_goal(goal)

    def _on_step(self, message: Any) -> None:
        try:
            other = records.read(Step, message).run
        except InputError:
            return
        if len(other) == len(self.run) and other < self.run and not self.board.count:
            raise InputError(
                f'a simulation already runs in {self.get_namespace()}; give this one '
                'another namespace or ROS_DOMAIN_ID'
            )

    def _on_score(self, score: Score) -> None:
        outcome = 'docked' if score.docked else 'failed'
        self.get_logger().info(f'{outcome} after {score.steps} steps and {score.bumps} bumps')
        if self.board.finished:
            self.get_logger().info(json.dumps(summarize(self.board.scores)))
            self.finished = True
