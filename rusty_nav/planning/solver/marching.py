"""Relaxing a ValueField outward from the dock, so that each cell is updated a few dozen times.

The robot is offered a second way out: to give up, for a value called the floor. Cells that are
worth less give up, so they all have the same known value and need no work. Each round lowers
the floor, and relaxes only the band of cells that this can affect.

Invariants between rounds:
- A cell is `reached` if it is worth more than the floor. Any other stands for the floor.
- The `front` is the reached cells beside unreached ones. The floor's fall acts on them first.
- Every other cell that is not yet at rest lies within a tile of a `moving` one.

None of this decides what is correct: the solver proves the result from its residual alone.
The constants were chosen with benchmarks/planner.py.
"""

from collections.abc import Callable

import numpy as np

from rusty_nav.arrays import Ints
from rusty_nav.planning.solver.bellman import ValueField
from rusty_nav.planning.solver.tiles import Tiles

# Layers of cells admitted ahead of the front, and sweeps, in each round. On a small map the cost
# of setting up a round matters more than the spare work in a wide band.
ROUND, ROUND_ON_SMALL_MAP, SMALL_MAP = (12, 9), (20, 11), 20_000
CHECK_SWEEPS = 2  # a cell that the last of them leave alone is at rest
FAIR_ROUNDS_PER_CELL = 40
SLOW_ROUNDS_PER_LEAP = 8


class March:
    """`progress` is told the share of cells reached after each round. It may raise, to abandon."""

    def __init__(self, field: ValueField, progress: Callable[[float], None]) -> None:
        self._field, self._tiles, self._progress = field, Tiles(field), progress
        self._total, self._done = max(1, int(np.count_nonzero(field.movers))), 0
        self._layers, self._sweeps = ROUND_ON_SMALL_MAP if self._total < SMALL_MAP else ROUND
        self._near = self._tiles.diamond(1)
        self._ahead = self._tiles.diamond(self._layers)
        self._reached = ~field.movers
        self._slow_rounds = 0.0

    def spread(self, tolerance_at: Callable[[float], float]) -> None:
        """Lower the floor until every cell is reached, then let them all come to rest."""
        field, model, tiles = self._field, self._field.model, self._tiles
        # With a discount, far cells tend to the value of wandering for ever, and all at once.
        wandering = model.step_reward / (1 - model.discount) if model.discount < 1 else -np.inf
        first_drop = (1 - model.discount) * model.dock_reward - model.step_reward
        advance = self._layers * max(1 - model.slip, 0.25)
        floor = model.dock_reward
        drop = advance * first_drop
        dock = np.array([field.dock])
        steepest = max(first_drop, -model.bump_reward * model.slip) / (1 - model.slip)
        front, moving = dock, dock[:0]
        while len(front) and floor - wandering > tolerance_at(floor):
            floor = max(floor - drop, (floor + wandering) / 2)
            band = np.concatenate(
                [tiles.around(front, self._ahead), tiles.around(moving, self._near)]
            )
            cells, moving = self._round(band, floor, tolerance_at(floor))
            gained = self._mark_reached(cells, floor)
            # Pace the floor to the front: one that runs ahead would settle cells out of order.
            drop *= min(max(advance * len(front) / max(gained, 1), 0.25), 4) ** 0.5
            drop = min(drop, advance * steepest)
            reached = np.concatenate([cells[self._reached[cells]], dock])
            front = reached[~self._reached.take(reached + field.steps).all(axis=0)]
        rest = np.flatnonzero(~self._reached)
        field.arrival[rest], self._reached[rest] = wandering, True
        self.settle(np.concatenate([moving, rest]), tolerance_at(floor))

    def settle(self, moving: Ints, tolerance: float) -> None:
        """Relax around these cells until no cell changes by more than the tolerance."""
        while len(moving):
            _, moving = self._round(self._tiles.around(moving, self._near), -np.inf, tolerance)

    def _round(self, band: Ints, floor: float, tolerance: float) -> tuple[Ints, Ints]:
        """Relax a band of tiles. Return its cells, and those of them that still move."""
        self._progress(self._done / self._total)
        field = self._field
        red, black = self._tiles.cells_by_colour(band)
        blocks = field.blocks(red) + field.blocks(black)
        cells = np.concatenate([red, black])
        for touched in (cells, *(block.neighbours for block in blocks)):
            field.arrival[touched[~self._reached.take(touched)]] = floor
        self._slow_rounds += 1
        leaping = self._slow_rounds > SLOW_ROUNDS_PER_LEAP
        # Any change may run to the band's edge, and must then be followed. Only a marching band
        # that merely sweeps is sure to be ahead of what its first sweeps change.
        unwatched = self._sweeps - CHECK_SWEEPS if floor > -np.inf and not leaping else 0
        field.relax(blocks, unwatched, floor)
        before = field.arrival[cells]
        if leaping:
            field.leap(cells[before > floor], floor)
            self._slow_rounds = 0
        field.relax(blocks, self._sweeps - unwatched, floor)
        after = field.arrival[cells]
        return cells, cells[abs(after - before) > tolerance + field.rounding(after)]

    def _mark_reached(self, cells: Ints, floor: float) -> int:
        above = self._field.arrival[cells] > floor
        gained = int(np.count_nonzero(above) - np.count_nonzero(self._reached[cells]))
        self._reached[cells] = above
        self._done += gained
        self._slow_rounds = max(
            0, self._slow_rounds - FAIR_ROUNDS_PER_CELL * gained / max(len(cells), 1)
        )
        return gained
