"""The controller by itself, told that it is on open floor whatever the lidar says."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.drives import ANGLES
from support.worlds import room

from rusty_nav.control.controller import Controller
from rusty_nav.control.governor import Governor
from rusty_nav.control.surroundings import Surroundings
from rusty_nav.geometry.poses import Pose, arc
from rusty_nav.geometry.velocity import STILL, Velocity
from rusty_nav.parameters import Driving, Limits, Model
from rusty_nav.planning.goals import Goal
from rusty_nav.planning.solver import solve
from rusty_nav.sensing.scans import Scan
from rusty_nav.world.belief import Belief
from rusty_nav.world.cells import make_cells

GOAL = Goal(Pose(5, 2.05, 0))
PLAN = solve(make_cells(room(6, 4), Model()), Model(), GOAL.pose.position)
OPEN = np.full(360, 3.0)
AHEAD = abs(ANGLES) < 0.3


class Bench:
    def __init__(self, goal=GOAL):
        self.controller, self.now, self.goal = Controller(Model(), Limits(), Driving()), 0.0, goal
        self.controller.set_plan(PLAN, GOAL.id)
        self.belief = Belief(0, np.array([1 + 2.05j]), np.zeros(1), np.ones(1), np.full(1, 0.03))
        self.offset, self.skew = 1000.0, 0.0

    def step(self, ranges=OPEN, without=None, angles=ANGLES):
        controller, self.now = self.controller, self.now + 0.1
        stamp = self.now + self.offset
        if without != 'planner':
            controller.hear_planner(self.goal, self.now)
        if without != 'odometry' and controller.odometry.add(stamp, Pose()):
            controller.hear_odometry(self.now)
        if without != 'belief':
            controller.set_belief(replace(self.belief, stamp=stamp), self.now)
        if without != 'scans':
            controller.add_scan(
                Scan(stamp + self.skew, 0j, np.exp(1j * angles), ranges, 0.1, 10), self.now
            )
        return controller.command(self.now)

    def cruise(self):
        speeds = [self.step().velocity.speed for _ in range(15)]
        assert speeds[-1] == pytest.approx(0.4)
        return self


@pytest.mark.parametrize('missing', ['scans', 'odometry', 'belief'])
def test_a_stale_input_stops_it_within_half_a_second_and_it_resumes(missing):
    bench = Bench().cruise()
    command = [bench.step(without=missing) for _ in range(4)][-1]
    assert command.velocity == STILL and missing in command.reason
    bench.cruise()


def test_a_silent_planner_stops_it():
    bench = Bench().cruise()
    assert [bench.step(without='planner') for _ in range(16)][-1] == (
        STILL,
        'waiting',
        'the planner is silent',
    )


def test_skewed_clocks_are_measured_and_a_clock_that_jumps_back_is_survived():
    bench = Bench().cruise()
    bench.skew = 3.2
    assert bench.step()[::2] == (
        STILL,
        "the lidar's clock is 3.2 s ahead of the base's; synchronize them, with chrony for example",
    )
    bench.skew, bench.offset = 0, 20
    bench.cruise()


def test_it_stands_without_a_goal_and_a_cancelled_goal_stays_cancelled():
    assert Bench(goal=None).step() == (STILL, 'idle', 'no goal')
    bench = Bench().cruise()
    bench.controller.cancel()
    assert {bench.step() for _ in range(10)} == {(STILL, 'idle', 'goal cancelled')}


@pytest.mark.parametrize(
    'reading', [0.3, -np.inf, np.nan], ids=['an obstacle', 'too close', 'unseen']
)
def test_the_live_scan_overrules_the_belief(reading):
    assert Bench().cruise().step(np.where(AHEAD, reading, OPEN)).velocity == STILL


def test_one_beam_that_stays_too_close_is_an_obstacle():
    bench = Bench().cruise()
    speeds = [
        bench.step(np.where(np.arange(360) == 180, -np.inf, OPEN)).velocity.speed for _ in range(5)
    ]
    assert speeds[0] > 0 and speeds[-1] == 0


def test_scattered_bad_beams_are_no_obstacle():
    bench, rng = Bench().cruise(), np.random.default_rng(0)
    for _ in range(50):
        spoiled = np.where(
            rng.random(360) < 0.15, rng.choice([np.nan, np.nan, np.inf, -np.inf], 360), OPEN
        )
        assert bench.step(spoiled).velocity.speed == pytest.approx(0.4)


def test_it_drives_only_where_the_lidar_looks():
    forward, backward = Bench(), Bench()
    for _ in range(10):
        looking, blind = forward.step(angles=ANGLES / 2), backward.step(angles=ANGLES / 2 + np.pi)
    assert looking.velocity.speed > 0.3
    assert blind == (STILL, 'waiting', 'the lidar cannot see ahead')


@pytest.mark.parametrize(
    ('probability', 'deviation', 'state'),
    [(1, 0.03, 'reached'), (0.9, 0.03, 'active'), (1, 0.1, 'active')],
)
def test_arrival_needs_the_beliefs_support(probability, deviation, state):
    bench = Bench()
    bench.belief = Belief(
        0,
        np.array([GOAL.pose.position]),
        np.zeros(1),
        np.array([probability]),
        np.array([deviation]),
    )
    for _ in range(5):
        bench.step()
    assert bench.controller.goal.state == state


@given(st.integers(0, 2**32 - 1), st.floats(0, 0.4), st.floats(-1, 1))
def test_it_can_always_brake_from_what_it_commands(seed, speed, turn_rate):
    rng, limits = np.random.default_rng(seed), Limits()
    scan = Scan(
        0,
        0j,
        np.exp(1j * ANGLES),
        np.where(rng.random(360) < 0.02, rng.uniform(0.22, 0.7, 360), 5),
        0.1,
        10,
    )
    governor = Governor(limits)
    governor.velocity = Velocity(speed, turn_rate)
    command = governor.towards(
        Velocity(0.4, rng.uniform(-1, 1)), Surroundings(scan, np.zeros(360, bool), 0.2, 1.5), 0.1
    )
    pose, (speed, turn_rate) = Pose(), command
    for tick in range(100):  # the lidar falls silent, and after 0.45 s the base brakes
        pose = pose.then(arc(speed * 0.01, turn_rate * 0.01))
        if tick >= 45:
            speed = max(speed - limits.max_acceleration * 0.01, 0)
            turn_rate -= np.clip(
                turn_rate, -limits.max_turn_acceleration * 0.01, limits.max_turn_acceleration * 0.01
            )
        assert abs(scan.points - pose.position).min() > 0.2


def test_what_is_too_close_to_a_lidar_on_the_nose_is_ahead_of_the_robot():
    sideways = abs(ANGLES - 1.7) < 0.1
    scan = Scan(0, 0.3 + 0j, np.exp(1j * ANGLES), np.where(sideways, -np.inf, OPEN), 0.2, 10)
    governor = Governor(Limits())
    governor.velocity = Velocity(0.4, 0)
    assert governor.towards(governor.velocity, Surroundings(scan, sideways, 0.3, 1.5), 0.1) == STILL
