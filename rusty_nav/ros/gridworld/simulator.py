"""The simulator node's grid level, in lock-step: it repeats each step until it is answered."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from std_msgs.msg import String

from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose, wrap
from rusty_nav.gridworld.world import GridWorld
from rusty_nav.parameters import Episodes, Model, Sensing, Wheels
from rusty_nav.planning.goals import REFUSED, Goal
from rusty_nav.ros.convert import records
from rusty_nav.ros.convert.records import Action, Step
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.qos import SENSOR
from rusty_nav.ros.simulator.robot_output import RobotOutput
from rusty_nav.sensing.clocks import same_stamp
from rusty_nav.simulation.encoders import Encoders
from rusty_nav.simulation.scores import Score
from rusty_nav.world.occupancy import OccupancyMap
from rusty_nav.world.slip import ACTIONS, HEADINGS

PACE = 0.4  # s per step, for watching
REPEAT = 0.1  # s
HEADING_LIMIT = 0.3  # rad of encoder drift, well under the π/4 at which moves would be confused
ONLY_ROBOT = np.zeros(1, int)


class GridSimulation:
    def __init__(
        self,
        node: RustyNode,
        site: OccupancyMap,
        output: RobotOutput,
        run: str,
        on_score: Callable[[Score], None],
    ) -> None:
        self._node = node
        self._output = output
        self._run = run
        self._on_score = on_score
        episodes = Episodes.pick(node.values)
        self._world = GridWorld(site, Model.pick(node.values), Sensing.pick(node.values), episodes)
        self._rng = np.random.default_rng(episodes.seed)
        self._pace = 0 if episodes.fast else PACE
        self._encoders = Encoders(
            Wheels.pick(node.values), np.random.default_rng([episodes.seed, 1]), HEADING_LIMIT
        )
        self._yaw, self._episode, self._stamp, self._goal_id = 0.0, 0, 0.0, ''
        self._request: float | None = None
        self._action: int | None = None
        self._refusal = ''
        self._begin()
        node.listen(String, 'action', self._on_action, SENSOR)
        node.every(REPEAT, self._on_timer)

    def hear_goal(self, goal: Goal) -> None:
        """The dock goes where the planner's goal is. Someone else's goal starts a new episode."""
        ours = self._request is not None and same_stamp(goal.request, self._request)
        if ours and goal.state == REFUSED:
            self._refusal = goal.reason
        elif ours:
            self._request, self._goal_id = None, goal.id
        elif goal.active and goal.id != self._goal_id and self._request is None:
            self._goal_id = goal.id
            self._world.tasks = self._world.tasks.with_goal(goal.pose.position)
            self._begin()

    def _begin(self) -> None:
        tasks = self._world.tasks
        dock = tasks.draw_dock(self._rng)
        self._robot = self._world.robots(dock, 1, self._rng)
        self._episode = self._episode + 1
        self.goal = tasks.position(dock)
        self._announce()
        self._request = self._stamp if tasks.goal is None else None
        self._ask_for_goal()

    def _ask_for_goal(self) -> None:
        if self._request is not None:
            self._output.ask_for_goal(self._request, Pose.at(self.goal))

    def _announce(self) -> None:
        self._stamp = (
            max(self._node.ros_time(), self._stamp + 1e-3) if self._pace else self._stamp + PACE
        )
        self._reading = self._world.sensor.turned(self._robot.sense(ONLY_ROBOT)[0], self._yaw)
        self._action = None
        self._announced = time.monotonic()
        self._publish()

    def _publish(self) -> None:
        robot, cells, stamp = self._robot, self._world.cells, self._stamp
        score = robot.scores()[0]
        truth = Pose.at(
            self._world.tasks.position(robot.states[0]), self._yaw + cells.grid.origin.yaw
        )
        self._output.motion(stamp, self._encoders, truth)
        self._output.scan(stamp, 0.0, self._reading, 0.0, self._world.sensor.reach)
        self._output.step(
            Step(
                self._run,
                self._episode,
                robot.step,
                stamp,
                int(cells.indices[robot.dock]),
                score.docked,
                score.bumps,
            )
        )

    def _on_action(self, message: Any) -> None:
        answer = records.read(Action, message)
        if answer.action not in list(ACTIONS):
            raise InputError(f'{answer.action!r} is none of {ACTIONS}')
        if (
            same_stamp(answer.stamp, self._stamp)
            and len(self._robot.running)
            and not self._node.finished
        ):
            self._action = ACTIONS.index(answer.action)
            self._proceed()

    def _on_timer(self) -> None:
        if self._refusal:
            raise InputError(f'the planner refused the goal: {self._refusal}')
        waited = time.monotonic() - self._announced
        if self._action is None and waited > REPEAT:
            self._ask_for_goal()
            self._publish()
        self._proceed()

    def _proceed(self) -> None:
        if time.monotonic() - self._announced < self._pace or self._node.finished:
            return
        if self._action is not None:
            self._move(self._action)
        if not len(self._robot.running) and time.monotonic() - self._announced >= self._pace:
            self._on_score(self._robot.scores()[0])
            if not self._node.finished:
                self._begin()

    def _move(self, action: int) -> None:
        yaw = float(np.angle(HEADINGS[action]))
        self._encoders.roll(0, wrap(yaw - self._yaw))
        self._encoders.roll(self._world.cells.grid.resolution, 0)
        self._yaw = yaw
        self._robot.move(np.array([action]))
        self._announce()
