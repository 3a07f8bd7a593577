"""The exact solver for the warehouse MDP.

It marches outward from the dock, then measures the Bellman residual of every cell. That alone
proves the error bound (see `mdp.bounds`). Where the proof falls short, it relaxes further.
"""

from collections.abc import Callable, Iterator

import numpy as np

from rusty_nav.arrays import Floats, Ints
from rusty_nav.errors import InputError
from rusty_nav.mdp.bounds import default_tolerance
from rusty_nav.mdp.ties import TIE, first_best
from rusty_nav.parameters import Model
from rusty_nav.planning.plan import NO_ACTION, Plan
from rusty_nav.planning.solver.bellman import CELLS_PER_BLOCK, ValueField
from rusty_nav.planning.solver.marching import March
from rusty_nav.planning.solver.proof import Proof
from rusty_nav.world.cells import Cells

MAX_REFINEMENTS = 8


def solve(
    cells: Cells,
    model: Model,
    goal: complex,
    *,
    tolerance: float | None = None,
    actions: Ints | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Plan:
    """The optimal plan, or with `actions` (one per cell of the grid) the values of that policy."""
    dock = cells.free_index_at(goal, 'goal')
    rooms = cells.rooms()
    room = rooms == rooms.flat[dock]
    del rooms
    field = ValueField(room, dock, model, actions)
    proof = Proof(
        field, default_tolerance(int(np.count_nonzero(room))) if tolerance is None else tolerance
    )
    march = March(field, progress)
    march.spread(proof.residual_for)
    indices, movers = np.flatnonzero(room), np.flatnonzero(field.movers)
    dock_row = int(np.searchsorted(indices, dock))
    in_field = np.insert(movers, dock_row, field.dock)
    for attempt in range(MAX_REFINEMENTS):
        q, values, greedy = _greedy(field, in_field, TIE * min(1.0, abs(model.step_reward) or 1.0))
        residuals = abs(model.step_reward + model.discount * values - field.arrival[in_field])
        q[dock_row] = 0
        values[dock_row] = 0
        greedy[dock_row] = NO_ACTION
        residuals[dock_row] = 0
        bound = proof.bound(residuals.max(), field.arrival[in_field])
        if bound <= proof.tolerance:
            return Plan(cells.grid, indices, q, values, greedy, bound)
        enough = residuals.max() * max(proof.tolerance / bound, 1e-3) / 2
        march.settle(in_field[residuals > enough], enough * 2.0 ** (2 - attempt))
    raise InputError(
        f'with values as large as {abs(values).max():.3g}, float64 cannot prove an error under '
        f'{proof.tolerance:g}; scale the rewards down, or lower the discount'
    )


def _greedy(field: ValueField, cells: Ints, tie: float) -> tuple[Floats, Floats, Ints]:
    q = np.empty((len(cells), 4))
    values = np.empty(len(cells))
    actions = np.empty(len(cells), np.int8)
    for part in _parts(len(cells)):
        by_action = field.q_values(cells[part])
        q[part], values[part] = by_action.T, by_action.max(axis=0)
        actions[part] = first_best(by_action.T, tie)
    return q, values, actions


def _parts(count: int) -> Iterator[slice]:
    return (slice(first, first + CELLS_PER_BLOCK) for first in range(0, count, CELLS_PER_BLOCK))
