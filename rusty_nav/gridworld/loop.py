"""The grid level's closed loop without ROS, on the objects that the nodes use."""

from collections.abc import Callable, Iterator

import numpy as np

from rusty_nav.arrays import Ints
from rusty_nav.control.policies import FROM_PLAN, BeliefPolicy
from rusty_nav.gridworld.cell_filter import CellFilter
from rusty_nav.gridworld.robots import GridRobots
from rusty_nav.gridworld.world import GridWorld
from rusty_nav.mdp.point_based import PointBasedSolution
from rusty_nav.parameters import Acting
from rusty_nav.planning.belief_space import plan_in_belief_space
from rusty_nav.planning.outlook import Outlook
from rusty_nav.planning.plan import NO_ACTION, Plan
from rusty_nav.planning.solver import solve
from rusty_nav.simulation.scores import Score

BELIEF_ENTRIES_PER_BATCH = 200_000


def run_grid(
    world: GridWorld,
    acting: Acting,
    warn: Callable[[str], None] = lambda text: None,
    report: Callable[[PointBasedSolution], None] = lambda solution: None,
) -> Iterator[Score]:
    """The score of each episode. Equal seeds give every policy the same starts and luck."""
    cell_filter = CellFilter(world.cells, world.model, world.sensor)
    rng, total = np.random.default_rng(world.episodes.seed), world.episodes.episodes
    one_goal = world.tasks.goal is not None
    batch = max(1, BELIEF_ENTRIES_PER_BATCH // len(world.cells.indices)) if one_goal else 1
    for done in range(0, total, batch):
        if not (done and one_goal):
            dock = world.tasks.draw_dock(rng)
            plan = solve(world.cells, world.model, world.tasks.position(dock))
            if warning := Outlook(plan, world.model).loitering():
                warn(warning)
            policy = _belief_policy(world, acting, plan, report)
        robots = world.robots(dock, min(batch, total - done), rng)
        if policy is None:
            _run_oracle(robots, plan.on_grid(plan.actions, NO_ACTION).take(world.cells.indices))
        else:
            _run_on_beliefs(
                robots, cell_filter, policy, np.searchsorted(world.cells.indices, plan.indices)
            )
        yield from robots.scores()


def _belief_policy(
    world: GridWorld, acting: Acting, plan: Plan, report: Callable[[PointBasedSolution], None]
) -> BeliefPolicy | None:
    if acting.policy == 'point-based':
        solution = plan_in_belief_space(plan, world.model, world.sensing, acting.budget)
        report(solution)
        return solution.policy
    return None if acting.policy == 'oracle' else FROM_PLAN[acting.policy](plan)


def _run_oracle(robots: GridRobots, actions: Ints) -> None:
    while len(robots.running):
        robots.move(actions[robots.states[robots.running]])
        robots.sense(robots.running)  # unused, but it keeps the luck in step with other policies


def _run_on_beliefs(
    robots: GridRobots, cell_filter: CellFilter, policy: BeliefPolicy, planned: Ints
) -> None:
    """The policy sees the `planned` states. From the others, no action reaches the dock."""
    beliefs = np.tile(cell_filter.uniform(robots.dock), (len(robots.running), 1))
    while len(robots.running):
        actions, moved = policy(beliefs[:, planned]), robots.running
        robots.move(actions)
        still = np.searchsorted(moved, robots.running)
        readings = robots.sense(robots.running)
        beliefs = cell_filter.update(beliefs[still], actions[still], readings, robots.dock).belief
