"""A lidar's scan, seen from the robot's base."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np

from rusty_nav.arrays import Floats, Ints, Mask, Points
from rusty_nav.errors import InputError
from rusty_nav.geometry.transforms import IDENTITY
from rusty_nav.sensing.odometry import Odometry
from rusty_nav.sensing.readings import RawScan

MAX_RANGE = 1000.0
MIN_UPRIGHTNESS = 0.7  # the cosine of the steepest tilt at which a scan still shows walls
BLIND_GAP = math.radians(8)
BLIND_BEAMS = 6.5  # fewer invalid beams than this in a row are scatter, not a blind sector
KNOTS = np.linspace(0, 1, 5)  # where in a sweep the odometry is looked up


class View(NamedTuple):
    """Where on the base a lidar sits, and the sectors in which it has no valid beam."""

    origin: complex
    blind_starts: Floats
    blind_widths: Floats


@dataclass(frozen=True, eq=False)
class Scan:
    """Ranges follow REP 117: +inf is no return, −inf is too close, NaN is invalid.

    A beam leaves its origin, and its direction is what one metre along it adds in the base's
    plane. Until the scan is `placed`, each beam is in the base's frame of its own time. `sweep`
    holds the times of the first and the last beam, in seconds after the stamp.
    """

    stamp: float
    origins: Points
    directions: Points
    ranges: Floats
    range_min: float
    range_max: float
    sweep: tuple[float, float] = 0.0, 0.0
    writes_blanks: bool = False  # whether a NaN may be the lidar's word for no return

    @classmethod
    def mounted(cls, raw: RawScan, mount: Floats = IDENTITY) -> Self:
        """From a lidar with this 4 × 4 pose on the base."""
        if abs(mount[2, 2]) < MIN_UPRIGHTNESS:
            raise InputError('the lidar is tilted too far to scan the walls')
        ranges, low, high = raw.ranges.copy(), raw.range_min, min(raw.range_max, MAX_RANGE)
        ranges[np.isfinite(ranges) & ((ranges <= 0) | (ranges < low))] = np.nan
        ranges[ranges >= high] = np.inf
        cosines, sines = _fan(raw.angle_min, raw.angle_increment, len(ranges))
        ahead, left, _, origin = mount[0] + 1j * mount[1]
        origins = np.full(len(ranges), origin)
        return cls(raw.stamp, origins, ahead * cosines + left * sines, ranges, low, high)

    @property
    def end(self) -> float:
        """The time by which both the sweep and the stamp have passed."""
        return self.stamp + max(0, *self.sweep)

    def placed(self, odometry: Odometry, stamp: float) -> Self:
        """Each beam, moved from its own time to the base's frame at a stamp."""
        here, (first, last) = odometry.at(stamp), self.sweep
        times = self.stamp + first + (last - first) * (KNOTS if first != last else KNOTS[:1])
        x, y, yaws = np.array([here.motion_to(odometry.at(time)) for time in times]).T
        shares, knots = np.linspace(0, 1, len(self.ranges)), KNOTS[: len(times)]
        turns = np.interp(shares, knots, np.exp(1j * yaws))
        turns /= abs(turns)
        origins = np.interp(shares, knots, x + 1j * y) + turns * self.origins
        return replace(
            self, stamp=stamp, origins=origins, directions=turns * self.directions, sweep=(0.0, 0.0)
        )

    @cached_property
    def returned(self) -> Mask:
        return np.isfinite(self.ranges)

    @cached_property
    def points(self) -> Points:
        """Where the beams that returned ended, in beam order."""
        returned = self.returned
        return self.origins[returned] + self.directions[returned] * self.ranges[returned]

    @cached_property
    def view(self) -> View:
        """It is fixed to the base, so take it before the scan is placed."""
        bearings = np.sort(np.angle(self.directions[~np.isnan(self.ranges)]))
        if len(bearings) < 2:
            return View(self.origins[0], np.zeros(1), np.full(1, np.inf))
        pitch = abs(np.angle(self.directions[1] / self.directions[0]))
        widths = np.diff(bearings, append=bearings[0] + math.tau)
        blind = widths > min(max(BLIND_BEAMS * pitch, BLIND_GAP), 4 * BLIND_GAP)
        return View(self.origins[0], bearings[blind], widths[blind])


@lru_cache(maxsize=8)
def _fan(first: float, step: float, count: int) -> tuple[Floats, Floats]:
    angles = first + step * np.arange(count)
    return np.cos(angles), np.sin(angles)


def degrees_of(raw: RawScan) -> Ints:
    """Each beam's bearing in the lidar's frame, from 0 to 359. Its index may vary."""
    angles = raw.angle_min + raw.angle_increment * np.arange(len(raw.ranges))
    return np.rint(np.degrees(angles)).astype(np.intp) % 360
