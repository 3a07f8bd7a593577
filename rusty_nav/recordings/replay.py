"""A bag, played into the localization node's own logic."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from rusty_nav.errors import InputError
from rusty_nav.localization.base import Estimate
from rusty_nav.localization.localizer import Localizer
from rusty_nav.recordings.bags import ODOMETRY, Bag
from rusty_nav.recordings.topics import choose_topics
from rusty_nav.sensing.clocks import describe_skew
from rusty_nav.sensing.frames import StaleTransformError, UnlinkedFrameError
from rusty_nav.sensing.lidar import Unused
from rusty_nav.sensing.messages import (
    read_joints,
    read_odometry,
    read_scan,
    read_transforms,
    stamp_of,
)
from rusty_nav.sensing.readings import RawScan

LEAD_IN = 1.0  # s for which the first scans wait for the transforms and the odometry to begin
NO_TRANSFORMS = 'the bag has no transforms, so the lidar is taken to sit as the parameters say'


class Replay:
    """Searches take no time, so the result is the same on any computer."""

    def __init__(
        self,
        bag: Bag,
        values: Mapping[str, Any],
        scan_topics: Sequence[str] = (),
        odom_topic: str | None = None,
    ) -> None:
        self._bag = bag
        self._topics = topics = choose_topics(bag, scan_topics, odom_topic)
        has_transforms = bool(topics.static_transforms or topics.transforms)
        values = {**self._odom_frame(), **values, 'scan_topics': topics.scans, 'cloud_topics': ()}
        self.localizer = Localizer(values, has_transforms=has_transforms)
        self._sensors = self.localizer.sensors
        if odom_topic and topics.odometry:
            self._sensors.motion.use_transforms = False
        self.warnings = Counter([] if has_transforms else [NO_TRANSFORMS])
        self.unused: dict[str, list[float]] = defaultdict(list)  # the scans' stamps, by the reason
        self.update_seconds: list[float] = []
        self._first_scans: list[RawScan] | None = []
        self._first_reasons: dict[object, str] = {}
        # They are latched, so a node has them before its first scan.
        for _, now, message in bag.messages(topics.static_transforms):
            self._sensors.add_transforms(read_transforms(message), now, static=True)

    def _odom_frame(self) -> dict[str, str]:
        topic = self._topics.odometry
        if topic is None or topic not in self._bag.topics(ODOMETRY):
            return {}
        return {'odom_frame': read_odometry(self._bag.first(topic)).parent}

    def estimates(
        self, progress: Callable[[float], None] = lambda share: None
    ) -> Iterator[Estimate]:
        topics, scans, now = self._topics, 0, 0.0
        total = sum(map(self._bag.count, topics.scans))
        played = [*topics.scans, *topics.transforms, *filter(None, [topics.odometry])]
        for topic, now, message in self._bag.messages(played):
            if topic in topics.scans:
                scans += 1
                progress(scans / total)
                self._read_scan(topic, message, now)
            else:
                self._add_motion(topic, message, now)
            yield from self._release_first_scans(now)
            yield from self._update()
        yield from self._release_first_scans(now, ended=True)
        for _, scan in self.localizer.waiting:
            self.unused[Unused.NO_ODOMETRY].append(scan.stamp)
        if warning := self.localizer.warning():
            self.warnings[warning] = 1
        if scans < total:
            raise InputError(f'the bag is damaged: it lists {total} scans, but holds {scans}')

    def _update(self) -> list[Estimate]:
        began = time.perf_counter()
        estimates = self.localizer.update()
        if estimates and estimates[-1].observation:
            self.update_seconds.append(time.perf_counter() - began)
        return estimates

    def _add_motion(self, topic: str, message: Any, now: float) -> None:
        try:
            if topic in self._topics.transforms:
                self._sensors.add_transforms(read_transforms(message), now)
            elif hasattr(message, 'pose'):
                self._sensors.motion.add_odometry(read_odometry(message), now)
            else:
                self._sensors.motion.add_joints(read_joints(message), now)
        except InputError as error:
            if self._first_scans is None or not isinstance(error, UnlinkedFrameError):
                self.warnings[f'dropped a message on {topic}: {self._reason(error)}'] += 1

    def _read_scan(self, topic: str, message: Any, now: float) -> None:
        try:
            scan = read_scan(message, topic)
        except InputError as error:
            self.unused[str(error)].append(stamp_of(message))
            return
        if self._first_scans is None:
            self._add_scan(scan, now)
        else:
            self._first_scans.append(scan)

    def _release_first_scans(self, now: float, ended: bool = False) -> Iterator[Estimate]:
        scans = self._first_scans
        if not scans:
            return
        try:
            for scan in scans:
                self._sensors.frames.lidar_mount(scan.frame, scan.stamp)
            can_begin = bool(self._sensors.odometry)
        except InputError:
            can_begin = False
        if can_begin or ended or abs(scans[-1].stamp - scans[0].stamp) > LEAD_IN:
            self._first_scans = None
            for scan in scans:
                self._add_scan(scan, now)
                yield from self._update()

    def _add_scan(self, scan: RawScan, now: float) -> None:
        try:
            unused = self.localizer.add_scan(scan, now)
        except InputError as error:
            self.unused[self._reason(error)].append(scan.stamp)
            return
        if unused == Unused.SKEWED:
            skew = describe_skew(scan.stamp - self._sensors.odometry.stamp) or unused
            has_ended = not self._sensors.motion.cadence.is_fresh(now)
            reason = (
                Unused.NO_ODOMETRY if has_ended else self._first_reasons.setdefault(unused, skew)
            )
            self.unused[reason].append(scan.stamp)
        elif unused:
            self.unused[unused].append(scan.stamp)

    def _reason(self, error: InputError) -> str:
        """A transform's age grows from scan to scan, but the reason is one."""
        if isinstance(error, StaleTransformError):
            return self._first_reasons.setdefault(StaleTransformError, str(error))
        return str(error)
