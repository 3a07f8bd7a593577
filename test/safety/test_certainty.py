"""Nothing rests on a guess: not the speed, an arrival, or a remembered obstacle."""

from dataclasses import replace

import numpy as np
import pytest
from support.drives import Drive
from support.worlds import room, workshop

from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.velocity import STILL

START, GOAL = Pose(1.5, 2, 0), Pose(6, 2.2, 1.5)


def in_doubt(belief):
    return [replace(belief, probabilities=0.9 * belief.probabilities)]


def test_in_doubt_it_keeps_to_half_speed():
    drive = Drive(workshop(), START, GOAL)
    drive.faults['belief'] = in_doubt
    assert max(moment.command.speed for moment in drive.wait(5)) == pytest.approx(0.2)


def test_in_a_bare_corridor_it_explores_cautiously_until_it_sees_an_end():
    site = room(16, 3, (0, 0, 1, 1.5))
    drive = Drive(site, Pose(7, 1.5, 0), Pose(2.5, 2, 0), lidar_range=4)
    drive.wait(200, lambda: abs(drive.base.pose.x - 8.5) > 3.5)
    assert abs(drive.base.pose.x - 8.5) > 3.5, 'only the ends can tell where it is'
    assert 'driving' not in {moment.status.activity for moment in drive.history}
    assert max(moment.command.speed for moment in drive.history) <= 0.2
    assert drive.base.contacts == 0


@pytest.mark.parametrize(
    'spoil',
    [in_doubt, lambda belief: [replace(belief, deviations=belief.deviations + 0.1)]],
    ids=['in doubt', 'imprecise'],
)
def test_arrival_needs_the_beliefs_support(spoil):
    drive = Drive(workshop(), GOAL, GOAL)
    drive.faults['belief'] = spoil
    drive.wait(5)
    assert drive.state == 'active'
    drive.faults.clear()
    drive.assert_arrives(GOAL)


def test_it_is_at_rest_before_it_says_reached():
    goal = Pose(3, 2, 0)
    drive = Drive(
        workshop(), START, goal, goal_tolerance=2, heading_tolerance=4, max_acceleration=0.2
    )
    drive.faults['belief'] = in_doubt
    drive.wait(10, lambda: drive.base.pose.x > 2.6)
    assert drive.base.velocity.speed > 0.1
    drive.faults.clear()  # now it is suddenly there, at speed
    drive.finish()
    assert drive.state == 'reached' and drive.base.velocity.speed < 0.02


def test_it_never_claims_arrival_in_a_room_that_is_the_same_turned_round():
    drive = Drive(room(5, 3), Pose(1, 1, 0), Pose(1.5, 1, 0), patience=6)
    drive.finish()
    assert drive.state == 'failed' and drive.base.contacts == 0


def test_carried_off_it_stops_finds_itself_and_goes_on():
    drive = Drive(workshop(), START, GOAL).cruise()
    drive.base.place(Pose(5, 5, 2))
    drive.wait(0.4, lambda: 'lost' in drive.status.reason)
    assert drive.command == STILL and 'lost' in drive.status.reason
    drive.assert_arrives(GOAL)


def test_a_lidar_that_returns_nothing_among_walls_stops_it():
    drive = Drive(workshop(), START, GOAL).cruise()
    drive.spoil_ranges(lambda ranges: np.full(len(ranges), np.inf))
    drive.wait(0.4)
    assert {moment.command for moment in drive.wait(3)} == {STILL}


@pytest.mark.parametrize('certain', [True, False])
def test_obstacles_are_remembered_only_from_a_certain_pose(certain):
    drive = Drive(workshop(), START, pallets=[Pose(4, 2, 0)])
    if not certain:
        drive.faults['belief'] = in_doubt
    drive.wait(3)
    drive.request_goal(GOAL)
    drive.wait(0.5)
    plan = drive.policy.policy.plan
    assert (plan.row_of(int(plan.grid.index_at(3.35 + 2j))) is None) == certain
