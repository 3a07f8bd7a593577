"""The map as the pose filter reads it: where the walls are, and which way they face.

Positions here are metres along the map's own axes, from a corner MARGIN outside it.
"""

import math

import numpy as np
from scipy import ndimage

from rusty_nav.arrays import Floats, Ints, Mask, Points
from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose
from rusty_nav.world.grid import Grid
from rusty_nav.world.occupancy import OccupancyMap

FINE, LATTICE, COARSE = 0.05, 0.1, 0.2  # the pitch for refining, tracking and searching, m
MARGIN = 1.0
MAX_AREA = 400_000  # m²
BAND = 0.1  # a mapped wall up to twice this thick is a scatter of returns; a thicker one is solid
NEIGHBOURHOOD = 0.06  # wall points this near each other form one piece of surface
FLATNESS = 0.15
LATTICE_BLUR, COARSE_BLUR = 0.12, 0.25
SCORE_LEVELS = 255
OPEN, NEAR, SOLID = range(3)
GRAZING = 0.15  # m from a wall that count as NEAR


class WallMap:
    def __init__(self, site: OccupancyMap) -> None:
        extent = np.array(site.grid.shape) * site.grid.resolution
        if extent.prod() > MAX_AREA:
            raise InputError(
                f'the map covers {extent.prod():,.0f} m², past the limit of {MAX_AREA:,} '
                'for localization'
            )
        self.frame = site.grid.origin.then(Pose(-MARGIN, -MARGIN))
        self.uniform_covariance = np.diag([*extent[::-1], math.tau]) ** 2 / 12
        coarse_shape = np.ceil((extent + 2 * MARGIN) / COARSE).astype(int)
        self._shape = rows, columns = tuple(coarse_shape * round(COARSE / FINE))
        points = _wall_points(site)
        cells, owner = np.unique(self._index(points), return_inverse=True)
        numbered = np.full(rows * columns, -1, np.int32)
        numbered[cells] = np.arange(len(cells))
        self._centres, self._normals = _surfaces(points, owner, cells, numbered, columns)
        solid = numbered.reshape(rows, columns) >= 0
        near = ndimage.maximum_filter(solid, 2 * round(GRAZING / FINE) + 1)
        self._kinds = (near.astype(np.uint8) + solid).ravel()
        row, column = ndimage.distance_transform_edt(
            ~solid, return_distances=False, return_indices=True
        )
        self._nearest = numbered.reshape(rows, columns)[row, column].ravel()
        self.lattice_scores = self._scores(LATTICE, LATTICE_BLUR)
        self.coarse_scores = self._scores(COARSE, COARSE_BLUR)
        self.coarse_floor = _floor(site, self.coarse_scores.shape)
        self.coarse_grid = Grid(
            len(self.coarse_floor), self.coarse_floor.shape[1], COARSE, self.frame
        )
        if not self.coarse_floor.any():
            raise InputError('the map has no free space to speak of')

    def _index(self, points: Points) -> Ints:
        """A point off the map gets some other cell's index, and so a wall that is far from it."""
        cells = (points * (1 / FINE)).view(float).astype(np.intp)
        return cells[..., 1::2] * self._shape[1] + cells[..., ::2]

    def nearest_wall(self, points: Points) -> tuple[Points, Points]:
        """Each point's offset from the nearest surface, and its normal: 0 at a post or corner."""
        nearest = self._nearest.take(self._index(points), mode='clip')
        return points - self._centres.take(nearest), self._normals.take(nearest)

    def kind_at(self, points: Points) -> Ints:
        return self._kinds.take(self._index(points), mode='clip')

    def _scores(self, pitch: float, blur: float) -> Ints:
        """The likelihood field: how well a return in each cell fits the map."""
        rows, columns = (round(size * FINE / pitch) for size in self._shape)
        scores = np.empty((rows, columns), np.uint8)
        x = (np.arange(columns) + 0.5) * pitch
        for first in range(0, rows, 64):
            y = (np.arange(first, min(first + 64, rows)) + 0.5) * pitch
            distance = abs(self.nearest_wall(x + 1j * y[:, None])[0])
            scores[first : first + 64] = np.rint(
                SCORE_LEVELS * np.exp(-0.5 * (distance / blur) ** 2)
            )
        return scores


def _wall_points(site: OccupancyMap) -> Points:
    walls, pixel = site.walls(), site.grid.resolution
    corner = complex(MARGIN - pixel, MARGIN - pixel)
    if pixel > 1.5 * FINE:
        split = math.ceil(pixel / FINE)
        walls = walls.repeat(split, axis=0).repeat(split, axis=1)
        pixel = pixel / split
    depth = max(1, round(BAND / pixel))
    core = ndimage.minimum_filter(walls, 2 * depth + 1, mode='nearest')
    row, column = np.nonzero(walls & ~ndimage.maximum_filter(core, 2 * depth - 1))
    if not len(row):
        raise InputError('the map has no walls to localize against')
    return corner + (column + 0.5 + 1j * (row + 0.5)) * pixel


def _surfaces(
    points: Points, owner: Ints, cells: Ints, numbered: Ints, columns: int
) -> tuple[Points, Points]:
    """For each wall cell, the mean and the normal of the wall points around it."""
    counts = np.bincount(owner)
    own = (np.bincount(owner, points.real) + 1j * np.bincount(owner, points.imag)) / counts
    total, spread = np.zeros((2, len(cells)))
    shift, stretch = np.zeros((2, len(cells)), complex)
    for row, column in np.ndindex(7, 7):
        other = numbered[cells + (row - 3) * columns + column - 3]
        offset = own[other] - own
        weight: Floats = (
            (other >= 0) * counts[other] * np.exp(-0.5 * (abs(offset) / NEIGHBOURHOOD) ** 2)
        )
        total += weight
        shift += weight * offset
        spread += weight * abs(offset) ** 2
        stretch += weight * offset**2
    shift /= total
    # The mean of a squared complex offset points at twice the angle of the main axis.
    stretch, spread = stretch / total - shift**2, spread / total - abs(shift) ** 2
    flat = abs(stretch) > FLATNESS * spread + 1e-9
    return own + shift, np.where(flat, 1j * np.exp(0.5j * np.angle(stretch)), 0)


def _floor(site: OccupancyMap, shape: tuple[int, ...]) -> Mask:
    """The coarse cells with free floor under them or beside them."""
    row, column = (
        np.floor(((np.arange(n) + 0.5) * COARSE - MARGIN) / site.grid.resolution).astype(int)
        for n in shape
    )
    free = np.pad(site.free, 1)[
        np.ix_((row + 1).clip(0, site.grid.rows + 1), (column + 1).clip(0, site.grid.columns + 1))
    ]
    return np.asarray(ndimage.binary_dilation(free))
