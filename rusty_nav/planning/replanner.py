"""The planner: it takes goals and what the robot sees, and keeps the plan up to date."""

import math
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass

import numpy as np

from rusty_nav.arrays import Floats, Mask, Points
from rusty_nav.background import Submit, run_now
from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose
from rusty_nav.mdp.point_based import PointBasedSolution
from rusty_nav.parameters import Model
from rusty_nav.planning.goals import REFUSED, Goal
from rusty_nav.planning.obstacles import Obstacles
from rusty_nav.planning.outlook import Outlook
from rusty_nav.planning.plan import Plan
from rusty_nav.planning.solver import solve
from rusty_nav.sensing.scans import Scan
from rusty_nav.world.belief import CERTAIN_PROBABILITY, Belief
from rusty_nav.world.cells import PASSING_MARGIN, Cells
from rusty_nav.world.grid import OFF_GRID

LOOK_PERIOD, RESOLVE_PERIOD = 0.29, 1.5  # s
STUCK_TIME, STUCK_RADIUS = 7.0, 0.15  # s and m; the time allows for turning right round
IN_VIEW, MEMORY = 2.0, 60.0  # s

BeliefSolver = Callable[[Plan, Callable[[float], None]], PointBasedSolution]


@dataclass(frozen=True, eq=False)
class Solved:
    goal: Goal
    plan: Plan
    warning: str | None
    in_belief_space: PointBasedSolution | None


class Planner:
    """Solves run through `submit`. A newer goal abandons the solve that is under way."""

    def __init__(
        self,
        cells: Cells,
        model: Model,
        submit: Submit = run_now,
        belief_solver: BeliefSolver | None = None,
    ) -> None:
        self.cells = cells
        self._model = model
        self._submit = submit
        self._belief_solver = belief_solver
        self.goal: Goal | None = None
        self._rooms = cells.rooms()
        self._obstacles = Obstacles(
            cells, max(model.robot_radius + PASSING_MARGIN, cells.grid.resolution * 0.75)
        )
        self._solving: Future[Solved] | None = None
        self._plan: Plan | None = None
        self._planned_on = cells.free
        self._looked = self._solved = -math.inf
        self._resting: tuple[complex, float] | None = None
        self._second_look_left = True

    @property
    def busy(self) -> bool:
        return self._solving is not None

    def set_goal(self, goal: Goal | None) -> None:
        """Take a new goal, or news of the present one."""
        is_new = goal is not None and (self.goal is None or goal.id != self.goal.id)
        self.goal = goal
        if goal is not None and is_new and goal.active:
            self._plan, self._resting, self._second_look_left = None, None, True
            self._obstacles.forget_unseen_since(self._looked - MEMORY)
            try:
                self._start_solving(goal)
            except InputError as error:
                self.goal = goal.ended(REFUSED, str(error))

    def poll(self) -> Solved | None:
        """A new plan for the active goal, once it is ready."""
        if self._solving is None or not self._solving.done():
            return None
        finished, self._solving = self._solving, None
        if self.goal is None or not self.goal.active:
            return None
        try:
            solved = finished.result()
        except InputError as error:
            self.goal = self.goal.ended(REFUSED, str(error))
            return None
        self._plan = solved.plan
        return solved

    def check_connected(self, positions: Points, probabilities: Floats) -> None:
        """Refuse the goal if the robot is surely in a part of the map that has no way to it."""
        if self.goal and self.goal.active:
            nearby = self._labels_near(self._rooms, positions)
            room = self._rooms.flat[self.cells.grid.index_at(self.goal.pose.position)]
            cut_off = nearby.any(axis=1) & ~(nearby == room).any(axis=1)
            if probabilities @ cut_off >= CERTAIN_PROBABILITY:
                self.goal = self.goal.ended(
                    REFUSED, 'no way that the robot fits through leads to the goal'
                )

    def wants_to_look(self, now: float) -> bool:
        return abs(now - self._looked) >= LOOK_PERIOD

    def observe(self, scan: Scan, belief: Belief, now: float) -> None:
        """Take in a scan and the belief at its stamp. Changed obstacles start a new solve."""
        self._looked = now
        self.check_connected(belief.positions, belief.probabilities)
        if not belief.certain:
            self._resting = None
            return
        self._obstacles.observe(scan, belief.pose, now)
        if self.goal is None or not self.goal.active or self._plan is None or self.busy:
            return
        if self._is_stuck(belief.pose, self.goal, now):
            self._get_unstuck(self._plan, scan, belief.pose, now)
        if abs(now - self._solved) >= RESOLVE_PERIOD and not np.array_equal(
            self._free_cells(self.goal), self._planned_on
        ):
            self._solved = now
            self._start_solving(self.goal)

    def _is_stuck(self, pose: Pose, goal: Goal, now: float) -> bool:
        if self._resting is None or abs(pose.position - self._resting[0]) > STUCK_RADIUS:
            self._resting = pose.position, now
        return (
            now - self._resting[1] > STUCK_TIME
            and abs(pose.position - goal.pose.position) > 2 * STUCK_RADIUS
        )

    def _get_unstuck(self, plan: Plan, scan: Scan, pose: Pose, now: float) -> None:
        self._resting = None
        if self._labels_near(plan.cells.free, np.array([pose.position])).any():
            self._obstacles.add_surroundings(scan, pose, now)
        elif self._second_look_left:
            # What blocks the other ways may have gone. Only once, or it would shuttle for ever.
            self._second_look_left = False
            self._obstacles.forget_unseen_since(now - IN_VIEW)

    def _labels_near(self, labels: Mask, positions: Points) -> Mask:
        """The labels under and around each position, which may itself be too near a wall."""
        around = np.r_[0, self._model.robot_radius * np.exp(1j * np.arange(8) * math.pi / 4)]
        index = self.cells.grid.index_at(positions[:, None] + around)
        return np.asarray(labels.take(index) * (index != OFF_GRID))

    def _free_cells(self, goal: Goal) -> Mask:
        free = self._obstacles.free_cells()
        free.flat[self.cells.free_index_at(goal.pose.position, 'goal')] = (
            True  # a blocked goal may clear
        )
        return free

    def _start_solving(self, goal: Goal) -> None:
        self._planned_on = self._free_cells(goal)
        cells, target = Cells(self.cells.grid, self._planned_on), goal.pose.position

        def abandon_if_outdated(_share: float) -> None:
            if self.goal is None or self.goal.id != goal.id or not self.goal.active:
                raise CancelledError

        def work() -> Solved:
            plan = solve(cells, self._model, target, progress=abandon_if_outdated)
            vectors = self._belief_solver and self._belief_solver(plan, abandon_if_outdated)
            return Solved(goal, plan, Outlook(plan, self._model).loitering(), vectors)

        self._solving = self._submit(work)
