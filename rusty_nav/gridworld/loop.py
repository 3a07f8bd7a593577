"""The grid level's closed loop without ROS: the nodes' solver, filter and policies, in batches."""

from collections.abc import Callable, Iterator

import numpy as np

from rusty_nav.arrays import Ints
from rusty_nav.control.policies import BeliefPolicy, belief_policy
from rusty_nav.gridworld.cell_filter import CellFilter
from rusty_nav.gridworld.robots import GridRobots
from rusty_nav.gridworld.world import GridWorld
from rusty_nav.parameters import Acting
from rusty_nav.planning.plan import NO_ACTION
from rusty_nav.planning.policy import Policy, PolicySolver
from rusty_nav.simulation.scores import Score

BELIEF_ENTRIES_PER_BATCH = 200_000


def run_grid(
    world: GridWorld, acting: Acting, report: Callable[[Policy], None] = lambda policy: None
) -> Iterator[Score]:
    """The score of each episode. Equal seeds give every policy the same starts and luck."""
    cell_filter = CellFilter(world.cells, world.model, world.sensor)
    solver = PolicySolver(world.model, world.sensing, acting)
    rng, total = np.random.default_rng(world.episodes.seed), world.episodes.episodes
    one_goal = world.tasks.goal is not None
    batch = max(1, BELIEF_ENTRIES_PER_BATCH // len(world.cells.indices)) if one_goal else 1
    for done in range(0, total, batch):
        if not (done and one_goal):
            dock = world.tasks.draw_dock(rng)
            solved = solver.solve(world.cells, world.tasks.position(dock))
            plan = solved.plan
            report(solved)
            policy = None
            if acting.policy != 'oracle':
                policy = belief_policy(acting.policy, plan, solved.vectors)
        robots = world.robots(dock, min(batch, total - done), rng)
        if policy is None:
            _run_oracle(robots, plan.on_grid(plan.actions, NO_ACTION).take(world.cells.indices))
        else:
            _run_on_beliefs(
                robots, cell_filter, policy, np.searchsorted(world.cells.indices, plan.indices)
            )
        yield from robots.scores()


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
