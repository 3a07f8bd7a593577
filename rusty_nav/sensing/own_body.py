"""Telling the robot's own posts from obstacles: they lie inside its outline, and move with it."""

import numpy as np
from scipy import ndimage

from rusty_nav.arrays import Ints, Mask
from rusty_nav.sensing.scans import Scan

MARGIN = 0.01  # m inside the outline, so that a wall that touches it stays outside
FIRST_SCANS = 3
RATE = 0.05  # per scan
EDGE = 2  # degrees beside a post in which it is hit only now and then


class OwnBody:
    """What comes inside the outline while the robot stands is a foot, and stays an obstacle."""

    def __init__(self, radius: float) -> None:
        self._radius = radius
        self._share = np.zeros(360)  # of the scans in which each degree ended inside
        self._scans = 0

    @property
    def degrees(self) -> int:
        return int(np.count_nonzero(self._share > 0.5))

    def beams_on_it(self, scan: Scan, degrees: Ints, has_moved: bool) -> Mask:
        self._scans += 1
        # What is too close ends somewhere short of the least range.
        ranges = scan.ranges.clip(scan.range_min, scan.range_max)
        inside: Mask = abs(scan.origins + scan.directions * ranges) < self._radius - MARGIN
        if not inside.any() and not self._share.any():
            return inside
        hit, heard = np.zeros((2, 360), bool)
        hit[degrees[inside]] = heard[degrees[~np.isnan(ranges)]] = True
        may_rise = has_moved or self._scans <= FIRST_SCANS or self._share > 0.2
        change = max(1 / self._scans, RATE) * (hit - self._share)
        self._share += np.where(heard & (~hit | may_rise), change, 0)
        body = ndimage.maximum_filter1d(self._share, 2 * EDGE + 1, mode='wrap') > 0.5
        return np.asarray(inside & body[degrees])
