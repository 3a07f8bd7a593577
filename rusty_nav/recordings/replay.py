"""A bag's scans and odometry, fed to a Localizer as the node would feed them."""

import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

from rusty_nav.arrays import Floats
from rusty_nav.errors import InputError
from rusty_nav.geometry.transforms import IDENTITY
from rusty_nav.localization.localizer import Fix, Localizer
from rusty_nav.parameters import Stack, Wheels
from rusty_nav.recordings.bags import JOINTS, ODOMETRY, SCAN, TRANSFORMS, Bag
from rusty_nav.sensing.clocks import describe_skew
from rusty_nav.sensing.frames import FrameTree
from rusty_nav.sensing.messages import pose_of, stamp_of
from rusty_nav.sensing.scans import Scan
from rusty_nav.sensing.wheels import WheelOdometry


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
    def __init__(
        self, bag: Bag, wheels: Wheels, scan_topic: str | None, odom_topic: str | None
    ) -> None:
        self._bag, self._wheels = bag, WheelOdometry(wheels)
        self._scan_topic = _choose(bag.topics(SCAN), scan_topic, '--scan-topic', 'lidar')
        encoders = (
            bag.topics(ODOMETRY, JOINTS)
            if odom_topic
            else bag.topics(ODOMETRY) or bag.topics(JOINTS)
        )
        namespace = self._scan_topic.rpartition('/')[0]
        beside = [
            topic
            for topic in encoders
            if topic.rpartition('/')[0] == namespace and namespace and not odom_topic
        ]
        self._odom_topic = _choose(beside or encoders, odom_topic, '--odom-topic', 'odometry')
        self._check_clocks()
        self._base = (
            getattr(self._first(self._odom_topic), 'child_frame_id', '') or Stack.base_frame
        )
        self._mounts: dict[str, Floats] = {}
        self.notes: Counter[str] = Counter()
        self.update_seconds: list[float] = []
        self._mount(self._first(self._scan_topic).header.frame_id)

    def _first(self, topic: str) -> Any:
        for _, _, message in self._bag.messages([topic]):
            return message
        raise InputError(f'the bag is damaged: it lists messages on {topic}, but holds none')

    def _check_clocks(self) -> None:
        def delay(topic: str) -> float:
            first = zip(range(20), self._bag.messages([topic]), strict=False)
            return statistics.median(
                [recorded - stamp_of(message) for _, (_, recorded, message) in first] or [0]
            )

        if skew := describe_skew(delay(self._odom_topic) - delay(self._scan_topic)):
            raise InputError(skew)

    def _mount(self, frame: str) -> Floats:
        if frame not in self._mounts:
            self._mounts[frame] = self._find_mount(frame)
        return self._mounts[frame]

    def _find_mount(self, frame: str) -> Floats:
        """From the static transforms, or else from /tf, where ROS 1 often repeats them."""
        topics = self._bag.topics(*TRANSFORMS)
        tree = FrameTree()
        namespace = self._scan_topic.rpartition('/')[0]
        if not topics:
            self.notes[
                'the bag has no transforms, so the lidar is taken to sit on the base, facing ahead'
            ] = 1
            return IDENTITY
        # Robots that each have their own tf topics use the same frame names.
        topics = [
            topic for topic in topics if f'{namespace}/'.startswith(topic.rpartition('/')[0] + '/')
        ] or topics
        for topic in sorted(topics, key=lambda name: not name.endswith('static')):
            for _, _, message in self._bag.messages([topic]):
                try:
                    for transform in message.transforms:
                        tree.add(transform)
                    return tree.lookup(self._base, frame)
                except InputError:
                    continue
        return tree.lookup(self._base, frame)

    def fixes(self, localizer: Localizer, progress: Callable[[float], None]) -> Iterator[Fix]:
        total, scans = self._bag.count(self._scan_topic), 0
        for topic, _, message in self._bag.messages([self._scan_topic, self._odom_topic]):
            try:
                if topic == self._scan_topic:
                    scans += 1
                    progress(scans / total)
                    localizer.add_scan(
                        Scan.from_message(
                            message, stamp_of(message), self._mount(message.header.frame_id)
                        )
                    )
                elif hasattr(message, 'pose'):
                    localizer.odometry.add(stamp_of(message), pose_of(message.pose.pose))
                elif angles := self._wheels.angles_in(message.name, message.position):
                    localizer.odometry.add(stamp_of(message), self._wheels.add(angles))
            except InputError as error:
                self.notes[f'dropped messages on {topic}: {error}'] += 1
            yield from self._timed(localizer.fixes())
        yield from self._timed(localizer.fixes(wait=False))
        if scans < total:
            raise InputError(f'the bag is damaged: it lists {total} scans, but holds {scans}')

    def _timed(self, fixes: Iterator[Fix]) -> Iterator[Fix]:
        began = time.perf_counter()
        for fix in fixes:
            self.update_seconds.append(time.perf_counter() - began)
            yield fix
            began = time.perf_counter()
