"""What a lidar means by a beam of 0 or NaN.

By REP 117 such a beam is invalid, and no return is +inf. Cheap lidars never write +inf, and leave
a beam blank if nothing is in reach. They also do if it is masked or covered. So on such a lidar a
blank is free space, except
- at a bearing that has never had a return, and
- where a surface in easy reach has just vanished, more of it than a person hides.
"""

import math
from dataclasses import replace

import numpy as np
from scipy import ndimage

from rusty_nav.arrays import Floats, Ints, Mask
from rusty_nav.geometry.poses import Pose, wrap
from rusty_nav.sensing.readings import RawScan
from rusty_nav.sensing.scans import Scan

SCANS_WITH_INF = 3  # before the lidar is taken to follow REP 117
EASY_REACH = 3.0  # m within which any lidar gets a return
PERSON_WIDTH = 0.6  # m
TOO_CLOSE = 0.05  # m past the least range, from which a surface may vanish by coming nearer
COVER_FORGOTTEN = 0.5  # m driven
WIDE = math.radians(20)
NOTHING = 1e6  # m; stands for a blank where ranges are interpolated


class Blanks:
    def __init__(self) -> None:
        self._scans_with_inf = 0
        self._has_returned, self._covered = np.zeros((2, 360), bool)
        self._covered_at = Pose()
        self._before: tuple[Scan, Pose] | None = None
        self._often = False  # whether wide sectors have been out of reach
        self._farthest = 0.0
        self.share = 0.0  # of the last scan
        self.untried = False  # whether a wide part of the view has never had a return

    @property
    def are_invalid(self) -> bool:
        return self._scans_with_inf >= SCANS_WITH_INF

    def resolved(self, scan: Scan, raw: RawScan, degrees: Ints, pose: Pose) -> Scan:
        """The scan, with +inf for each blank that is free space. `pose` is the odometry's."""
        self.untried = False
        self.share = float(np.isnan(scan.ranges).mean())
        has_inf = not self.are_invalid and bool((raw.ranges == np.inf).any())
        self._scans_with_inf += has_inf
        if has_inf or self.are_invalid:
            return scan
        blank, before = np.isnan(scan.ranges), self._before
        self._before = scan, pose
        self._has_returned[degrees[~blank]] = True
        self._covered[degrees[~blank]] = False
        self._farthest = float(scan.ranges.max(initial=self._farthest, where=scan.returned))
        if not blank.any() or not scan.returned.any():
            return scan
        if abs(pose.position - self._covered_at.position) > COVER_FORGOTTEN:
            self._covered[:] = False
        pitch = abs(raw.angle_increment)
        if before:
            vanished = self._vanished(scan, before[0], wrap(pose.yaw - before[1].yaw), pitch)
            self._covered[degrees[vanished]] = True
            self._covered_at = pose if vanished.any() else self._covered_at
        free = blank & (self._has_returned & ~self._covered)[degrees]
        self._often |= int(np.count_nonzero(free)) * pitch > WIDE
        self.untried = int(np.count_nonzero(~self._has_returned[degrees])) * pitch > WIDE
        # Such lidars often claim a range that they do not have.
        reach = min(scan.range_max, max(self._farthest, EASY_REACH))
        ranges = np.where(free, np.inf, scan.ranges)
        return replace(scan, ranges=ranges, range_max=reach, writes_blanks=True)

    def _vanished(self, scan: Scan, before: Scan, turned: float, pitch: float) -> Mask:
        bearings, old_bearings = np.angle(scan.directions), np.angle(before.directions)
        old_ranges = np.where(before.returned, before.ranges, NOTHING)
        earlier: Floats = np.interp(bearings + turned, old_bearings, old_ranges, period=math.tau)
        in_reach = min(EASY_REACH, 0.7 * self._farthest) if self._often else 0.9 * scan.range_max
        blank = np.isnan(scan.ranges)
        gone = blank & (earlier < in_reach)
        runs = ndimage.label(blank)[0]
        widths = np.bincount(runs, gone * earlier * pitch)
        came_too_close = blank & (earlier < scan.range_min + TOO_CLOSE)
        return np.asarray(came_too_close | (gone & (widths[runs] > PERSON_WIDTH)))
