"""The simulator node's logic at velocity level: episode after episode, one tick at a time."""

import math
from collections.abc import Mapping
from typing import Any

from rusty_nav.errors import InputError
from rusty_nav.geometry.velocity import Velocity
from rusty_nav.parameters import GoalSource, Stack
from rusty_nav.planning.goals import Goal, GoalRequest, GoalState
from rusty_nav.sensing.clocks import same_stamp
from rusty_nav.sensing.readings import Transform
from rusty_nav.simulation.outputs import SimulatorOutput, Step
from rusty_nav.simulation.scores import Scoreboard
from rusty_nav.simulation.velocity_world import Episode, VelocityWorld
from rusty_nav.world.cells import NO_STATE
from rusty_nav.world.occupancy import OccupancyMap

SETTLING = 1.0  # s after the robot is carried to its start, before it gets its goal
ASKING_PERIOD = 0.5  # s
ABSURD_SPEED = 100.0


class Simulator:
    """It asks for each episode's goal, until someone else gives one."""

    def __init__(
        self, site: OccupancyMap, values: Mapping[str, Any], board: Scoreboard, run: str = ''
    ) -> None:
        self._stack = Stack.pick(values)
        self._send_goals = GoalSource.pick(values).send_goals
        self._board = board
        self._run = run
        self.world = VelocityWorld(site, values)
        self._episode: Episode | None = None
        self._request: float | None = None  # the stamp under which it asks, until it is heard
        self._number = self._scans = 0
        self._stamp = 0.0
        self._goal_id = self._refusal = ''
        self.begin_episode()

    @property
    def under_way(self) -> bool:
        return self._episode is not None and self._request is None

    def static_transforms(self) -> list[Transform]:
        return self.world.lidars.transforms()

    def begin_episode(self) -> None:
        episode = self.world.begin(self._number)
        self._number += 1
        self.goal = episode.goal.position
        self._carried = True
        if self._send_goals:
            self._episode = episode
            self._request = self._stamp + self._number * 1e-3
            self._ask_at = self.world.base.time + SETTLING

    def command(self, velocity: Velocity) -> None:
        if not math.hypot(*velocity) < ABSURD_SPEED:
            raise InputError('its velocity is not finite, or absurd')
        self.world.base.command(velocity)

    def hear_goal(self, goal: Goal) -> None:
        if goal.id != self._goal_id:
            if self._request is not None and same_stamp(goal.request, self._request):
                self._request = None
                self._goal_id = goal.id
                self._refusal = goal.reason if goal.state == GoalState.REFUSED else ''
            elif goal.active and self._request is None:
                self._send_goals = False
                self._goal_id = goal.id
                self.goal = goal.pose.position
                self._episode = self.world.episode_to(goal.pose)
        if self._refusal:
            return
        if goal.id == self._goal_id and not goal.active and self.under_way:
            self._end_episode(reported=goal.state == GoalState.REACHED)

    def tick(self, stamp: float | None = None) -> SimulatorOutput:
        """Move on by TICK. Without a stamp, readings carry the simulated time."""
        if self._refusal:
            raise InputError(f'the planner refused the goal: {self._refusal}')
        base = self.world.base
        if (
            self.under_way
            and self._send_goals
            and self._episode
            and base.time > self._episode.deadline
        ):
            self._end_episode(reported=False)
        base.tick()
        self._stamp = stamp = base.time if stamp is None else stamp
        scans = self.world.lidars.tick(base.pose, base.time, stamp)
        self._scans += bool(scans)
        step = Step(self._run, self._number, self._scans, stamp, NO_STATE, False, base.contacts)
        carried, self._carried = self._carried, False
        return SimulatorOutput(
            base.encoders.odometry(stamp, self._stack),
            base.encoders.joints(stamp),
            base.pose,
            base.velocity,
            scans,
            step if scans else None,
            self._goal_request(),
            carried,
        )

    def _goal_request(self) -> GoalRequest | None:
        now = self.world.base.time
        if self._episode is None or self._request is None or now < self._ask_at:
            return None
        self._ask_at = now + ASKING_PERIOD
        self._episode = self.world.episode_to(self._episode.goal, self._episode.shortest)
        return GoalRequest(self._episode.goal, self._request)

    def _end_episode(self, reported: bool) -> None:
        assert self._episode is not None
        self._board.add(self.world.score(self._episode, reported))
        self._episode = None
        if self._send_goals and not self._board.finished:
            self.begin_episode()
