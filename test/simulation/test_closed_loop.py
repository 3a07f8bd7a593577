"""The closed loop at velocity level, on the simulator's clock."""

import math
from dataclasses import replace

import numpy as np
import pytest
from support.drives import Drive
from support.worlds import room, two_ways, workshop

from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.velocity import STILL
from rusty_nav.parameters import Limits
from rusty_nav.simulation.closed_loop import ClosedLoop

START, GOAL = Pose(1.5, 2, 0), Pose(6, 2.2, 1.5)
IN_THE_GAP = [Pose(3.9, 2, math.pi / 2)]


@pytest.mark.parametrize(
    'limits',
    [
        Limits(),
        Limits(max_speed=1.2, max_turn_rate=2, max_acceleration=1.5),
        Limits(max_speed=0.2, max_turn_rate=0.5),
    ],
)
def test_it_drives_a_smooth_line_within_its_limits(limits):
    drive = Drive(workshop(), START, GOAL, **vars(limits))
    drive.assert_arrives(GOAL)
    commands = np.array([moment.command for moment in drive.history])
    assert drive.base.distance < 1.08 * abs(GOAL.position - START.position)
    assert (abs(commands) <= [limits.max_speed, limits.max_turn_rate]).all()
    steps = abs(np.diff(commands, axis=0))[commands[1:].any(axis=1)]
    most = np.array([limits.max_acceleration, limits.max_turn_acceleration]) * 0.1
    assert (steps <= most + 1e-9).all()


def test_it_has_a_robots_delays():
    drive, seen = Drive(workshop(), START), []
    drive.wait(1)
    drive.request_goal(GOAL)
    drive.wait(0.1)
    assert drive.policy is None, 'a solve takes time'
    drive.faults['cmd_vel'] = lambda command: (
        seen.append(
            drive.controller.sensors.lidars['scan', 'laser'].scan.stamp - drive.belief.stamp
        )
        or [command]
    )
    drive.cruise()
    assert seen[-1] == pytest.approx(0.1), 'a scan is answered before its belief has come'


def test_a_turned_map_is_honoured():
    site, origin = workshop(), Pose(-7, 3, 2.2)
    turned = replace(site, grid=replace(site.grid, origin=origin))
    Drive(turned, origin.then(START), origin.then(GOAL)).assert_arrives(origin.then(GOAL))


@pytest.mark.parametrize(
    'start',
    [Pose(3, 0.252, -1.57), Pose(3, 0.252, 0), Pose(7.745, 0.255, -0.8), GOAL._replace(yaw=-2)],
    ids=['facing a wall', 'along a wall', 'in a corner', 'on its dock'],
)
def test_it_drives_clear_from_wherever_it_starts(start):
    Drive(workshop(), start, GOAL).assert_arrives(GOAL)


@pytest.mark.parametrize('gap', [0.4, 0.5, 0.6])
def test_a_tight_aisle_is_passed_or_refused_without_dithering(gap):
    drive = Drive(two_ways(0, gap), START, GOAL, patience=15)
    drive.finish()
    assert drive.base.contacts == 0 and drive.base.distance < 5
    assert drive.state == 'reached' or (gap < 0.5 and drive.status.goal.reason)


def test_a_blocked_aisle_is_driven_around():
    drive = Drive(two_ways(), START, GOAL, IN_THE_GAP)
    drive.assert_arrives(GOAL)
    assert max(moment.pose.y for moment in drive.history) > 4.5


def test_with_no_way_through_it_waits_says_why_and_goes_on_when_the_way_clears():
    drive = Drive(two_ways(0), START, GOAL, IN_THE_GAP)
    drive.wait(20)
    assert (drive.command, drive.status.reason) == (STILL, 'there is no way through to the goal')
    drive.base.scene.pallets.clear()
    drive.assert_arrives(GOAL)


def test_it_gives_up_after_the_stated_time():
    drive = Drive(two_ways(0), START, GOAL, IN_THE_GAP, patience=10)
    drive.finish()
    assert 10 <= drive.base.time < 17
    assert drive.state == 'failed' and 'no way through' in drive.status.reason


def test_it_reaches_random_goals_among_pallets_and_walkers_untouched():
    values = {'episodes': 4, 'floor_slip': 0, 'pallets': 2, 'walkers': 2}
    scores = list(ClosedLoop(workshop(), values).run())
    assert [(score.docked, score.bumps) for score in scores] == [(True, 0)] * 4


@pytest.mark.parametrize('policy', ['qmdp', 'oracle'])
def test_it_reaches_random_goals_on_a_floor_that_slips(policy):
    scores = list(ClosedLoop(workshop(), {'episodes': 3, 'policy': policy}).run())
    assert [score.docked for score in scores] == [True] * 3


def test_it_crosses_a_hall_that_is_wider_than_its_lidar_reaches():
    goal, site = Pose(12.5, 5, 0), room(14, 10, (0, 3, 1, 4.6), (13, 5.6, 14, 7))
    drive, returns = Drive(site, Pose(1.5, 5, 0), goal, lidar_range=4.5), []
    drive.spoil_ranges(lambda ranges: returns.append(np.isfinite(ranges).sum()) or ranges)
    drive.assert_arrives(goal)
    assert min(returns) == 0


def test_being_carried_back_or_a_stream_of_new_plans_is_no_reason_to_give_up():
    drive = Drive(workshop(), Pose(5, 2, 0), GOAL, patience=5, max_speed=0.15)
    drive.wait(2)
    drive.base.place(START)
    while drive.state == 'active':
        drive.controller.set_plan(drive.policy.policy.plan, drive.policy.policy_for)
        drive.finish(1)
    drive.assert_arrives(GOAL)
