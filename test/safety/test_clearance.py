"""It can always stop in what it has seen to be free, and it keeps out of what is forbidden."""

import numpy as np
import pytest
from support.drives import ANGLES, Drive
from support.worlds import room, workshop

from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.velocity import STILL

START, GOAL = Pose(1.5, 2, 0), Pose(7, 2, 0)
AHEAD = abs(ANGLES) < 0.3


def on_the_true_pose(site=None, goal=GOAL, **values):
    """Localization is left out, so that only the scan itself can stop the robot."""
    return Drive(site or workshop(), START, goal, policy='oracle', **values)


@pytest.mark.parametrize(
    'reading', [0.3, -np.inf, np.nan], ids=['an obstacle', 'too close', 'unseen']
)
def test_what_appears_ahead_is_answered_with_zero_at_once(reading):
    drive = on_the_true_pose().cruise()
    drive.spoil_ranges(lambda ranges: np.where(AHEAD, reading, ranges))
    assert drive.wait(0.1)[0].command == STILL


def test_one_beam_that_stays_too_close_is_an_obstacle():
    drive = on_the_true_pose().cruise()
    drive.spoil_ranges(lambda ranges: np.where(np.arange(360) == 180, -np.inf, ranges))
    speeds = [moment.command.speed for moment in drive.wait(0.5)]
    assert speeds[0] > 0 and speeds[-1] == 0


def test_scattered_bad_beams_are_no_obstacle():
    drive, rng = on_the_true_pose().cruise(), np.random.default_rng(0)
    junk = [np.nan, np.nan, np.inf, -np.inf]
    drive.spoil_ranges(
        lambda ranges: np.where(rng.random(360) < 0.1, rng.choice(junk, 360), ranges)
    )
    assert min(moment.command.speed for moment in drive.wait(4)) > 0.3


@pytest.mark.parametrize('looks_ahead', [True, False])
def test_it_drives_only_where_the_lidar_looks(looks_ahead):
    drive = on_the_true_pose()
    in_view = (abs(ANGLES) < np.pi / 2) == looks_ahead
    drive.spoil_ranges(lambda ranges: np.where(in_view, ranges, np.nan))
    assert (max(moment.command.speed for moment in drive.wait(9)) > 0) == looks_ahead
    assert looks_ahead or drive.status.reason == 'the lidar cannot see ahead'


def test_it_goes_no_faster_than_it_can_brake_from_within_sight():
    drive = on_the_true_pose(room(30, 4), Pose(28, 2, 0), max_speed=2, lidar_range=1)
    speed = max(moment.command.speed for moment in drive.wait(6))
    assert speed > 0.4 and 0.4 * speed + speed**2 / (2 * 0.8) < 1 - 0.2


@pytest.mark.parametrize('silent_at', [1.5, 1.0, 0.6, 0.3])
def test_it_stops_short_of_a_wall_of_pallets_though_the_lidar_dies_on_the_way(silent_at):
    wall = [Pose(12.4, y, np.pi / 2) for y in (0.6, 1.8, 3.0)]
    drive = on_the_true_pose(room(30, 3.6), Pose(28, 2, 0), max_speed=1.5, max_acceleration=0.5)
    drive.wait(1)
    drive.silence('policy')  # so that it keeps heading for them
    drive.base.scene.pallets += wall
    drive.wait(30, lambda: drive.base.pose.x > 11.8 - silent_at)
    assert drive.base.velocity.speed > 0.1
    drive.silence('scan')
    drive.wait(5)
    assert drive.base.contacts == 0


def test_it_stays_out_of_a_keepout_zone_that_the_lidar_cannot_see():
    drive = Drive(workshop(), START, GOAL)
    drive.planner.set_keepout(room(8, 6, (3, 0, 4, 2.8)))
    drive.assert_arrives(GOAL)
    assert all(moment.pose.y > 2.95 for moment in drive.history if 3 < moment.pose.x < 4)
