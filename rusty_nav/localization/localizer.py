"""The localization node's logic at velocity level: from odometry and scans to beliefs."""

from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rusty_nav.arrays import Floats
from rusty_nav.background import Submit, run_now
from rusty_nav.geometry.poses import Pose
from rusty_nav.localization.base import BaseLocalizer, Estimate
from rusty_nav.localization.pose_filter import PoseFilter
from rusty_nav.localization.wall_map import WallMap
from rusty_nav.localization.wheel_check import WheelCheck
from rusty_nav.parameters import Localizing, Model, Wheels
from rusty_nav.sensing.clocks import CLOCK_JUMP, MAX_SKEW, SAME_STAMP
from rusty_nav.sensing.lidar import Unused
from rusty_nav.sensing.motion import OdometrySource
from rusty_nav.sensing.observation import Observation
from rusty_nav.sensing.readings import RawScan
from rusty_nav.sensing.scans import Scan
from rusty_nav.sensing.sensors import Sensors
from rusty_nav.world.occupancy import OccupancyMap

MAX_WAITING = 100  # scans
MATCH_PERIOD = 0.075  # s; matching more often than this would only cost time


class Localizer(BaseLocalizer):
    """A scan waits until odometry has passed its sweep, so that the motion is interpolated."""

    def __init__(
        self, values: Mapping[str, Any], submit: Submit = run_now, has_transforms: bool = True
    ) -> None:
        super().__init__()
        self._model = Model.pick(values)
        self._localizing = Localizing.pick(values)
        self._submit = submit
        self.sensors = Sensors(values, has_transforms)
        self.filter: PoseFilter | None = None
        self.waiting = deque[tuple[RawScan, Scan]](maxlen=MAX_WAITING)
        self._unmatched: dict[tuple[str, str], Scan] = {}  # the newest of each lidar
        self._matched: Estimate | None = None
        self._wheel_check = WheelCheck(Wheels.pick(values))
        self._last_odometry: Pose | None = None
        self._smooth_frame: Pose | None = None

    def forget(self) -> None:
        if self.filter:
            self.filter.forget()
            self._matched = None

    def look_again(self) -> None:
        if self.filter:
            self.filter.look_again()

    def warning(self) -> str | None:
        on_joints = self.sensors.motion.source == OdometrySource.JOINTS
        return self._wheel_check.warning() if on_joints else None

    def add_scan(self, raw: RawScan, now: float) -> Unused | None:
        scan, odometry = self.sensors.add_scan(raw, now), self.sensors.odometry
        if isinstance(scan, Unused):
            return scan
        if self.filter is None:
            return Unused.NO_MAP
        if not odometry:
            return Unused.NO_ODOMETRY
        if abs(scan.end - odometry.stamp) > MAX_SKEW:
            return Unused.SKEWED
        if self.waiting and scan.stamp < self.waiting[-1][1].stamp - CLOCK_JUMP:  # a reset clock
            self.waiting.clear()
        self.waiting.append((raw, scan))
        return None

    def update(self) -> list[Estimate]:
        """An estimate for each scan that odometry has passed. Call this after either has come.

        The newest scans of all lidars are matched as one. The estimates of any others are carried
        over from the last match by odometry, so that no scans pile up.
        """
        ready = []
        while self.waiting and self.waiting[0][1].end <= self.sensors.odometry.stamp + SAME_STAMP:
            raw, scan = self.waiting.popleft()
            self._unmatched[raw.topic, raw.frame] = scan
            ready.append(scan.stamp)
        if self.filter is None or not ready:
            return []
        if self._matched is None or abs(ready[-1] - self._matched.belief.stamp) >= MATCH_PERIOD:
            self._matched = self._match(self.filter, ready[-1])
        return [self._carried(self._matched, stamp) for stamp in ready]

    def _match(self, pose_filter: PoseFilter, stamp: float) -> Estimate:
        odometry = self.sensors.odometry
        recent = [scan for scan in self._unmatched.values() if abs(scan.stamp - stamp) < MAX_SKEW]
        observation = Observation(stamp, [scan.placed(odometry, stamp) for scan in recent])
        self._unmatched.clear()
        here = odometry.at(stamp)
        pose_filter.update((self._last_odometry or here).motion_to(here), observation)
        self._last_odometry = here
        belief, pose, covariance = pose_filter.belief(stamp), None, None
        if len(belief.positions):
            pose, covariance = belief.pose, pose_filter.covariance()
            self._smooth_frame = pose.then(here.inverse())
            if self.sensors.motion.source == OdometrySource.JOINTS:
                self._wheel_check.add(here, pose)
        map_to_odom = self._smooth_frame and self._smooth_frame.then(odometry.source_frame)
        return Estimate(belief, pose, covariance, map_to_odom, observation)

    def _carried(self, matched: Estimate, stamp: float) -> Estimate:
        if stamp == matched.belief.stamp:
            return matched
        odometry = self.sensors.odometry
        motion = odometry.at(matched.belief.stamp).motion_to(odometry.at(stamp))
        belief = replace(matched.belief.after(motion), stamp=stamp)
        return replace(matched, belief=belief, pose=matched.pose and belief.pose, observation=None)

    def _use_map(self, site: OccupancyMap) -> None:
        self.filter = PoseFilter(WallMap(site), self._model, self._localizing, self._submit)
        self.waiting.clear()
        self._last_odometry = self._smooth_frame = self._matched = None

    def _start_at(self, pose: Pose, covariance: Floats) -> None:
        """The robot is about here now, so earlier motion no longer counts."""
        assert self.filter is not None
        self.filter.start_at(pose, covariance)
        self._matched = None
        odometry = self.sensors.odometry
        self._last_odometry = odometry.pose if odometry else None
