"""The one way in: frames, odometry and any number of scans and clouds, joined at one time.

`now` is any steady clock. Stamps are only compared with each other, so their clock may be off.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from rusty_nav.errors import InputError
from rusty_nav.parameters import Model, Sources
from rusty_nav.sensing.cadence import Fault
from rusty_nav.sensing.depth import DepthSensor
from rusty_nav.sensing.lidar import Lidar, Unused
from rusty_nav.sensing.motion import Motion
from rusty_nav.sensing.observation import NO_POINTS, Observation
from rusty_nav.sensing.readings import RawCloud, RawScan, Transform
from rusty_nav.sensing.robot_frames import RobotFrames
from rusty_nav.sensing.scans import Scan

MAX_LIDARS = 8


class Sensors:
    def __init__(self, values: Mapping[str, Any], has_transforms: bool = True) -> None:
        sources = Sources.pick(values)
        self._radius = Model.pick(values).robot_radius
        self.scan_topics = sources.scan_topics
        self.frames = RobotFrames(values, has_transforms)
        self.motion = Motion(values, self.frames)
        self.odometry = self.motion.odometry
        self.lidars: dict[tuple[str, str], Lidar] = {}  # by topic and frame
        self.depth_sensors = {
            topic: DepthSensor(topic, self._radius, sources.robot_height)
            for topic in sources.cloud_topics
        }

    def add_transforms(self, links: Iterable[Transform], now: float, static: bool = False) -> None:
        """One message's transforms. As in tf2, a bad one is left out, and spoils no other."""
        good = []
        for link in links:
            with suppress(InputError):
                self.frames.add(link, static)
                good.append(link)
        for link in [] if static else good:
            self.motion.add_transform(link, now)

    def add_scan(self, raw: RawScan, now: float) -> Scan | Unused:
        mount, key = self.frames.lidar_mount(raw.frame, raw.stamp), (raw.topic, raw.frame)
        if key not in self.lidars:
            if len(self.lidars) == MAX_LIDARS:
                raise InputError(f'the lidar {raw.frame!r} is past the limit of {MAX_LIDARS}')
            self.lidars[key] = Lidar(*key, self._radius)
        return self.lidars[key].add(raw, mount, self.odometry, now)

    def add_cloud(self, raw: RawCloud, now: float) -> None:
        mount = self.frames.on_base(raw.frame, raw.stamp).copy()
        mount[2, 3] -= self.frames.floor_height(raw.stamp)
        self.depth_sensors[raw.topic].add(raw, mount, self.odometry, now)

    def working_lidars(self, now: float) -> list[Lidar]:
        return [lidar for lidar in self.lidars.values() if not lidar.fault(now)]

    def lidar_faults(self, now: float) -> list[Fault]:
        heard = {topic for topic, _ in self.lidars}
        unheard = [Fault(f'no fresh scans on {t}', t) for t in self.scan_topics if t not in heard]
        return [*filter(None, (lidar.fault(now) for lidar in self.lidars.values())), *unheard]

    def fault(self, now: float) -> Fault | None:
        """Why the robot may not move. One lidar will do, but no other sees what a camera does."""
        lidar_faults = [] if self.working_lidars(now) else self.lidar_faults(now)
        if lidar_faults and lidar_faults[0].silent:
            return lidar_faults[0]
        if not self.motion.cadence.is_fresh(now):
            return Fault('no fresh odometry', 'odom')
        depth_faults = (sensor.fault(now) for sensor in self.depth_sensors.values())
        return next(filter(None, (*lidar_faults, *depth_faults)), None)

    def timeout(self, now: float) -> float:
        """The longest that a working sensor can be silent before that is noticed."""
        working: list[Lidar | DepthSensor] = [
            *self.working_lidars(now),
            *self.depth_sensors.values(),
        ]
        return max((sensor.cadence.timeout for sensor in working), default=0.0)

    def observation(self, stamp: float, now: float) -> Observation:
        """The newest of each working sensor, as the base would have seen it at the stamp."""
        scans = [lidar.scan for lidar in self.working_lidars(now) if lidar.scan]
        pose = self.odometry.at(stamp)
        clouds = [sensor.points(pose) for sensor in self.depth_sensors.values()]
        return Observation(
            stamp,
            [scan.placed(self.odometry, stamp) for scan in scans],
            [scan.view for scan in scans],
            np.concatenate([NO_POINTS, *clouds]),
        )
