"""A lidar scan, seen from the robot's base."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from rusty_nav.arrays import Floats, Mask, Points
from rusty_nav.errors import InputError
from rusty_nav.geometry.transforms import IDENTITY
from rusty_nav.sensing.readings import RawScan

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
    def mounted(cls, raw: RawScan, mount: Floats = IDENTITY) -> Self:
        """From a lidar with this 4 × 4 pose on the base."""
        if abs(mount[2, 2]) < MIN_UPRIGHTNESS:
            raise InputError('the lidar is tilted too far to scan the walls')
        ranges, low, high = raw.ranges.copy(), raw.range_min, min(raw.range_max, MAX_RANGE)
        ranges[np.isfinite(ranges) & ((ranges <= 0) | (ranges < low))] = np.nan
        ranges[ranges >= high] = np.inf
        angles = raw.angle_min + raw.angle_increment * np.arange(len(ranges))
        ahead, left, _, origin = mount[0] + 1j * mount[1]
        directions = ahead * np.cos(angles) + left * np.sin(angles)
        return cls(raw.stamp, origin, directions, ranges, low, high)

    @cached_property
    def returned(self) -> Mask:
        return np.isfinite(self.ranges)

    @cached_property
    def points(self) -> Points:
        """Where the beams that returned ended, in beam order."""
        return self.origin + self.directions[self.returned] * self.ranges[self.returned]

    def thinned(self, most: int) -> Points:
        return self.points[:: max(1, -(-len(self.points) // most))]
