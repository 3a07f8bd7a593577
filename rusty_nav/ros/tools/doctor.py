"""Listening to a live robot, and naming what would stop the stack. It commands nothing.

It runs the localization node's own logic, and judges by the limits that the nodes stop at.
"""

import math
import statistics
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from rclpy.qos import DurabilityPolicy

from rusty_nav.control.surroundings import CloseReturns, Surroundings
from rusty_nav.localization.localizer import Localizer, Unused
from rusty_nav.localization.pose_filter import PoseFilter
from rusty_nav.parameters import Model
from rusty_nav.ros.controller.cmd_vel import TYPES, subscribed_types
from rusty_nav.ros.runtime import tf
from rusty_nav.ros.runtime.isolation import GLOBAL_TOPICS, remap_arguments
from rusty_nav.ros.runtime.map_input import MapInput
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.process import QUIET, Runtime, overrides
from rusty_nav.ros.runtime.sensor_input import OdometryInput, listen_to_scans
from rusty_nav.sensing.clocks import describe_skew
from rusty_nav.sensing.readings import RawScan
from rusty_nav.sensing.scans import Scan
from rusty_nav.sensing.sensors import STALE_AFTER
from rusty_nav.world.occupancy import OccupancyMap

TYPE_OF = {'scan': 'LaserScan', 'odom': 'Odometry'}
STAMP_LIMIT = 0.5  # s; diff_drive_controller drops commands that are stamped further off
GRACE, ENOUGH = 4.0, 5  # seconds more for slow discovery, until so many messages have come


@dataclass(frozen=True)
class Finding:
    """Without a remedy, all is well."""

    subject: str
    text: str
    remedy: str = ''


class DoctorNode(RustyNode):
    def __init__(self, site: OccupancyMap | None, **options: Any) -> None:
        super().__init__('doctor', **options)
        self._localizer = localizer = Localizer(self.values, self.submit, tf.AVAILABLE)
        self._sensors = localizer.sensors
        self._arrivals: dict[str, list[float]] = {'scan': [], 'odom': []}
        self._delays: dict[str, list[float]] = {'scan': [], 'odom': []}
        self._odometry_stamp = -math.inf
        self._lost: list[bool] = []  # for each scan since the map was searched
        if site:
            localizer.set_map(site)
        else:
            self._map = MapInput(self, 'map', localizer.set_map)
        listen_to_scans(self, self._sensors, self._on_scan)
        OdometryInput(self, self._sensors, on_reading=self._on_odometry)

    def _on_scan(self, scan: RawScan) -> None:
        if self._localizer.add_scan(scan, self.now()) != Unused.LATE and len(scan.ranges):
            self._note('scan', scan.stamp)
        self._localize()

    def _on_odometry(self) -> None:
        odometry = self._sensors.odometry
        if odometry and odometry.stamp != self._odometry_stamp:
            self._odometry_stamp = odometry.stamp
            self._note('odom', odometry.stamp)
            self._localize()

    def _localize(self) -> None:
        self._lost += [each.belief.lost for each in self._localizer.update() if each.pose]

    def _note(self, topic: str, stamp: float) -> None:
        self._arrivals[topic].append(time.monotonic())
        self._delays[topic].append(self.ros_time() - stamp)

    def has_heard_all(self) -> bool:
        return len(self._lost) >= ENOUGH

    def findings(self) -> Iterator[Finding]:
        yield from (self._check_topic(topic) for topic in TYPE_OF)
        yield self._check_cmd_vel()
        if all(self._delays.values()):
            yield self._check_clocks()
        if self._localizer.site is None:
            remedy = 'start the planner or a map server, or give the file with --map'
            yield Finding('map', self._map.why_missing(), remedy)
        if self._sensors.scan:
            yield self._check_view(self._sensors.scan)
        if self._localizer.filter and self._localizer.filter.searches:
            yield self._check_fit(self._localizer.filter)

    def _check_topic(self, topic: str) -> Finding:
        name, arrivals = self.resolve_topic_name(topic), self._arrivals[topic]
        if len(arrivals) > 1:
            longest = max(
                later - earlier
                for earlier, later in zip(arrivals, [*arrivals[1:], time.monotonic()], strict=True)
            )
            text = (
                f'{(len(arrivals) - 1) / (arrivals[-1] - arrivals[0]):.1f} Hz, with gaps of '
                f'up to {longest:.2f} s'
            )
            limit = STALE_AFTER[topic]
            return Finding(
                topic,
                text,
                f'the robot stops at a gap of {limit} s, so publish at 5 Hz or more'
                * (longest > limit),
            )
        if complaint := self.complaint(topic):
            return Finding(
                topic,
                complaint,
                'publish the missing static transform, set base_frame or odom_frame, or '
                'mend the driver',
            )
        if others := {info.topic_type for info in self.get_publishers_info_by_topic(name)}:
            return Finding(
                topic,
                f'{name} ({", ".join(others)}) is silent',
                f'check that its driver runs, and sends {TYPE_OF[topic]}',
            )
        alike = [
            other
            for other, kinds in self.get_topic_names_and_types()
            if any(kind.endswith(f'/{TYPE_OF[topic]}') for kind in kinds)
            and self.count_publishers(other)
        ]
        remedy = (
            f'remap {topic} to {" or ".join(alike)}, or give --namespace'
            if alike
            else 'start its driver, and check ROS_DOMAIN_ID'
        )
        return Finding(topic, f'nothing publishes {name}', remedy)

    def _check_cmd_vel(self) -> Finding:
        name = self.resolve_topic_name('cmd_vel')
        subscribed = subscribed_types(self)
        kinds = ' and '.join(subscribed)
        if not subscribed:
            return Finding(
                'cmd_vel',
                f'nothing subscribes to {name}',
                'start the base, or remap cmd_vel to its topic',
            )
        if len(subscribed) > 1 or kinds not in (kind.__name__ for kind in TYPES.values()):
            return Finding(
                'cmd_vel',
                f'its subscribers take {kinds}',
                'set cmd_vel_type to that of the base: twist or stamped',
            )
        for info in self.get_publishers_info_by_topic(name):
            if not info.topic_type.endswith(f'/{kinds}'):
                return Finding(
                    'cmd_vel',
                    f'{info.node_name} sends {info.topic_type}, but the base takes {kinds}',
                    'set cmd_vel_type to auto, or change that node',
                )
        for info in subscribed[kinds]:
            if info.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL:
                return Finding(
                    'cmd_vel',
                    f'the QoS of {info.node_name} asks for latched commands, so it gets none',
                    'make its subscription volatile',
                )
        return Finding('cmd_vel', f'the base takes {kinds}')

    def _check_clocks(self) -> Finding:
        lidar, base = (statistics.median(delays) for delays in self._delays.values())
        remedy = 'synchronize the clocks, with chrony for example'
        if skew := describe_skew(base - lidar):
            return Finding('clocks', skew, remedy)
        if abs(base) > STAMP_LIMIT and not self.count_publishers('/clock'):
            return Finding(
                'clocks',
                f"the base's clock is skewed by {-base:+.1f} s against this computer's",
                remedy,
            )
        return Finding('clocks', f'the lidar and the base agree to {abs(lidar - base):.2f} s')

    def _check_view(self, scan: Scan) -> Finding:
        radius = Model.pick(self.values).robot_radius
        if Surroundings(scan, CloseReturns().update(scan), radius, 0).blind_ahead:
            return Finding(
                'view',
                'the lidar has no valid returns ahead, so the robot would not drive',
                "check the lidar's transform, and what covers it",
            )
        return Finding('view', 'the lidar sees ahead')

    def _check_fit(self, pose_filter: PoseFilter) -> Finding:
        text = f'at best {pose_filter.fit:.0%} of the scan fits the map'
        if self._lost and not any(self._lost):
            return Finding('map', text)
        remedy = "check that this is the site's map, its resolution, and the lidar's transform"
        return Finding('map', text, remedy)


def examine(
    site: OccupancyMap | None,
    values: Mapping[str, Any],
    namespace: str,
    own_tf: bool,
    seconds: float,
    progress: Callable[[float], None],
) -> list[Finding]:
    rules = {'__ns': f'/{namespace.strip("/")}'}
    if own_tf:
        rules |= {topic: topic.lstrip('/') for topic in GLOBAL_TOPICS}
    with Runtime([*remap_arguments(rules), *QUIET]) as runtime:
        node = runtime.add(DoctorNode(site, parameter_overrides=overrides(values)))
        began = time.monotonic()

        def count_down() -> None:
            share = (time.monotonic() - began) / seconds
            progress(share)
            node.finished = share >= 1 and (node.has_heard_all() or share >= 1 + GRACE / seconds)

        runtime.spin(count_down)
        return list(node.findings())
