"""The geometry of a grid of squares, whether a map's pixels or the MDP's cells."""

from dataclasses import dataclass

import numpy as np

from rusty_nav.arrays import Ints, Points
from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose

OFF_GRID = -1
MAX_PIXELS = 150_000_000
RESOLUTIONS = (0.001, 100.0)


@dataclass(frozen=True)
class Grid:
    """Row 0 is in the south. A square's flat index is row × columns + column."""

    rows: int
    columns: int
    resolution: float
    origin: Pose

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    def coordinates(self, points: Points | complex) -> Points:
        """Map points as column + i·row, in squares from the south-west corner."""
        return self.origin.to_child(np.asarray(points, complex)) / self.resolution

    def index_at(self, points: Points | complex) -> Ints:
        """The flat index of the square under each point, or OFF_GRID."""
        coordinates = self.coordinates(points)
        column, row = np.floor(coordinates.real), np.floor(coordinates.imag)
        inside = (column >= 0) & (column < self.columns) & (row >= 0) & (row < self.rows)
        return np.where(inside, row * self.columns + column, OFF_GRID).astype(np.intp)

    def centres(self, indices: Ints | int) -> Points:
        row, column = np.divmod(indices, self.columns)
        return self.origin.to_parent((column + 0.5 + 1j * (row + 0.5)) * self.resolution)


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f'{width} × {height} pixels is past the limit of {MAX_PIXELS:,}')


def checked_grid(rows: int, columns: int, resolution: float, origin: Pose) -> Grid:
    """A grid that someone else describes."""
    check_size(columns, rows)
    if min(rows, columns) < 1 or not RESOLUTIONS[0] <= resolution <= RESOLUTIONS[1]:
        raise InputError(f'{columns} × {rows} squares of {resolution:g} m are no usable grid')
    return Grid(rows, columns, resolution, origin)
