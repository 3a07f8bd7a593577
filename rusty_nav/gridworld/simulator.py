"""The simulator node's logic at grid level, where each step repeats until it is answered."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose, wrap
from rusty_nav.gridworld.controller import Action
from rusty_nav.gridworld.world import GridWorld
from rusty_nav.parameters import Episodes, Model, Sensing, Stack, Wheels
from rusty_nav.planning.goals import Goal, GoalRequest, GoalState
from rusty_nav.sensing.clocks import same_stamp
from rusty_nav.sensing.readings import Transform
from rusty_nav.simulation.encoders import Encoders
from rusty_nav.simulation.lidars import LIDAR_FRAMES
from rusty_nav.simulation.outputs import SimulatorOutput, Step, full_circle
from rusty_nav.simulation.scores import Scoreboard
from rusty_nav.world.occupancy import OccupancyMap
from rusty_nav.world.slip import ACTIONS, HEADINGS

PACE = 0.4  # s per step, for watching
REPEAT = 0.1  # s
HEADING_LIMIT = 0.3  # rad of encoder drift, well under the π/4 at which moves would be confused
ONLY_ROBOT = np.zeros(1, int)


class GridSimulator:
    """Call `advance` every REPEAT seconds, and after an action that was taken."""

    def __init__(
        self, site: OccupancyMap, values: Mapping[str, Any], board: Scoreboard, run: str = ''
    ) -> None:
        episodes = Episodes.pick(values)
        self._stack = Stack.pick(values)
        self._board = board
        self._run = run
        self._world = GridWorld(site, Model.pick(values), Sensing.pick(values), episodes)
        self._rng = np.random.default_rng(episodes.seed)
        self._pace = 0 if episodes.fast else PACE
        self._encoders = Encoders(
            Wheels.pick(values), np.random.default_rng([episodes.seed, 1]), HEADING_LIMIT
        )
        self._yaw = self._stamp = 0.0
        self._episode = 0
        self._goal_id = self._refusal = ''
        self._request: float | None = None  # the stamp under which it asks, until it is heard
        self._announced: float | None = None  # when the present step was first put out
        self._action: int | None = None
        self._begin_episode()

    def static_transforms(self) -> list[Transform]:
        return [Transform.in_plane(0, self._stack.base_frame, LIDAR_FRAMES[0], Pose())]

    def hear_goal(self, goal: Goal) -> None:
        """The dock goes where the planner's goal is. Someone else's goal starts a new episode."""
        ours = self._request is not None and same_stamp(goal.request, self._request)
        if ours and goal.state == GoalState.REFUSED:
            self._refusal = goal.reason
        elif ours:
            self._request = None
            self._goal_id = goal.id
        elif goal.active and goal.id != self._goal_id and self._request is None:
            self._goal_id = goal.id
            self._world.tasks = self._world.tasks.with_goal(goal.pose.position)
            self._begin_episode()

    def add_action(self, answer: Action) -> bool:
        """Return whether it answers the present step."""
        if answer.action not in list(ACTIONS):
            raise InputError(f'{answer.action!r} is none of {ACTIONS}')
        awaited = self._announced is not None and len(self._robot.running)
        if awaited and same_stamp(answer.stamp, self._stamp):
            self._action = ACTIONS.index(answer.action)
            return True
        return False

    def advance(self, now: float, stamp: float) -> list[SimulatorOutput]:
        """What is due by `now`, a steady time. `stamp` is the time for headers."""
        if self._refusal:
            raise InputError(f'the planner refused the goal: {self._refusal}')
        outputs = []
        while not self._board.finished:
            if self._announced is None:
                outputs.append(self._announce(now, stamp))
            elif now - self._announced < self._pace:
                break
            elif self._action is not None:
                self._move(self._action)
            elif not len(self._robot.running):
                self._board.add(self._robot.scores()[0])
                self._begin_episode()
            else:
                break
        if self._announced is not None and self._action is None and now - self._announced > REPEAT:
            outputs.append(self._output())
        return outputs

    def _begin_episode(self) -> None:
        dock = self._world.tasks.draw_dock(self._rng)
        self._robot = self._world.robots(dock, 1, self._rng)
        self._episode += 1
        self.goal = self._world.tasks.position(dock)
        self._announced = self._action = None

    def _move(self, action: int) -> None:
        yaw = float(np.angle(HEADINGS[action]))
        self._encoders.roll(0, wrap(yaw - self._yaw))
        self._encoders.roll(self._world.cells.grid.resolution, 0)
        self._yaw = yaw
        self._robot.move(np.array([action]))
        self._announced = self._action = None

    def _announce(self, now: float, stamp: float) -> SimulatorOutput:
        self._announced = now
        self._stamp = max(stamp, self._stamp + 1e-3) if self._pace else self._stamp + PACE
        self._reading = self._world.sensor.turned(self._robot.sense(ONLY_ROBOT)[0], self._yaw)
        if self._robot.step == 0:
            self._request = self._stamp if self._world.tasks.goal is None else None
        return self._output()

    def _output(self) -> SimulatorOutput:
        world, robot, stamp = self._world, self._robot, self._stamp
        score, dock = robot.scores()[0], int(world.cells.indices[robot.dock])
        return SimulatorOutput(
            self._encoders.odometry(stamp, self._stack),
            self._encoders.joints(stamp),
            Pose.at(world.tasks.position(robot.states[0]), self._yaw + world.cells.grid.origin.yaw),
            scans=[full_circle(stamp, 0.0, self._reading, 0.0, world.sensor.reach)],
            step=Step(self._run, self._episode, robot.step, stamp, dock, score.docked, score.bumps),
            goal_request=None
            if self._request is None
            else GoalRequest(Pose.at(self.goal), self._request),
        )
