"""What a lidar's beams mean, and when they were taken."""

import math

import numpy as np
import pytest
from support.drives import ANGLES
from support.worlds import workshop

from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.transforms import IDENTITY
from rusty_nav.sensing.lidar import Lidar
from rusty_nav.sensing.odometry import Odometry
from rusty_nav.sensing.readings import RawScan
from rusty_nav.simulation.scene import Scene

AHEAD = abs(ANGLES) < 0.5


class Bench:
    def __init__(self):
        self.lidar, self.odometry, self.time = Lidar('scan', 'laser', 0.2), Odometry(), 0.0
        self._rng = np.random.default_rng(0)

    def see(self, ranges, x=0.0, times=1):
        for _ in range(times):
            self.time += 0.1
            self.odometry.add(self.time, Pose(x, 0, 0))
            noisy = np.broadcast_to(ranges, 360) * self._rng.normal(1, 1e-4, 360)
            raw = RawScan(self.time, 'laser', -math.pi, math.tau / 360, noisy, 0.1, 10)
            scan = self.lidar.add(raw, IDENTITY, self.odometry, self.time)
        return scan.ranges


@pytest.mark.parametrize('blank', [0, np.nan])
def test_a_blank_is_free_space_once_its_bearing_has_had_a_return(blank):
    bench = Bench()
    assert np.isnan(bench.see(np.where(AHEAD, blank, 2))[AHEAD]).all()
    bench.see(np.where(AHEAD, 9.5, 2))
    assert np.isposinf(bench.see(np.where(AHEAD, blank, 2))[AHEAD]).all()


def test_a_wall_that_vanishes_is_a_covered_lidar_but_a_person_who_leaves_is_not():
    bench, person = Bench(), abs(ANGLES) < 0.1
    bench.see(np.where(AHEAD, 9.5, 2))
    bench.see(np.where(person, 2, np.where(AHEAD, 0, 2)))
    assert np.isposinf(bench.see(np.where(AHEAD, 0, 2))[AHEAD]).all()
    bench.see(2)
    assert np.isnan(bench.see(np.where(AHEAD, 0, 2), times=30)[AHEAD]).all()


def test_what_comes_closer_than_the_lidar_can_measure_is_not_free_space():
    bench = Bench()
    bench.see(2, times=5)
    bench.see(np.where(AHEAD, 0.12, 2))
    assert np.isnan(bench.see(np.where(AHEAD, 0, 2))[AHEAD]).all()


def test_on_a_lidar_that_writes_inf_a_blank_is_never_free():
    bench = Bench()
    bench.see(np.where(AHEAD, 9.5, np.inf), times=3)
    assert np.isnan(bench.see(np.where(AHEAD, 0, 2))[AHEAD]).all()


@pytest.mark.parametrize('reading', [0.15, -np.inf])
def test_posts_are_ignored_but_a_foot_inside_the_outline_is_not(reading):
    bench, posts = Bench(), np.arange(360) % 90 < 4
    with_posts, foot = np.where(posts, reading, 2), abs(ANGLES - 0.7) < 0.2
    assert (np.isnan(bench.see(with_posts, times=5)) == posts).all()
    assert bench.see(np.where(foot, 0.17, with_posts), times=100)[foot] == pytest.approx(
        0.17, rel=0.01
    )


def test_a_load_that_rides_along_becomes_part_of_the_body():
    bench, load = Bench(), abs(ANGLES) > 3
    bench.see(2, times=30)
    for step in range(30):
        ranges = bench.see(np.where(load, 0.15, 2), x=0.02 * step)
    assert np.isnan(ranges[load]).all()


@pytest.mark.parametrize(
    ('first', 'last'),
    [(0, 1), (-1, 0), (1, 0), (0, -1), (0, 0)],
    ids=['as specified', 'stamped at the end', 'backwards', 'both', 'no sweep after all'],
)
def test_each_beam_is_placed_by_its_own_time_however_the_driver_stamps_it(first, last):
    scene, bench, period = Scene(workshop()), Bench(), 0.2

    def yaw(time):
        return 1.5 * np.sin(2 * time) / 2

    for step in range(1, 241):
        now = step * 0.02
        bench.odometry.add(now, Pose(0, 0, yaw(now)))
        if step % 10 == 0:
            stamp = now - period * max(first, last)
            times = stamp + period * np.linspace(first, last, 360)
            ranges = scene.ranges(3 + 2j, yaw(times) + ANGLES, 12)
            raw = RawScan(stamp, 'laser', -math.pi, math.tau / 360, ranges, 0.1, 12, period / 359)
            scan = bench.lidar.add(raw, IDENTITY, bench.odometry, now)
    truth = ranges * np.exp(1j * (yaw(times) + ANGLES - yaw(stamp)))
    assert abs(scan.placed(bench.odometry, stamp).points - truth).max() < 0.02
