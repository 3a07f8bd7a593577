"""Exact distances along beams to a map's walls."""

import numpy as np
from scipy import ndimage

from rusty_nav.arrays import Floats, Mask, Points
from rusty_nav.world.occupancy import OccupancyMap

WALL, OUTSIDE = 1, 2
LEAPS = 14
FIRST_CROSSINGS = 6
BEAMS_PER_PASS = 20_000


class RayCaster:
    """Follows a beam across the grid lines, as in Amanatides and Woo, but many lines at once."""

    def __init__(self, site: OccupancyMap) -> None:
        self._grid = site.grid
        self._stops = np.pad(site.walls().astype(np.uint8), 1, constant_values=OUTSIDE)
        squares_to_stop = ndimage.distance_transform_cdt(self._stops == 0, 'chessboard')
        self._room = (squares_to_stop - 1).clip(0, 255).astype(np.uint8)

    def cast(self, origins: Points | complex, angles: Floats, reach: float) -> Floats:
        """Metres to the first wall, or inf if there is none within reach. Inputs broadcast."""
        starts, directions = np.broadcast_arrays(
            self._grid.coordinates(origins) + (2 + 2j),
            np.exp(1j * (angles - self._grid.origin.yaw)),
        )
        shape, starts, directions = starts.shape, starts.ravel(), directions.ravel()
        ranges = np.empty(len(starts))
        for first in range(0, len(starts), BEAMS_PER_PASS):
            part = slice(first, first + BEAMS_PER_PASS)
            leapt = self._leap(starts[part], directions[part])
            onward = starts[part] + leapt * directions[part]
            ranges[part] = leapt + self._cross(
                onward, directions[part], reach / self._grid.resolution - leapt
            )
        return ranges.reshape(shape) * self._grid.resolution

    def _leap(self, starts: Points, directions: Points) -> Floats:
        """How far each beam gets in leaps across open floor, which can pass no wall."""
        width, places = self._stops.shape[1], starts.copy()
        steps = directions * 0.999 / np.maximum(abs(directions.real), abs(directions.imag))
        for _ in range(LEAPS):
            index = places.imag.astype(np.intp) * width + places.real.astype(np.intp)
            places += steps * self._room.take(index, mode='clip')
        return abs(places - starts)

    def _cross(self, starts: Points, directions: Points, reach: Floats) -> Floats:
        """Each beam has two lanes: its crossings of the upright lines, and of the level ones."""
        beams, width = len(starts), self._stops.shape[1]
        along = np.concatenate([starts.real, starts.imag])
        across = np.concatenate([starts.imag, starts.real])
        speed = np.concatenate([directions.real, directions.imag])
        drift = np.concatenate([directions.imag, directions.real])
        stride, cross_stride = np.repeat([[1, width], [width, 1]], beams, axis=1)
        sign = np.where(speed > 0, 1, -1)
        spacing = 1 / np.maximum(abs(speed), 1e-6)
        first_distance = np.where(speed > 0, 1 - along % 1, along % 1) * spacing
        first_index = (np.floor(along).astype(np.intp) + sign) * stride
        first_across = across + drift * first_distance
        slope = drift * spacing
        step = sign * stride

        distance, met = np.full(2 * beams, np.inf), np.zeros(2 * beams, np.uint8)
        lanes = np.flatnonzero(first_distance <= np.tile(reach, 2))
        done = 0
        count = FIRST_CROSSINGS
        while len(lanes):
            crossings, lane = np.arange(done, done + count), lanes[:, None]
            index = (first_across[lane] + slope[lane] * crossings).astype(np.intp)
            index *= cross_stride[lane]
            index += first_index[lane] + step[lane] * crossings
            # A lane can run off the array only after its twin has met OUTSIDE.
            entered = self._stops.take(index, mode='clip')
            first_stop = (entered != 0).argmax(axis=1)
            met[lanes] = entered[np.arange(len(lanes)), first_stop]
            stop_distance = first_distance[lanes] + (done + first_stop) * spacing[lanes]
            distance[lanes] = np.where(met[lanes], stop_distance, np.inf)
            done, count = done + count, 3 * count
            nearest: Floats = distance.reshape(2, beams).min(axis=0).clip(max=reach)
            covered: Floats = first_distance[lanes] + done * spacing[lanes]
            onward: Mask = covered <= nearest[lanes % beams]
            lanes = lanes[onward]

        winner = np.arange(beams) + beams * (distance[beams:] < distance[:beams])
        return np.where(
            (met[winner] == WALL) & (distance[winner] <= reach), distance[winner], np.inf
        )
