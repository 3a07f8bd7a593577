"""The simulated robot's lidars. They sweep as it moves, and their messages take time."""

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from rusty_nav.arrays import Points
from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.transforms import mount_matrix, planar
from rusty_nav.parameters import LidarMount, Model, Scenery, Stack
from rusty_nav.sensing.readings import RawScan, Transform
from rusty_nav.sensing.robot_frames import stated_mount
from rusty_nav.simulation.drive_base import TICK
from rusty_nav.simulation.scene import Scene, to_disc

RANGE_NOISE, RANGE_MIN = 0.01, 0.05
POST_RADIUS, POST_INSET = 0.008, 0.8  # m, and the share of the robot's radius that posts stand at
BLANKS = {'inf': np.inf, 'zero': 0.0, 'nan': np.nan}
LIDAR_FRAMES = 'laser', 'laser_rear'


class Lidars:
    def __init__(self, values: Mapping[str, Any], scene: Scene, rng: np.random.Generator) -> None:
        self._scenery = scenery = Scenery.pick(values)
        self._base_frame = Stack.pick(values).base_frame
        self._scene = scene
        self._rng = rng
        first = stated_mount(LidarMount.pick(values))
        mounts = first, mount_matrix(Pose(0, 0, math.pi)) @ first
        self._mounts = dict(zip(LIDAR_FRAMES[: scenery.lidars], mounts, strict=False))
        self.ticks_per_scan = max(1, round(1 / scenery.lidar_rate / TICK))
        self._step = math.radians(scenery.lidar_fov) / scenery.lidar_beams
        self._angles = self._step * (np.arange(scenery.lidar_beams) - scenery.lidar_beams / 2)
        period = self.ticks_per_scan * TICK
        self._time_increment = period * self._step / math.tau if scenery.lidar_sweeps else 0.0
        spots = np.exp(1j * math.tau * (np.arange(scenery.posts) + 0.5) / max(scenery.posts, 1))
        self._posts = POST_INSET * Model.pick(values).robot_radius * spots
        self._track = deque[tuple[float, Pose]](maxlen=self.ticks_per_scan + 1)
        self._on_the_way = deque[tuple[float, RawScan]]()
        self._ticks = 0

    def transforms(self) -> list[Transform]:
        links = []
        for frame, mount in self._mounts.items():
            link = Transform.in_plane(0, self._base_frame, frame, planar(mount))
            _, _, sine, cosine = link.rotation
            upside_down = replace(link, rotation=(cosine, sine, 0, 0))
            links.append(link if mount[2, 2] > 0 else upside_down)
        return links

    def forget_track(self) -> None:
        self._track.clear()
        self._on_the_way.clear()

    def tick(self, pose: Pose, time: float, stamp: float) -> list[RawScan]:
        """The scans that arrive now. `stamp` is `time` on the clock that stamps them."""
        self._track.append((time, pose))
        self._ticks += 1
        if self._ticks % self.ticks_per_scan == 0:
            due = time + self._scenery.lidar_delay
            self._on_the_way.extend((due, self._sweep(frame, stamp)) for frame in self._mounts)
        arriving = []
        while self._on_the_way and self._on_the_way[0][0] <= time + 1e-6:
            arriving.append(self._on_the_way.popleft()[1])
        return arriving

    def _sweep(self, frame: str, stamp: float) -> RawScan:
        """The sweep that ends at this stamp. Its own stamp is its first beam's."""
        reach, pace = self._scenery.lidar_range, self._time_increment
        ages = pace * np.arange(len(self._angles))[::-1]
        times, poses = zip(*self._track, strict=True)
        x, y, yaws = np.array(poses).T
        headings: Points = np.interp(times[-1] - ages, times, np.exp(1j * yaws))
        places: Points = np.interp(times[-1] - ages, times, x + 1j * y)
        ahead, left, _, origin = self._mounts[frame][0] + 1j * self._mounts[frame][1]
        directions = ahead * np.cos(self._angles) + left * np.sin(self._angles)
        ranges = self._scene.ranges(
            places + headings * origin, np.angle(headings * directions), reach
        )
        for post in self._posts:
            ranges = np.minimum(ranges, to_disc(post - origin, directions, POST_RADIUS))
        ranges += self._rng.normal(0, RANGE_NOISE, len(ranges))
        blank, too_close = BLANKS[self._scenery.lidar_blank], ranges < RANGE_MIN
        ranges[ranges >= reach] = blank
        ranges[too_close] = -np.inf if blank == np.inf else blank
        first = float(self._angles[0])
        return RawScan(
            stamp - float(ages[0]), frame, first, self._step, ranges, RANGE_MIN, reach, pace
        )
