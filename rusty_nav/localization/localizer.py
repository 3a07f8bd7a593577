"""From odometry and scans, each on its own clock, to beliefs."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from rusty_nav.arrays import Floats
from rusty_nav.geometry.poses import Pose
from rusty_nav.localization.pose_filter import PoseFilter
from rusty_nav.sensing.clocks import is_late
from rusty_nav.sensing.odometry import Odometry
from rusty_nav.sensing.scans import Scan
from rusty_nav.world.belief import Belief

MAX_WAITING = 100


@dataclass(frozen=True)
class Fix:
    """A scan, and the belief after it."""

    scan: Scan
    belief: Belief


class Localizer:
    """A scan waits until odometry has passed its stamp, so that the motion is interpolated."""

    def __init__(self, pose_filter: PoseFilter, odometry: Odometry) -> None:
        self.filter, self.odometry = pose_filter, odometry
        self._waiting: deque[Scan] = deque(maxlen=MAX_WAITING)
        self._last: Scan | None = None
        self._last_odometry: Pose | None = None
        self._smooth_frame: Pose | None = None

    @property
    def has_waiting_scans(self) -> bool:
        return bool(self._waiting)

    def start_at(self, pose: Pose, covariance: Floats) -> None:
        """The robot is about here now, so earlier motion no longer counts."""
        self.filter.start_at(pose, covariance)
        self._last_odometry = self.odometry.pose if self.odometry else None

    def add_scan(self, scan: Scan) -> None:
        newest = self._waiting[-1] if self._waiting else self._last
        if newest and is_late(scan.stamp, newest.stamp):
            return
        if newest and scan.stamp < newest.stamp:
            self._waiting.clear()
        self._waiting.append(scan)

    def fixes(self, *, newest_only: bool = False, wait: bool = True) -> Iterator[Fix]:
        """Apply the scans that are ready. A live node skips to the newest, so none pile up."""
        while self._is_ready(0, wait):
            skip = newest_only and self._is_ready(1, wait)
            scan = self._waiting.popleft()
            if not skip:
                yield self._apply(scan)

    def _is_ready(self, place: int, wait: bool) -> bool:
        if len(self._waiting) <= place or not self.odometry:
            return False
        return not wait or self._waiting[place].stamp <= self.odometry.stamp

    def _apply(self, scan: Scan) -> Fix:
        odometry = self.odometry.at(scan.stamp)
        self.filter.update((self._last_odometry or odometry).motion_to(odometry), scan)
        self._last, self._last_odometry = scan, odometry
        belief = self.filter.belief(scan.stamp)
        if len(belief.positions):
            self._smooth_frame = belief.pose.then(odometry.inverse())
        return Fix(scan, belief)

    def map_to_odom(self) -> Pose | None:
        """Where the odometry source's frame lies on the map, once there is a pose."""
        return self._smooth_frame and self._smooth_frame.then(self.odometry.source_frame)
