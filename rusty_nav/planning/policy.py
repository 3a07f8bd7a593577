"""All that the planner works out for one goal."""

from collections.abc import Callable
from dataclasses import dataclass

from rusty_nav.mdp.point_based import PointBasedSolution
from rusty_nav.mdp.pomdp import VectorPolicy
from rusty_nav.parameters import Acting, Model, Sensing
from rusty_nav.planning.belief_space import plan_in_belief_space
from rusty_nav.planning.outlook import Outlook
from rusty_nav.planning.plan import Plan
from rusty_nav.planning.solver import solve
from rusty_nav.world.cells import Cells


@dataclass(frozen=True, eq=False)
class Policy:
    plan: Plan
    warning: str | None
    in_belief_space: PointBasedSolution | None

    @property
    def vectors(self) -> VectorPolicy | None:
        return self.in_belief_space.policy if self.in_belief_space else None


@dataclass(frozen=True)
class PolicySolver:
    """It plans over beliefs too, if the controller's way of acting needs that."""

    model: Model
    sensing: Sensing
    acting: Acting

    def solve(
        self, cells: Cells, goal: complex, progress: Callable[[float], None] = lambda share: None
    ) -> Policy:
        plan = solve(cells, self.model, goal, progress=progress)
        over_beliefs = None
        if self.acting.policy == 'point-based':
            budget = self.acting.budget
            over_beliefs = plan_in_belief_space(plan, self.model, self.sensing, budget, progress)
        return Policy(plan, Outlook(plan, self.model).loitering(), over_beliefs)
