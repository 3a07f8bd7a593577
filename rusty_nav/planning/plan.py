"""A solved warehouse: the Q values of every cell that can reach the goal."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rusty_nav.arrays import Floats, Ints, Points
from rusty_nav.world.cells import Cells
from rusty_nav.world.grid import Grid
from rusty_nav.world.slip import HEADINGS

NO_ACTION = -1


@dataclass(frozen=True, eq=False)
class Plan:
    """A row per cell in `indices`, which ascend. The dock's values are 0, and it has no action."""

    grid: Grid
    indices: Ints
    q: Floats
    values: Floats
    actions: Ints
    error_bound: float

    @cached_property
    def dock(self) -> int:
        """The flat index of the dock's cell."""
        return int(self.indices[self.actions.argmin()])

    @property
    def goal(self) -> complex:
        return complex(self.grid.centres(self.dock))

    @cached_property
    def cells(self) -> Cells:
        """The cells that can reach the goal. Their states are this plan's rows."""
        return Cells(self.grid, self.on_grid(np.ones(len(self.indices), bool), False))

    def on_grid(self, per_cell: Floats | Ints, elsewhere: float) -> Floats:
        """One of this plan's arrays, laid out over the grid with row 0 in the south."""
        laid_out = np.full(self.grid.rows * self.grid.columns, elsewhere, per_cell.dtype)
        laid_out[self.indices] = per_cell
        return laid_out.reshape(self.grid.shape)

    def row_of(self, index: int) -> int | None:
        """The row of a cell, or None if the goal cannot be reached from it."""
        row = int(np.searchsorted(self.indices, index))
        return row if row < len(self.indices) and self.indices[row] == index else None

    def route(self, index: int) -> list[int]:
        """The cells that the policy means to pass from this one, if the robot never slips."""
        visited: dict[int, None] = {}
        while index not in visited and (row := self.row_of(index)) is not None:
            visited[index] = None
            if self.actions[row] != NO_ACTION:
                heading = HEADINGS[self.actions[row]]
                index += int(heading.imag) * self.grid.columns + int(heading.real)
        return list(visited)

    def arrows(self, most: int) -> tuple[Points, Points, float]:
        """Positions and directions of the greedy action in evenly spaced cells, and the spacing."""
        stride = math.ceil(math.sqrt(len(self.indices) / most))
        row, column = np.divmod(self.indices, self.grid.columns)
        # Each block shows one cell of its own, so that no thin aisle falls between the samples.
        movers = np.flatnonzero(self.actions != NO_ACTION)
        movers = movers[
            np.argsort(
                (abs(row % stride - stride // 2) + abs(column % stride - stride // 2))[movers],
                kind='stable',
            )
        ]
        _, first = np.unique(
            (row // stride * self.grid.columns + column // stride)[movers], return_index=True
        )
        shown = movers[first][:: -(-max(len(first), 1) // (2 * most))]
        directions = HEADINGS[self.actions[shown]] * np.exp(1j * self.grid.origin.yaw)
        return self.grid.centres(self.indices[shown]), directions, stride * self.grid.resolution
