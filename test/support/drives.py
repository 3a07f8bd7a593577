"""Driving and localizing without ROS."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pytest

from rusty_nav.background import run_now
from rusty_nav.control.status import Status
from rusty_nav.geometry.poses import Pose, arc, wrap
from rusty_nav.geometry.velocity import Velocity
from rusty_nav.localization.localizer import Localizer
from rusty_nav.sensing.observation import Observation
from rusty_nav.sensing.readings import Transform
from rusty_nav.sensing.scans import Scan
from rusty_nav.simulation.closed_loop import ClosedLoop
from rusty_nav.simulation.outputs import full_circle
from rusty_nav.simulation.scene import Scene

ANGLES = np.arange(360) * math.tau / 360 - math.pi


def circuit(start, steps, distance=0.08, turn=0.08):
    poses = [start]
    for _ in range(steps):
        poses.append(poses[-1].then(arc(distance, turn)))
    return poses


def close_to(pose, truth, metres=0.06):
    return abs(pose.position - truth.position) < metres and abs(wrap(pose.yaw - truth.yaw)) < 0.05


class Moment(NamedTuple):
    """A command that was sent, and how things stood."""

    time: float
    command: Velocity
    status: Status
    pose: Pose


class Drive(ClosedLoop):
    """The closed loop on a firm floor. `faults` turns a topic's message into what arrives."""

    def __init__(self, site, start, goal=None, pallets=(), **values):
        super().__init__(site, {'floor_slip': 0, 'send_goals': False, **values})
        self.base.scene.furnish(list(pallets), np.random.default_rng(0))
        self.base.place(start)
        self.faults, self.history, self.link = {}, [], self._link
        if goal:
            self.request_goal(goal)

    def _link(self, topic, message):
        if topic == 'cmd_vel':
            self.history.append(Moment(self.base.time, message, self.status, self.base.pose))
        return self.faults[topic](message) if topic in self.faults else [message]

    @property
    def state(self):
        return self.status.goal and self.status.goal.state

    @property
    def command(self):
        return self.history[-1].command if self.history else None

    def silence(self, *topics):
        self.faults |= dict.fromkeys(topics, lambda message: [])

    def spoil_ranges(self, spoil):
        self.faults['scan'] = lambda scan: [replace(scan, ranges=spoil(scan.ranges))]

    def wait(self, seconds, until=lambda: False):
        """Run on, and return the moments of that time."""
        first, end = len(self.history), self.base.time + seconds - 1e-6
        while self.base.time < end and not until():
            self.tick()
        return self.history[first:]

    def cruise(self):
        self.wait(10, lambda: self.base.velocity.speed >= self.controller.limits.max_speed - 1e-9)
        assert self.base.velocity.speed == pytest.approx(self.controller.limits.max_speed)
        return self

    def finish(self, seconds=120):
        self.wait(1, lambda: self.state == 'active')
        return self.wait(seconds, lambda: self.state != 'active')

    def assert_arrives(self, goal):
        self.finish()
        assert self.state == 'reached', self.status
        assert abs(self.base.pose.position - goal.position) < 0.15
        assert abs(wrap(self.base.pose.yaw - goal.yaw)) < 0.1
        assert self.base.contacts == 0


class Tracker:
    """Feeds a localizer with scans of a world, which need not be the one on its map."""

    def __init__(self, site, world=None, reach=12.0, submit=run_now):
        self.localizer = Localizer({}, submit, has_transforms=False)
        self.localizer.set_map(site)
        self.filter, self.scene, self.reach = self.localizer.filter, Scene(world or site), reach
        self.time, self.rng = 100.0, np.random.default_rng(0)

    def raw_scan(self, pose):
        ranges = self.scene.ranges(pose.position, pose.yaw + ANGLES, self.reach) + self.rng.normal(
            0, 0.01, len(ANGLES)
        )
        return full_circle(self.time, -math.pi, ranges, 0.05, self.reach)

    def scan(self, pose):
        return Observation(self.time, [Scan.mounted(self.raw_scan(pose))])

    def see(self, truth, odometry=None, spoil=lambda ranges: ranges):
        self.time += 0.1
        wheels = odometry or Pose(3, -2, 1).then(truth)
        self.localizer.sensors.motion.add_odometry(
            Transform.in_plane(self.time, 'odom', '', wheels), 0
        )
        scan = self.raw_scan(truth)
        self.localizer.add_scan(replace(scan, ranges=spoil(scan.ranges)), 0)
        (self.estimate,) = self.localizer.update()
        return self.estimate.belief
