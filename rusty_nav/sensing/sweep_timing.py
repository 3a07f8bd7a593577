"""When each beam of a sweep was really measured.

LaserScan says that the stamp is the first beam's, and that the beams are in order of time. Many
drivers stamp the end of the sweep instead, or list a clockwise sweep backwards. Whenever the robot
starts or stops turning, two scans in a row agree only under the true timing, so that is measured.
"""

import math
import statistics
from collections import deque
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rusty_nav.arrays import Floats, Points
from rusty_nav.geometry.poses import wrap
from rusty_nav.sensing.odometry import Odometry
from rusty_nav.sensing.scans import Scan

LONGEST_SWEEP = 1.0  # s
TELLING_CHANGE = 0.04  # rad, between the turns around two scans
FEWEST_TRIALS, MOST_TRIALS = 3, 40
CLEARLY_BETTER = 0.85
OUTLIER = 0.1  # m


class Timing(NamedTuple):
    """The times of the first and the last listed beam, in sweeps after the stamp."""

    first: float
    last: float
    description: str


STANDARD = Timing(0, 1, 'stamped at its first beam')
AT_END = Timing(-0.5, -0.5, 'stamped at its end')  # the safest guess, while the order is unknown
INSTANT = Timing(0, 0, 'taken at one instant')
TIMINGS = (
    STANDARD,
    AT_END,
    INSTANT,
    Timing(-1, 0, 'stamped at its last beam'),
    Timing(1, 0, 'stamped at its start, and listed backwards'),
    Timing(0, -1, 'stamped at its end, and listed backwards'),
)


class SweepTiming:
    def __init__(self) -> None:
        self._lags = deque[float](maxlen=9)
        self._earlier = deque[Scan](maxlen=2)
        self._misfits = dict.fromkeys(TIMINGS, 0.0)
        self._trials = 0
        self.duration = 0.0
        self.timing = INSTANT

    def timed(self, scan: Scan, time_increment: float, odometry: Odometry) -> Scan:
        """The scan with the times of its beams. Call this as it arrives."""
        duration = abs(time_increment) * (len(scan.ranges) - 1)
        if not 0 < duration < LONGEST_SWEEP or not odometry:
            return scan
        self.duration = duration
        self._lags.append(odometry.stamp - scan.stamp)
        if len(self._earlier) == 2 and self._trials < MOST_TRIALS:
            self._try(self._earlier[0], self._earlier[1], odometry)
        self._earlier.append(scan)
        # A scan that arrives so soon after its stamp cannot have begun then.
        guess = AT_END if statistics.median_high(self._lags) < duration / 3 else STANDARD
        best = min(TIMINGS, key=self._misfits.__getitem__)
        is_better = self._misfits[best] < CLEARLY_BETTER * self._misfits[guess]
        self.timing = best if self._trials >= FEWEST_TRIALS and is_better else guess
        return self._with(scan, self.timing)

    def _with(self, scan: Scan, timing: Timing) -> Scan:
        return replace(scan, sweep=(timing.first * self.duration, timing.last * self.duration))

    def _try(self, older: Scan, newer: Scan, odometry: Odometry) -> None:
        def turn_around(scan: Scan) -> float:
            before, after = (odometry.at(scan.stamp + side * self.duration) for side in (-1, 1))
            return wrap(after.yaw - before.yaw)

        in_a_row = 0 < newer.stamp - older.stamp < LONGEST_SWEEP
        telling = abs(turn_around(newer) - turn_around(older)) > TELLING_CHANGE
        if in_a_row and telling and len(older.points) and len(newer.points):
            self._trials += 1
            for timing in TIMINGS:
                one, other = (
                    self._with(scan, timing).placed(odometry, older.stamp).points - older.origins[0]
                    for scan in (older, newer)
                )
                self._misfits[timing] += _misfit(one, other)


def _misfit(one: Points, other: Points) -> float:
    """How far two outlines lie apart, along the bearings from their common centre."""
    bearings, known_bearings = np.angle(other), np.angle(one)
    expected: Floats = np.interp(bearings, known_bearings, abs(one), period=math.tau)
    return float(abs(abs(other) - expected).clip(max=OUTLIER).mean())
