"""The localization node's logic at velocity level: from odometry and scans to beliefs."""

from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from enum import StrEnum
from typing import Any

from rusty_nav.arrays import Floats
from rusty_nav.background import Submit, run_now
from rusty_nav.geometry.poses import Pose
from rusty_nav.localization.base import BaseLocalizer, Estimate
from rusty_nav.localization.pose_filter import PoseFilter
from rusty_nav.localization.wall_map import WallMap
from rusty_nav.parameters import Localizing, Model
from rusty_nav.sensing.clocks import MAX_SKEW
from rusty_nav.sensing.readings import RawScan
from rusty_nav.sensing.scans import Scan
from rusty_nav.sensing.sensors import Sensors
from rusty_nav.world.occupancy import OccupancyMap

MAX_WAITING = 100  # scans


class Unused(StrEnum):
    """Why a scan gives no estimate."""

    NO_MAP = 'there was no map yet'
    LATE = 'they came late or twice'
    NO_ODOMETRY = 'no odometry came with them'
    SKEWED = "their stamps were far from the odometry's"


class Localizer(BaseLocalizer):
    """A scan waits until odometry has passed its stamp, so that the motion is interpolated."""

    def __init__(
        self, values: Mapping[str, Any], submit: Submit = run_now, has_transforms: bool = True
    ) -> None:
        super().__init__()
        self._model = Model.pick(values)
        self._localizing = Localizing.pick(values)
        self._submit = submit
        self.sensors = Sensors(values, has_transforms)
        self.filter: PoseFilter | None = None
        self.waiting = deque[Scan](maxlen=MAX_WAITING)
        self._last_odometry: Pose | None = None
        self._smooth_frame: Pose | None = None

    def forget(self) -> None:
        if self.filter:
            self.filter.forget()

    def look_again(self) -> None:
        if self.filter:
            self.filter.look_again()

    def add_scan(self, raw: RawScan, now: float) -> Unused | None:
        scan, odometry = self.sensors.add_scan(raw, now), self.sensors.odometry
        if scan is None:
            return Unused.LATE
        if self.filter is None:
            return Unused.NO_MAP
        if not odometry:
            return Unused.NO_ODOMETRY
        if abs(scan.stamp - odometry.stamp) > MAX_SKEW:
            return Unused.SKEWED
        if self.waiting and scan.stamp < self.waiting[-1].stamp:  # the clock was reset
            self.waiting.clear()
        self.waiting.append(scan)
        return None

    def update(self) -> list[Estimate]:
        """An estimate for each scan that odometry has passed. Call this after either has come.

        Only the newest is matched, so that none pile up. The others are placed from it by odometry.
        """
        odometry, ready = self.sensors.odometry, []
        while self.waiting and self.waiting[0].stamp <= odometry.stamp:
            ready.append(self.waiting.popleft())
        if self.filter is None or not ready:
            return []
        *skipped, newest = ready
        here = odometry.at(newest.stamp)
        self.filter.update((self._last_odometry or here).motion_to(here), newest)
        self._last_odometry = here
        belief, covariance = self.filter.belief(newest.stamp), None
        if len(belief.positions):
            self._smooth_frame = belief.pose.then(here.inverse())
            covariance = self.filter.covariance()
        map_to_odom = self._smooth_frame and self._smooth_frame.then(odometry.source_frame)
        beliefs = [
            replace(belief.after(here.motion_to(odometry.at(scan.stamp))), stamp=scan.stamp)
            for scan in skipped
        ]
        return [
            Estimate(
                each, each.pose if len(each.positions) else None, covariance, map_to_odom, scan
            )
            for each, scan in zip([*beliefs, belief], ready, strict=True)
        ]

    def _use_map(self, site: OccupancyMap) -> None:
        self.filter = PoseFilter(WallMap(site), self._model, self._localizing, self._submit)
        self.waiting.clear()
        self._last_odometry = self._smooth_frame = None

    def _start_at(self, pose: Pose, covariance: Floats) -> None:
        """The robot is about here now, so earlier motion no longer counts."""
        assert self.filter is not None
        self.filter.start_at(pose, covariance)
        odometry = self.sensors.odometry
        self._last_odometry = odometry.pose if odometry else None
