"""One lidar: what its beams mean, when they were taken, and whether it still works."""

import math
from dataclasses import replace
from enum import StrEnum

import numpy as np

from rusty_nav.arrays import Floats
from rusty_nav.geometry.poses import Pose
from rusty_nav.sensing.blanks import Blanks
from rusty_nav.sensing.cadence import Cadence, Fault
from rusty_nav.sensing.clocks import describe_skew, is_late
from rusty_nav.sensing.close_returns import CloseReturns
from rusty_nav.sensing.odometry import Odometry
from rusty_nav.sensing.own_body import OwnBody
from rusty_nav.sensing.readings import RawScan
from rusty_nav.sensing.scans import Scan, degrees_of
from rusty_nav.sensing.sweep_timing import SweepTiming

TIMEOUT, LONGEST_PERIOD = 0.35, 0.5  # s
MOVED = 0.005  # m or rad; enough to change some range of a working lidar


class Unused(StrEnum):
    """Why a scan is of no use."""

    LATE = 'it came late or twice'
    FROZEN = 'it repeats the ranges of an earlier place'
    NO_MAP = 'there was no map yet'
    NO_ODOMETRY = 'no odometry came with it'
    SKEWED = "its stamp is far from the odometry's"


class Lidar:
    def __init__(self, topic: str, frame: str, radius: float) -> None:
        self.topic = topic
        self.frame = frame
        self.cadence = Cadence(TIMEOUT, LONGEST_PERIOD)
        self.body = OwnBody(radius)
        self.blanks = Blanks()
        self.sweep = SweepTiming()
        self._close_returns = CloseReturns()
        self.scan: Scan | None = None  # the newest that has beams
        self.skew = 0.0  # s from the newest odometry to the end of that scan, as it arrived
        self.repeats = 0  # scans in a row with the ranges of the one before
        self._stamp = -math.inf
        self._ranges: Floats = np.zeros(0)
        self._changed_at = Pose()  # where the ranges last changed
        self._frozen = self._blank = False

    def add(self, raw: RawScan, mount: Floats, odometry: Odometry, now: float) -> Scan | Unused:
        scan = Scan.mounted(raw, mount)
        if is_late(raw.stamp, self._stamp):
            return Unused.LATE
        self._stamp = raw.stamp
        if not len(scan.ranges):
            return scan
        pose = odometry.at(raw.stamp)
        motion = self._changed_at.motion_to(pose)
        has_moved = abs(motion.position) + abs(motion.yaw) > MOVED
        # A simulated lidar without noise repeats itself too, but only while the robot stands.
        repeats = bool(scan.returned.any()) and raw.ranges.tobytes() == self._ranges.tobytes()
        self.repeats = self.repeats + 1 if repeats else 0
        self._frozen = repeats and (has_moved or self._frozen)
        if self._frozen:
            return Unused.FROZEN
        if not repeats:
            self._ranges, self._changed_at = raw.ranges, pose
        scan = self._cleaned(scan, raw, pose, has_moved)
        self._blank = bool(np.isnan(scan.ranges).all())
        self.scan = self.sweep.timed(scan, raw.time_increment, odometry)
        self.skew = self.scan.end - odometry.stamp if odometry else 0.0
        self.cadence.hear(raw.stamp, now)
        return self.scan

    def _cleaned(self, scan: Scan, raw: RawScan, pose: Pose, has_moved: bool) -> Scan:
        degrees = degrees_of(raw)
        body = self.body.beams_on_it(scan, degrees, has_moved)
        others = replace(scan, ranges=np.where(body, np.nan, scan.ranges))
        scan = self.blanks.resolved(others, raw, degrees, pose)
        stray = (scan.ranges == -np.inf) & ~self._close_returns.update(scan)
        return replace(scan, ranges=np.where(body | stray, np.nan, scan.ranges))

    def fault(self, now: float) -> Fault | None:
        if not self.cadence.is_fresh(now):
            if self._frozen:
                return Fault(
                    f'the lidar {self.frame!r} is frozen: it repeats its ranges as it moves'
                )
            return Fault(f'no fresh scans from {self.frame!r} on {self.topic}', self.topic)
        if self._blank:
            return Fault(f'the lidar {self.frame!r} has only blank beams, so it may be covered')
        skew = describe_skew(self.skew)
        return Fault(skew) if skew else None
