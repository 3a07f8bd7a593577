"""What a robot that knows its cell can expect of a plan: whether it docks, and at what cost."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rusty_nav.arrays import Floats
from rusty_nav.mdp.reward_process import RewardProcess, can_reach
from rusty_nav.mdp.values import induced_process
from rusty_nav.parameters import Model
from rusty_nav.planning.plan import NO_ACTION, Plan
from rusty_nav.planning.solver import solve
from rusty_nav.planning.warehouse import warehouse_mdp

COUNTING_STEPS = {'step_reward': -1, 'bump_reward': -1, 'dock_reward': -1, 'discount': 1}
COUNTING_BUMPS_TWICE = {**COUNTING_STEPS, 'bump_reward': -2}
NEVER = 1e12  # past this many steps, the linear solve is rounding noise
LOITERING_STEPS_PER_STATE = 10


@dataclass(frozen=True, eq=False)
class Outlook:
    """Arrays have a row per row of the plan. Counts are inf where the robot may never dock."""

    plan: Plan
    model: Model

    @cached_property
    def steps(self) -> Floats:
        return self._expected_cost(replace(self.model, **COUNTING_STEPS))

    @cached_property
    def bumps(self) -> Floats:
        both = self._expected_cost(replace(self.model, **COUNTING_BUMPS_TWICE))
        return np.maximum(both - np.nan_to_num(self.steps), 0)

    @cached_property
    def dock_probability(self) -> Floats:
        if np.isfinite(self.steps).all():
            return np.ones(len(self.steps))
        docking = replace(self.model, step_reward=0, bump_reward=0, dock_reward=1, discount=1)
        return np.where(np.isfinite(self.steps), 1, self._process(docking).values().clip(0, 1))

    def loitering(self) -> str | None:
        """A warning, if the discount makes the robot put off docking for good."""
        if self.model.discount == 1:
            return None
        loiters = self.steps > max(1000, LOITERING_STEPS_PER_STATE * len(self.steps))
        if not loiters.any():
            return None
        return (
            f'at discount {self.model.discount:g} the robot loiters instead of docking, from '
            f'{loiters.sum():,} of {len(loiters):,} cells; set the discount to 1'
        )

    def _process(self, counting: Model) -> RewardProcess:
        return induced_process(
            warehouse_mdp(self.plan.cells, counting, self.plan.goal), self.plan.actions
        )

    def _expected_cost(self, counting: Model) -> Floats:
        if self.model.discount == 1:  # the policy surely ends, so the fast solver can evaluate it
            actions = self.plan.on_grid(self.plan.actions, NO_ACTION)
            return -solve(self.plan.cells, counting, self.plan.goal, actions=actions).values
        process = self._process(counting)
        trapped = ~can_reach(process.transitions, self.plan.actions == NO_ACTION)
        may_not_end = can_reach(process.transitions, trapped)
        cost = -replace(process, rewards=np.where(may_not_end, 0, process.rewards)).values()
        return np.where(may_not_end | ~((cost >= 0) & (cost < NEVER)), np.inf, cost)
