"""A bag, played into the localization node's own logic."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from rusty_nav.errors import InputError
from rusty_nav.localization.base import Estimate
from rusty_nav.localization.localizer import Localizer, Unused
from rusty_nav.parameters import Stack
from rusty_nav.recordings.bags import JOINTS, ODOMETRY, SCAN, TRANSFORMS, Bag
from rusty_nav.sensing.clocks import describe_skew
from rusty_nav.sensing.frames import same_frame
from rusty_nav.sensing.messages import (
    read_joints,
    read_odometry,
    read_scan,
    read_transforms,
)
from rusty_nav.sensing.readings import RawScan, Transform

NO_TRANSFORMS = 'the bag has no transforms, so the lidar is taken to sit on the base, facing ahead'


def _choose(fitting: list[str], wanted: str | None, option: str, what: str) -> str:
    if wanted is not None:
        named = [topic for topic in fitting if topic.lstrip('/') == wanted.lstrip('/')]
        if not named:
            raise InputError(
                f'{option} {wanted} is not among its {what} topics: '
                f'{", ".join(fitting) or "it has none"}'
            )
        return named[0]
    if len(fitting) != 1:
        raise InputError(
            f'choose with {option} among its {what} topics: {", ".join(fitting)}'
            if fitting
            else f'it has no {what} topic'
        )
    return fitting[0]


class Replay:
    """Searches take no time, so the result is the same on any computer."""

    def __init__(
        self,
        bag: Bag,
        values: Mapping[str, Any],
        scan_topic: str | None = None,
        odom_topic: str | None = None,
    ) -> None:
        self._bag = bag
        self._scan_topic = _choose(bag.topics(SCAN), scan_topic, '--scan-topic', 'lidar')
        self._namespace = self._scan_topic.rpartition('/')[0]
        self._odom_topic = self._choose_odometry(odom_topic)
        # Robots that each have their own tf topics use the same frame names.
        transforms = bag.topics(*TRANSFORMS)
        ours = [
            t for t in transforms if f'{self._namespace}/'.startswith(t.rpartition('/')[0] + '/')
        ]
        self._static_topics = [topic for topic in ours or transforms if topic.endswith('static')]
        self._moving_topics = [t for t in ours or transforms if t not in self._static_topics]
        self._use_tf = odom_topic is None
        self.notes: Counter[str] = Counter()
        self.update_seconds: list[float] = []
        if not transforms:
            self.notes[NO_TRANSFORMS] = 1
        static = list(self._links(self._static_topics))
        self.localizer = Localizer(
            {**self._frames(static), **values}, has_transforms=bool(transforms)
        )
        for link in static:  # they are latched, so a node has them before its first scan
            with suppress(InputError):
                self.localizer.sensors.add_static_transform(link)
        self._lidar_frames: set[str] = set()
        self._first_skew: str | None = None

    def _choose_odometry(self, wanted: str | None) -> str:
        bag = self._bag
        if wanted:
            return _choose(bag.topics(ODOMETRY, JOINTS), wanted, '--odom-topic', 'odometry')
        fitting = bag.topics(ODOMETRY) or bag.topics(JOINTS)
        beside = [t for t in fitting if self._namespace and t.rpartition('/')[0] == self._namespace]
        return _choose(beside or fitting, None, '--odom-topic', 'odometry')

    def _frames(self, static: list[Transform]) -> dict[str, str]:
        """The parameters that this robot's nodes must have had, as its odometry tells them."""
        if self._odom_topic not in self._bag.topics(ODOMETRY):
            return {}
        odometry = read_odometry(self._bag.first(self._odom_topic))
        named = (frame for link in static for frame in (link.parent, link.child))
        has_default = any(same_frame(frame, Stack.base_frame) for frame in named)
        base = Stack.base_frame if has_default or not odometry.child else odometry.child
        return {'odom_frame': odometry.parent, 'base_frame': base}

    def _links(self, topics: list[str]) -> Iterator[Transform]:
        for _, _, message in self._bag.messages(topics):
            yield from read_transforms(message)

    def _find_mount(self, frame: str) -> None:
        """If it is not static, take it from /tf, where ROS 1 often repeats it."""
        sensors = self.localizer.sensors
        for link in self._links(self._moving_topics):
            with suppress(InputError):
                sensors.mount(frame)
                return
            with suppress(InputError):
                sensors.add_static_transform(link)

    def estimates(
        self, progress: Callable[[float], None] = lambda share: None
    ) -> Iterator[Estimate]:
        total, scans = self._bag.count(self._scan_topic), 0
        topics = [self._scan_topic, self._odom_topic, *self._moving_topics * self._use_tf]
        for topic, recorded, message in self._bag.messages(topics):
            scans += topic == self._scan_topic
            progress(scans / total)
            try:
                self._add(topic, message, recorded)
            except InputError as error:
                self.notes[f'dropped messages on {topic}: {error}'] += 1
            began = time.perf_counter()
            if estimates := self.localizer.update():
                self.update_seconds.append(time.perf_counter() - began)
                yield from estimates
        if self.localizer.waiting:
            self.notes[f'left out scans: {Unused.NO_ODOMETRY}'] += len(self.localizer.waiting)
        if scans < total:
            raise InputError(f'the bag is damaged: it lists {total} scans, but holds {scans}')

    def _add(self, topic: str, message: Any, now: float) -> None:
        sensors = self.localizer.sensors
        if topic == self._scan_topic:
            self._add_scan(read_scan(message), now)
        elif topic != self._odom_topic:
            for link in read_transforms(message):
                sensors.add_transform(link, now)
        elif hasattr(message, 'pose'):
            sensors.add_odometry(read_odometry(message), now)
        else:
            sensors.add_joints(read_joints(message), now)

    def _add_scan(self, scan: RawScan, now: float) -> None:
        if scan.frame not in self._lidar_frames:
            self._lidar_frames.add(scan.frame)
            self._find_mount(scan.frame)
        unused = self.localizer.add_scan(scan, now)
        if unused == Unused.SKEWED:
            skew = describe_skew(scan.stamp - self.localizer.sensors.odometry.stamp)
            self._first_skew = self._first_skew or skew
            self.notes[f'left out scans: {self._first_skew}'] += 1
        elif unused:
            self.notes[f'left out scans: {unused}'] += 1
