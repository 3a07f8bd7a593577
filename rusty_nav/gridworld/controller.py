"""The controller node's logic at grid level: it answers each step's belief with an action."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rusty_nav.control.policies import BeliefPolicy, belief_policy
from rusty_nav.control.status import Activity, Status
from rusty_nav.errors import InputError
from rusty_nav.mdp.pomdp import VectorPolicy
from rusty_nav.parameters import Acting
from rusty_nav.planning.goals import Goal, GoalState, reconcile
from rusty_nav.planning.plan import Plan
from rusty_nav.sensing.clocks import same_stamp
from rusty_nav.simulation.outputs import Step
from rusty_nav.world.belief import Belief
from rusty_nav.world.grid import OFF_GRID
from rusty_nav.world.slip import ACTIONS


@dataclass(frozen=True)
class Action:
    """On `action`: the answer to the step with this stamp."""

    stamp: float
    action: str


class GridController:
    def __init__(self, values: Mapping[str, Any]) -> None:
        self._policy_name = Acting.pick(values).policy
        if self._policy_name == 'oracle':
            raise InputError(
                'the oracle needs the true state, which no node has; use it with '
                '`rusty-nav evaluate`'
            )
        self._goal: Goal | None = None
        self._step: Step | None = None
        self._belief: Belief | None = None
        self._plan: Plan | None = None
        self._policy: BeliefPolicy | None = None

    def hear_planner(self, goal: Goal | None) -> None:
        self._goal = reconcile(goal, self._goal)

    def cancel(self) -> None:
        self._goal = self._goal and self._goal.ended(GoalState.CANCELLED)

    def set_plan(self, plan: Plan, vectors: VectorPolicy | None) -> Action | None:
        self._plan = plan
        self._policy = belief_policy(self._policy_name, plan, vectors)
        return self._answer()

    def set_step(self, step: Step) -> Action | None:
        self._step = step
        return self._answer()

    def set_belief(self, belief: Belief) -> Action | None:
        self._belief = belief
        return self._answer()

    def status(self) -> Status:
        goal = self._goal
        if goal and not goal.active:
            return Status(Activity.IDLE, goal.describe(), goal)
        if self._step is None:
            return Status(Activity.WAITING, 'no simulator yet', goal)
        if self._belief is None:
            return Status(Activity.WAITING, 'no belief yet', goal)
        if self._policy is None or self._plan is None or self._plan.dock != self._step.dock:
            return Status(Activity.WAITING, 'the plan has not come yet', goal)
        return Status(Activity.DRIVING, '', goal)

    def _answer(self) -> Action | None:
        if self.status().activity != Activity.DRIVING:
            return None
        step, belief, plan = self._step, self._belief, self._plan
        assert step and belief and plan and self._policy
        if step.docked or not same_stamp(step.stamp, belief.stamp):
            return None
        cells = plan.grid.index_at(belief.positions) - OFF_GRID
        mass = np.bincount(cells, belief.probabilities, plan.grid.rows * plan.grid.columns + 1)[1:]
        return Action(step.stamp, ACTIONS[int(self._policy(mass[plan.indices]))])
