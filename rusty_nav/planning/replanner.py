"""Keeping the policy for one target up to date with what the robot sees."""

import math
from concurrent.futures import CancelledError, Future
from functools import partial
from typing import NamedTuple

import numpy as np

from rusty_nav.arrays import Floats, Mask, Points
from rusty_nav.background import Submit, run_now
from rusty_nav.geometry.poses import Pose
from rusty_nav.planning.obstacles import Obstacles, missing_from_cloud, seen_past
from rusty_nav.planning.plan import Plan
from rusty_nav.planning.policy import Policy, PolicySolver
from rusty_nav.sensing.observation import Observation
from rusty_nav.world.belief import CERTAIN_PROBABILITY, Belief
from rusty_nav.world.cells import PASSING_MARGIN, Cells
from rusty_nav.world.grid import OFF_GRID

LOOK_PERIOD, RESOLVE_PERIOD = 0.29, 1.5  # s
STUCK_TIME, STUCK_RADIUS = 7.0, 0.15  # s and m; the time allows for turning right round
IN_VIEW, MEMORY = 2.0, 60.0  # s


class Target(NamedTuple):
    goal_id: str
    position: complex


class Replanner:
    """Solves run through `submit`. A newer target abandons the solve that is under way."""

    def __init__(self, cells: Cells, solver: PolicySolver, submit: Submit = run_now) -> None:
        self._cells = cells
        self._solver = solver
        self._submit = submit
        self._radius = solver.model.robot_radius
        self._rooms = cells.rooms()
        berth = max(self._radius + PASSING_MARGIN, cells.grid.resolution * 0.75)
        self._obstacles = Obstacles(cells, berth)
        self._cloud_obstacles = Obstacles(cells, berth)
        self.target: Target | None = None
        self.policy: Policy | None = None
        self._solving: Future[Policy] | None = None
        self._planned_on = cells.free
        self._looked = self._solved = -math.inf
        self._resting: tuple[complex, float] | None = None
        self._second_look_left = True

    def aim(self, target: Target | None) -> None:
        """Start solving for a new target. An InputError says why it cannot be one."""
        self.target = target
        self.policy = self._solving = self._resting = None
        self._second_look_left = True
        if target:
            self._forget_unseen_since(self._looked - MEMORY)
            self._start_solving(target)

    def poll(self) -> Policy | None:
        """A new policy, once it is ready. An InputError says why there can be none."""
        if self._solving is None or not self._solving.done():
            return None
        finished, self._solving = self._solving, None
        self.policy = finished.result()
        return self.policy

    def is_cut_off(self, positions: Points, probabilities: Floats) -> bool:
        """Whether the robot is surely in a part of the map that has no way to the target."""
        if self.target is None:
            return False
        nearby = self._labels_near(self._rooms, positions)
        room = self._rooms.take(self._cells.grid.index_at(self.target.position))
        elsewhere = nearby.any(axis=1) & ~(nearby == room).any(axis=1)
        return bool(probabilities @ elsewhere >= CERTAIN_PROBABILITY)

    def wants_to_look(self, now: float) -> bool:
        return abs(now - self._looked) >= LOOK_PERIOD

    def observe(self, observation: Observation, belief: Belief, now: float) -> None:
        """Take in an observation and the belief at its stamp. Changed obstacles start a solve."""
        self._looked = now
        if not belief.certain:
            self._resting = None
            return
        self._obstacles.observe(
            observation.points, partial(seen_past, observation), belief.pose, now
        )
        if len(observation.cloud) or self._cloud_obstacles:
            is_gone = partial(missing_from_cloud, observation)
            self._cloud_obstacles.observe(observation.cloud, is_gone, belief.pose, now)
        if self.target is None or self.policy is None or self._solving is not None:
            return
        if self._is_stuck(belief.pose, self.target, now):
            self._get_unstuck(self.policy.plan, observation.points, belief.pose, now)
        if abs(now - self._solved) >= RESOLVE_PERIOD and not np.array_equal(
            self._free_cells(self.target), self._planned_on
        ):
            self._solved = now
            self._start_solving(self.target)

    def _is_stuck(self, pose: Pose, target: Target, now: float) -> bool:
        if self._resting is None or abs(pose.position - self._resting[0]) > STUCK_RADIUS:
            self._resting = pose.position, now
        return (
            now - self._resting[1] > STUCK_TIME
            and abs(pose.position - target.position) > 2 * STUCK_RADIUS
        )

    def _get_unstuck(self, plan: Plan, seen: Points, pose: Pose, now: float) -> None:
        self._resting = None
        if self._labels_near(plan.cells.free, np.array([pose.position])).any():
            self._obstacles.add_surroundings(seen, pose, now)
        elif self._second_look_left:
            # What blocks the other ways may have gone. Only once, or it would shuttle for ever.
            self._second_look_left = False
            self._forget_unseen_since(now - IN_VIEW)

    def _forget_unseen_since(self, then: float) -> None:
        for obstacles in (self._obstacles, self._cloud_obstacles):
            obstacles.forget_unseen_since(then)

    def _labels_near(self, labels: Mask, positions: Points) -> Mask:
        """The labels under and around each position, which may itself be too near a wall."""
        around = np.r_[0, self._radius * np.exp(1j * np.arange(8) * math.pi / 4)]
        index = self._cells.grid.index_at(positions[:, None] + around)
        return np.asarray(labels.take(index) * (index != OFF_GRID))

    def _free_cells(self, target: Target) -> Mask:
        free = self._obstacles.free_cells()
        if self._cloud_obstacles:
            free &= self._cloud_obstacles.free_cells()
        free.flat[self._cells.free_index_at(target.position, 'goal')] = (
            True  # a blocked one may clear
        )
        return free

    def _start_solving(self, target: Target) -> None:
        self._planned_on = self._free_cells(target)
        cells = Cells(self._cells.grid, self._planned_on)

        def abandon_if_outdated(_share: float) -> None:
            if self.target is not target:
                raise CancelledError

        self._solving = self._submit(
            lambda: self._solver.solve(cells, target.position, abandon_if_outdated)
        )
