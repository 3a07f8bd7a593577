"""The warehouse with the `walls` sensor, as a POMDP."""

from collections.abc import Callable

import numpy as np

from rusty_nav.errors import InputError
from rusty_nav.mdp.point_based import PointBasedSolution, solve_point_based
from rusty_nav.mdp.pomdp import FinitePOMDP
from rusty_nav.mdp.spaces import Space
from rusty_nav.parameters import Model, Sensing
from rusty_nav.planning.plan import Plan
from rusty_nav.planning.warehouse import warehouse_mdp
from rusty_nav.world.cells import Cells
from rusty_nav.world.grid_sensors import WallSensor

MAX_STATES = 1000
DOCKED = 16  # the observation after the sixteen wall readings


def warehouse_pomdp(cells: Cells, model: Model, flip: float, goal: complex) -> FinitePOMDP:
    """The start is uniform over the cells other than the dock, and arrival is observed."""
    mdp, sensor = warehouse_mdp(cells, model, goal), WallSensor(cells, flip)
    walls = np.exp(sensor.log_likelihood(sensor.all_readings())).T * ~mdp.terminal[:, None]
    likelihoods = np.tile(np.c_[walls, mdp.terminal], (len(mdp.actions), 1, 1))
    start = ~mdp.terminal / np.count_nonzero(~mdp.terminal)
    return FinitePOMDP(mdp, Space(range(DOCKED + 1)), likelihoods, start)


def plan_in_belief_space(
    plan: Plan,
    model: Model,
    sensing: Sensing,
    budget: float,
    progress: Callable[[float], None] = lambda share: None,
) -> PointBasedSolution:
    """Vectors over the rows of the MDP's plan."""
    if sensing.sensor != 'walls':
        raise InputError(
            'the point-based policy needs finitely many readings: set the sensor to walls'
        )
    if len(plan.indices) > MAX_STATES:
        raise InputError(
            f'the point-based policy plans over at most {MAX_STATES:,} cells, and this map has '
            f'{len(plan.indices):,}; use qmdp, or a larger cell_size'
        )
    return solve_point_based(
        warehouse_pomdp(plan.cells, model, sensing.flip, plan.goal), budget, progress=progress
    )
