"""The simulator node: a robot with the planner's own slip, running episode after episode."""

import json
import time
from collections import deque
from typing import Any

from std_msgs.msg import String

from rusty_nav.errors import InputError
from rusty_nav.parameters import Episodes, MapFiles
from rusty_nav.ros.convert import records
from rusty_nav.ros.convert.records import PlannerState, Step
from rusty_nav.ros.gridworld.simulator import GridSimulation
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.qos import NEWEST, SENSOR
from rusty_nav.ros.simulator.robot_output import RobotOutput
from rusty_nav.ros.simulator.velocity import VelocitySimulation
from rusty_nav.simulation.scores import Score, summarize
from rusty_nav.world.map_files import load_map
from rusty_nav.world.occupancy import OccupancyMap

SCORES_KEPT = 10_000  # of an endless run


class SimulatorNode(RustyNode):
    def __init__(self, site: OccupancyMap | None = None, **options: Any) -> None:
        super().__init__('simulator', **options)
        self._episodes = Episodes.pick(self.values)
        name = MapFiles.pick(self.values).map
        if not name:
            raise InputError('the simulator needs the parameter map: a file, or "reference"')
        self.run = f'{time.time_ns():x}'  # a later run sorts after an earlier one
        self.scores: deque[Score] = deque(maxlen=self._episodes.episodes or SCORES_KEPT)
        self.output = RobotOutput(self)
        level = GridSimulation if self.stack.level == 'grid' else VelocitySimulation
        self.level = level(self, site or load_map(name), self.output, self.run, self._on_score)
        self.listen(String, 'goal', self._on_planner_state, NEWEST)
        self.create_subscription(String, 'episode', self._on_step, SENSOR)
        self.report('running')

    def _on_planner_state(self, message: Any) -> None:
        goal = records.read(PlannerState, message).goal
        if goal is not None:
            self.level.hear_goal(goal)

    def _on_step(self, message: Any) -> None:
        try:
            other = records.read(Step, message).run
        except InputError:
            return
        if len(other) == len(self.run) and other < self.run and not self.scores:
            raise InputError(
                f'a simulation already runs in {self.get_namespace()}; give this one '
                'another namespace or ROS_DOMAIN_ID'
            )

    def _on_score(self, score: Score) -> None:
        self.scores.append(score)
        outcome = 'docked' if score.docked else 'failed'
        self.get_logger().info(f'{outcome} after {score.steps} steps and {score.bumps} bumps')
        if len(self.scores) == self._episodes.episodes:
            self.get_logger().info(json.dumps(summarize(self.scores)))
            self.finished = True
