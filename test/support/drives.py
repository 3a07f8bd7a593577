"""Driving and localizing without ROS."""

import math
from dataclasses import replace

import numpy as np

from rusty_nav.geometry.poses import Pose, arc, wrap
from rusty_nav.localization.localizer import Localizer
from rusty_nav.localization.pose_filter import PoseFilter
from rusty_nav.localization.wall_map import WallMap
from rusty_nav.parameters import Driving, Episodes, Limits, Localizing, Model, Scenery, Wheels
from rusty_nav.planning.goals import Goal
from rusty_nav.sensing.odometry import Odometry
from rusty_nav.sensing.scans import Scan
from rusty_nav.simulation.closed_loop import ClosedLoop
from rusty_nav.simulation.scene import Scene
from rusty_nav.simulation.velocity_world import VelocityWorld

ANGLES = np.arange(360) * math.tau / 360 - math.pi


def make_loop(
    site, floor_slip=0.0, seed=0, model=Model(), limits=Limits(), driving=Driving(), **scenery
):
    episodes = Episodes(floor_slip=floor_slip, seed=seed)
    world = VelocityWorld(site, model, limits, Scenery(**scenery), episodes, Wheels())
    return ClosedLoop(world, driving, Localizing())


def send_off(site, start, goal, pallets=(), **options):
    loop = make_loop(site, **options)
    loop.world.base.scene.furnish(list(pallets), np.random.default_rng(0))
    loop.world.base.place(start)
    loop.planner.set_goal(Goal(goal))
    return loop


def finish(loop, seconds=120):
    """Step until the goal ends. Return each moment with the true pose."""
    history = []
    while len(history) < 10 * seconds:
        history.append((loop.step(), loop.world.base.pose))
        if not loop.controller.goal.active:
            break
    return history


def circuit(start, steps, distance=0.08, turn=0.08):
    poses = [start]
    for _ in range(steps):
        poses.append(poses[-1].then(arc(distance, turn)))
    return poses


def close_to(pose, truth, metres=0.06):
    return abs(pose.position - truth.position) < metres and abs(wrap(pose.yaw - truth.yaw)) < 0.05


class Tracker:
    """Feeds a localizer with scans of a world, which need not be the one on its map."""

    def __init__(self, site, world=None, reach=12.0):
        self.localizer = Localizer(PoseFilter(WallMap(site), Model(), Localizing()), Odometry())
        self.filter, self.scene, self.reach = self.localizer.filter, Scene(world or site), reach
        self.time, self.rng = 100.0, np.random.default_rng(0)

    def scan(self, pose):
        ranges = self.scene.ranges(pose, ANGLES, self.reach) + self.rng.normal(0, 0.01, len(ANGLES))
        return Scan(self.time, 0j, np.exp(1j * ANGLES), ranges, 0.05, self.reach)

    def see(self, truth, odometry=None, spoil=lambda ranges: ranges):
        self.time += 0.1
        self.localizer.odometry.add(self.time, odometry or Pose(3, -2, 1).then(truth))
        scan = self.scan(truth)
        self.localizer.add_scan(replace(scan, ranges=spoil(scan.ranges)))
        (fix,) = self.localizer.fixes()
        return fix.belief
