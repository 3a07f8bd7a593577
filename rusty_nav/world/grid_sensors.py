"""What the robot senses from a cell's centre at grid level, and how likely a reading is.

Readings are in metres, with the beams counter-clockwise from the grid's east. As in REP 117,
+inf is no return and −inf is too close. A NaN beam says nothing.
"""

from abc import ABC, abstractmethod

import numpy as np
from scipy import special

from rusty_nav.arrays import Floats, Ints
from rusty_nav.parameters import Sensing
from rusty_nav.world.cells import Cells
from rusty_nav.world.occupancy import OccupancyMap
from rusty_nav.world.raycast import RayCaster
from rusty_nav.world.slip import nearest_action

LOG_OF_ZERO = -1e6  # finite, so that a beam that does not apply can weigh it by 0
DEVIATIONS_THAT_MATTER = 6


class GridSensor(ABC):
    angles: Floats
    reach: float

    @abstractmethod
    def read(self, states: Ints, uniforms: Floats) -> Floats:
        """A noisy reading from each state, given a uniform random number per beam."""

    @abstractmethod
    def log_likelihood(self, readings: Floats) -> Floats:
        """log O(reading | state) for each reading and state, up to a constant per reading."""

    def turned(self, reading: Floats, yaw: float) -> Floats:
        """Beams listed from a heading that is `yaw` further counter-clockwise."""
        return np.roll(reading, -round(yaw / np.pi / 2 * len(self.angles)), axis=-1)


def _beam_angles(per_side: int) -> Floats:
    return np.arange(4 * per_side) * np.pi / 2 / per_side


class WeakLidar(GridSensor):
    """Ray-cast ranges with Gaussian noise, cut off at 0 and at the reach."""

    def __init__(self, site: OccupancyMap, cells: Cells, sensing: Sensing) -> None:
        self.angles = _beam_angles(sensing.beams_per_side)
        self.reach = sensing.reach_cells * cells.grid.resolution
        self.noise = sensing.noise_cells * cells.grid.resolution
        horizon = self.reach + DEVIATIONS_THAT_MATTER * self.noise
        origins = cells.grid.centres(cells.indices)[:, None]
        angles = self.angles + cells.grid.origin.yaw
        self.true_ranges = np.minimum(RayCaster(site).cast(origins, angles, horizon), horizon)
        true = self.true_ranges.T / self.noise
        # The log likelihood is linear in four features per beam, so a batch is one matrix product.
        beyond = special.log_ndtr(true - self.reach / self.noise)
        behind = special.log_ndtr(-true)
        self._weights = np.concatenate([true, -(true**2) / 2, beyond, behind])

    def read(self, states: Ints, uniforms: Floats) -> Floats:
        ranges = self.true_ranges[states] + self.noise * special.ndtri(uniforms)
        return np.where(ranges >= self.reach, np.inf, np.where(ranges <= 0, -np.inf, ranges))

    def log_likelihood(self, readings: Floats) -> Floats:
        measured = np.isfinite(readings)
        scaled = np.where(measured, readings, 0) / self.noise
        features = [scaled, measured, readings == np.inf, readings == -np.inf]
        return np.concatenate(features, axis=-1) @ self._weights


class WallSensor(GridSensor):
    """Four beams that reach one cell: each says wall or no wall, and is sometimes wrong."""

    def __init__(self, cells: Cells, flip: float) -> None:
        self.angles = _beam_angles(1)
        self.reach = cells.grid.resolution
        self._flip = flip
        beside = cells.successors[:, [nearest_action(angle) for angle in self.angles]]
        self._walls = beside == np.arange(len(beside))[:, None]
        right, wrong = np.log(1 - flip), np.log(flip) if flip else LOG_OF_ZERO
        self._weights = np.where(np.concatenate([self._walls.T, ~self._walls.T]), right, wrong)

    def read(self, states: Ints, uniforms: Floats) -> Floats:
        return self._as_ranges(self._walls[states] ^ (uniforms < self._flip))

    def log_likelihood(self, readings: Floats) -> Floats:
        return np.concatenate([readings < np.inf, readings == np.inf], axis=-1) @ self._weights

    def all_readings(self) -> Floats:
        """The sixteen readings. Bit k of a reading's number says that beam k met a wall."""
        return self._as_ranges(np.arange(16)[:, None] >> np.arange(4) & 1)

    def _as_ranges(self, walls: Ints) -> Floats:
        return np.where(walls, self.reach / 2, np.inf)


def make_sensor(site: OccupancyMap, cells: Cells, sensing: Sensing) -> GridSensor:
    if sensing.sensor == 'walls':
        return WallSensor(cells, sensing.flip)
    return WeakLidar(site, cells, sensing)
