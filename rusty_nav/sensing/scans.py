"""A lidar scan, seen from the robot's base."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rusty_nav.arrays import Floats, Mask, Points
from rusty_nav.errors import InputError
from rusty_nav.geometry.transforms import IDENTITY

MAX_BEAMS = 100_000
MAX_RANGE = 1000.0
MIN_UPRIGHTNESS = 0.7  # the cosine of the steepest tilt at which a scan still shows walls


@dataclass(frozen=True, eq=False)
class Scan:
    """Ranges follow REP 117: +inf is no return, −inf is too close, NaN is invalid.

    A direction is what one metre along the beam adds in the base's plane.
    """

    stamp: float
    origin: complex
    directions: Points
    ranges: Floats
    range_min: float
    range_max: float

    @classmethod
    def from_message(cls, message: Any, stamp: float, mount: Floats = IDENTITY) -> Scan:
        """From a LaserScan, live or recorded, and the lidar's 4 × 4 pose on the base."""
        first, step, low, high = (
            float(getattr(message, name))
            for name in ('angle_min', 'angle_increment', 'range_min', 'range_max')
        )
        count = len(message.ranges)
        if count > MAX_BEAMS or (
            count
            and not (
                abs(first) < 100
                and abs(step) * (count - 1) < 7
                and (step or count == 1)
                and 0 <= low < high
            )
        ):
            raise InputError("the scan's angles, range limits or size make no sense")
        # Drivers count angle_max differently by a beam or two, but not by a tenth of the sweep.
        if (
            count
            and message.angle_max
            and not abs(
                math.remainder(
                    first
                    + step * count
                    - np.nan_to_num(message.angle_max, nan=0, posinf=0, neginf=0),
                    math.tau,
                )
            )
            < 0.3 + 2 * abs(step)
        ):
            raise InputError("the scan's number of ranges disagrees with its angles")
        if abs(mount[2, 2]) < MIN_UPRIGHTNESS:
            raise InputError('the lidar is tilted too far to scan the walls')
        with np.errstate(invalid='ignore'):  # some drivers send signalling NaNs
            ranges = np.array(message.ranges, float)
        high = min(high, MAX_RANGE)
        ranges[np.isfinite(ranges) & ((ranges <= 0) | (ranges < low))] = np.nan
        ranges[ranges >= high] = np.inf
        angles = first + step * np.arange(count)
        ahead, left, _, origin = mount[0] + 1j * mount[1]
        return cls(stamp, origin, ahead * np.cos(angles) + left * np.sin(angles), ranges, low, high)

    @cached_property
    def returned(self) -> Mask:
        return np.isfinite(self.ranges)

    @cached_property
    def points(self) -> Points:
        """Where the beams that returned ended, in beam order."""
        return self.origin + self.directions[self.returned] * self.ranges[self.returned]

    def thinned(self, most: int) -> Points:
        return self.points[:: max(1, -(-len(self.points) // most))]
