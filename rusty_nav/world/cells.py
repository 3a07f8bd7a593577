"""The MDP's cells: a grid over the map, free where the robot fits."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from rusty_nav.arrays import Floats, Ints, Mask
from rusty_nav.errors import InputError
from rusty_nav.parameters import Model
from rusty_nav.world.grid import OFF_GRID, Grid
from rusty_nav.world.occupancy import FREE, OCCUPIED, OccupancyMap
from rusty_nav.world.slip import HEADINGS

MAX_CELLS = 50_000_000
NO_STATE = -1
PASSING_MARGIN = 0.04  # m beyond its radius that a driving robot needs, to pass something
PIXELS_PER_PASS = 1 << 20
ROUNDING = 1e-6  # of a length, so that a map's resolution in float32 gives the same cells


@dataclass(frozen=True, eq=False)
class Cells:
    """States are the free cells, numbered row by row from the south-west."""

    grid: Grid
    free: Mask

    @cached_property
    def indices(self) -> Ints:
        """The flat index of each state's cell."""
        return np.flatnonzero(self.free)

    @cached_property
    def successors(self) -> Ints:
        """The state that a move N, E, S or W leads to. A blocked move stays where it is."""
        states = np.arange(len(self.indices))
        numbered = np.full((self.grid.rows + 2, self.grid.columns + 2), NO_STATE)
        numbered[1:-1, 1:-1][self.free] = states
        width = numbered.shape[1]
        beside = numbered.take(np.flatnonzero(numbered != NO_STATE)[:, None] + flat_steps(width))
        return np.where(beside == NO_STATE, states[:, None], beside)

    def state_at(self, point: complex, role: str) -> int:
        return int(np.searchsorted(self.indices, self.free_index_at(point, role)))

    def free_index_at(self, point: complex, role: str) -> int:
        """The cell under a point, refused by its `role`, such as "goal", if it is no state."""
        index = int(self.grid.index_at(point))
        named = f'the {role} ({point.real:g}, {point.imag:g})'
        if index == OFF_GRID:
            raise InputError(f'{named} is off the map')
        if not self.free.flat[index]:
            raise InputError(f'{named} is in an obstacle or unknown space, or too near one to fit')
        return index

    def rooms(self) -> Ints:
        """A label per cell, equal where cells are connected, and 0 where they are not free."""
        return np.asarray(ndimage.label(self.free)[0])


def flat_steps(width: int) -> Ints:
    """What each action adds to a flat index, in an array of this width."""
    return (HEADINGS.imag * width + HEADINGS.real).astype(np.intp)


def make_cells(
    site: OccupancyMap, model: Model, level: str = 'grid', keepout: OccupancyMap | None = None
) -> Cells:
    if level == 'grid' and site.is_layout and keepout is None:
        return Cells(site.grid, site.free)
    size = site.grid.resolution if level == 'grid' and site.is_layout else model.cell_size
    rows, columns = (int(n * site.grid.resolution / size * (1 + ROUNDING)) for n in site.grid.shape)
    if not 0 < rows * columns <= MAX_CELLS:
        raise InputError(
            f'cell_size {size:g} gives {rows * columns:,} cells; it must give 1 to {MAX_CELLS:,}'
        )
    grid = Grid(rows, columns, size, site.grid.origin)
    # With less than half a cell of room, a thin wall could stand between two free cells.
    radius = max(model.robot_radius, size / 2)
    blocked = site.pixels != FREE
    if keepout is not None:
        blocked |= _kept_out(site.grid, keepout)
    return Cells(grid, _fits(blocked, site.grid.resolution, grid, radius))


def _kept_out(grid: Grid, keepout: OccupancyMap) -> Mask:
    """The map's pixels under the mask, which may be finer, coarser or turned."""
    marked = keepout.pixels == OCCUPIED
    kept_out = np.zeros(grid.rows * grid.columns + 1, bool)  # the spare entry takes OFF_GRID
    kept_out[grid.index_at(keepout.grid.centres(np.flatnonzero(marked)))] = True
    marked = np.append(marked, False)
    for first in range(0, len(kept_out) - 1, PIXELS_PER_PASS):
        pixels = np.arange(first, min(first + PIXELS_PER_PASS, len(kept_out) - 1))
        kept_out[pixels] |= marked[keepout.grid.index_at(grid.centres(pixels))]
    return kept_out[:-1].reshape(grid.shape)


def _fits(blocked: Mask, resolution: float, grid: Grid, radius: float) -> Mask:
    """Whether a disc on each cell's centre is clear of every blocked pixel's square, exactly."""
    blocked = np.pad(blocked, 1, constant_values=True)
    x, y = (1 + (np.arange(n) + 0.5) * grid.resolution / resolution for n in grid.shape[::-1])
    reach = radius / resolution - ROUNDING * max(blocked.shape) / 4
    rows_per_pass = max(1, PIXELS_PER_PASS // blocked.shape[1])
    gaps = np.concatenate(
        [
            _gaps(blocked[row : row + rows_per_pass], x)
            for row in range(0, len(blocked), rows_per_pass)
        ]
    )
    fits = np.ones(grid.shape, bool)
    for offset in range(-int(reach) - 1, int(reach) + 2):
        row = np.clip(y.astype(int) + offset, 0, len(blocked) - 1)
        rise = np.maximum(abs(row + 0.5 - y) - 0.5, 0)
        half_chord = np.sqrt(np.maximum(reach**2 - rise**2, 0))
        fits &= gaps[row] >= half_chord[:, None]
    return fits


def _gaps(blocked: Mask, x: Floats) -> Floats:
    """Along each row of pixels, the distance from each x to the nearest blocked one."""
    width = blocked.shape[1]
    column, under = np.arange(width, dtype=np.int32), x.astype(int)
    west = np.maximum.accumulate(blocked * column, axis=1)[:, under]
    east = (
        width - 1 - np.maximum.accumulate(blocked[:, ::-1] * column, axis=1)[:, width - 1 - under]
    )
    return np.maximum(np.minimum(x - west - 1, east - x), 0).astype(np.float32)
