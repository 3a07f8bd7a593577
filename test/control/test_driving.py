"""The closed loop at velocity level, on the simulator's clock."""

import math
from dataclasses import replace

import numpy as np
import pytest
from support.drives import close_to, finish, make_loop, send_off
from support.worlds import room, workshop

from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.velocity import STILL
from rusty_nav.parameters import Driving, Limits, Model
from rusty_nav.planning.goals import FAILED, REACHED
from rusty_nav.planning.replanner import Planner
from rusty_nav.world.cells import make_cells

START, GOAL = Pose(1.5, 2, 0), Pose(6, 2.2, 1.5)


def two_ways(north_gap=1.2, south_gap=1.2):
    """START and GOAL with a wall between them, which has a gap at y = 2 and one at y = 5."""
    south, north = (2 - south_gap / 2, 2 + south_gap / 2), (5 - north_gap / 2, 5 + north_gap / 2)
    return room(
        8,
        6,
        (0, 0, 1.2, 0.6),
        (7, 4, 8, 6),
        (3.5, 0, 4.3, south[0]),
        (3.5, south[1], 4.3, north[0]),
        (3.5, north[1], 4.3, 6),
    )


def assert_arrived(loop, goal):
    base = loop.world.base
    assert loop.controller.goal.state == REACHED, loop.controller.goal
    assert abs(base.pose.position - goal.position) < 0.15 and math.cos(
        base.pose.yaw - goal.yaw
    ) > math.cos(0.1)
    assert base.contacts == 0


@pytest.mark.parametrize(
    'limits',
    [
        Limits(),
        Limits(max_speed=1.2, max_turn_rate=2, max_acceleration=1.5),
        Limits(max_speed=0.2, max_turn_rate=0.5),
    ],
)
def test_it_drives_a_smooth_line_within_its_limits(limits):
    loop = send_off(workshop(), START, GOAL, limits=limits)
    commands = np.array([moment.command.velocity for moment, _ in finish(loop)])
    assert_arrived(loop, GOAL)
    assert loop.world.base.distance < 1.08 * abs(GOAL.position - START.position)
    assert (abs(commands) <= [limits.max_speed, limits.max_turn_rate]).all()
    steps = abs(np.diff(commands, axis=0))[commands[1:].any(axis=1)]
    assert (
        steps <= np.array([limits.max_acceleration, limits.max_turn_acceleration]) * 0.1 + 1e-9
    ).all()


def test_a_turned_map_is_honoured():
    site, origin = workshop(), Pose(-7, 3, 2.2)
    loop = send_off(
        replace(site, grid=replace(site.grid, origin=origin)), origin.then(START), origin.then(GOAL)
    )
    finish(loop)
    assert_arrived(loop, origin.then(GOAL))


@pytest.mark.parametrize(
    'start',
    [Pose(3, 0.252, -1.57), Pose(3, 0.252, 0), Pose(7.745, 0.255, -0.8), GOAL._replace(yaw=-2)],
    ids=['facing a wall', 'along a wall', 'in a corner', 'on its dock'],
)
def test_it_drives_clear_from_wherever_it_starts(start):
    loop = send_off(workshop(), start, GOAL)
    finish(loop)
    assert_arrived(loop, GOAL)


@pytest.mark.parametrize('gap', [0.4, 0.5, 0.6])
def test_a_tight_aisle_is_passed_or_refused_without_dithering(gap):
    loop = send_off(two_ways(0, gap), START, GOAL, driving=Driving(patience=15))
    finish(loop)
    assert not loop.controller.goal.active and loop.world.base.contacts == 0
    assert loop.world.base.distance < 5
    assert loop.controller.goal.state == REACHED or (gap < 0.5 and loop.controller.goal.reason)


def test_a_blocked_aisle_is_driven_around():
    loop = send_off(two_ways(), START, GOAL, [Pose(3.9, 2, math.pi / 2)])
    history = finish(loop)
    assert_arrived(loop, GOAL)
    assert max(pose.y for _, pose in history) > 4.5


def test_with_no_way_through_it_waits_says_why_and_goes_on_when_the_way_clears():
    loop = send_off(two_ways(0), START, GOAL, [Pose(3.9, 2, math.pi / 2)])
    assert finish(loop, 20)[-1][0].command == (
        STILL,
        'waiting',
        'there is no way through to the goal',
    )
    loop.world.base.scene.pallets.clear()
    finish(loop)
    assert_arrived(loop, GOAL)


def test_it_gives_up_after_the_stated_time():
    loop = send_off(
        two_ways(0), START, GOAL, [Pose(3.9, 2, math.pi / 2)], driving=Driving(patience=10)
    )
    assert 100 <= len(finish(loop)) < 160
    assert loop.controller.goal.state == FAILED and 'no way through' in loop.controller.goal.reason


def test_it_stays_out_of_a_keepout_zone_that_the_lidar_cannot_see():
    loop = send_off(workshop(), START, GOAL)
    goal, zone = loop.planner.goal, room(8, 6, (3, 0, 4, 2.8))
    loop.planner = Planner(make_cells(workshop(), Model(), keepout=zone), Model())
    loop.planner.set_goal(goal)
    assert all(pose.y > 2.95 for _, pose in finish(loop) if 3 < pose.x < 4)
    assert_arrived(loop, GOAL)


def test_in_doubt_it_moves_cautiously_until_the_scans_decide():
    site, goal = room(16, 3, (0, 0, 1, 1.5)), Pose(2.5, 2, 0)
    loop = send_off(site, Pose(7, 1.5, 0), goal, lidar_range=4)
    history = finish(loop, 200)
    doubtful = [
        moment.command.velocity.speed
        for moment, _ in history
        if moment.command.activity == 'exploring'
    ]
    assert len(doubtful) > 30 and max(doubtful) <= 0.2
    assert_arrived(loop, goal)


def test_it_never_claims_arrival_in_a_room_that_is_the_same_turned_round():
    loop = send_off(room(5, 3), Pose(1, 1, 0), Pose(1.5, 1, 0), driving=Driving(patience=6))
    finish(loop)
    assert loop.controller.goal.state == FAILED and loop.world.base.contacts == 0


def test_carried_off_it_stops_finds_itself_and_goes_on():
    loop = send_off(workshop(), START, GOAL)
    finish(loop, 3)
    loop.world.base.place(Pose(5, 5, 2))
    history = finish(loop)
    assert history[1][0].command.velocity == STILL and 'lost' in history[1][0].command.reason
    assert close_to(history[8][0].belief.pose, history[8][1])
    assert_arrived(loop, GOAL)


def test_it_reaches_random_goals_among_pallets_and_walkers_untouched():
    scores = list(make_loop(workshop(), pallets=2, walkers=2).run(4))
    assert all(score.docked and score.bumps == 0 for score in scores)


def test_it_reaches_random_goals_on_a_floor_that_slips():
    assert all(score.docked for score in make_loop(workshop(), floor_slip=0.2).run(4))


def test_a_lidar_that_returns_nothing_stops_it_among_walls_but_not_in_a_wide_hall():
    loop = send_off(workshop(), START, GOAL)
    finish(loop, 3)
    loop.world.base.scene.ranges = lambda pose, angles, reach: np.full(len(angles), np.inf)
    assert {moment.command.velocity for moment, _ in finish(loop, 3)[1:]} == {STILL}
    goal = Pose(12.5, 5, 0)
    crossing = send_off(
        room(14, 10, (0, 3, 1, 4.6), (13, 5.6, 14, 7)), Pose(1.5, 5, 0), goal, lidar_range=4.5
    )
    assert any(not len(moment.scan.points) for moment, _ in finish(crossing))
    assert_arrived(crossing, goal)


def test_being_carried_back_or_a_stream_of_new_plans_is_no_reason_to_give_up():
    loop = send_off(
        workshop(), Pose(5, 2, 0), GOAL, driving=Driving(patience=5), limits=Limits(max_speed=0.15)
    )
    finish(loop, 2)
    loop.world.base.place(START)
    while loop.controller.goal.active:
        loop.controller.set_plan(finish(loop, 1)[-1][0].plan, loop.controller.goal.id)
    assert_arrived(loop, GOAL)
