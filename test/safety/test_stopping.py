"""To stop is to command zero at once, and it stops whenever an input cannot be trusted."""

from dataclasses import replace

import numpy as np
import pytest
from support.drives import Drive
from support.worlds import workshop

from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.velocity import STILL
from rusty_nav.parameters import Limits
from rusty_nav.simulation.drive_base import TICK

START, GOAL = Pose(1.5, 2, 0), Pose(7, 2, 0)


@pytest.fixture
def drive():
    return Drive(workshop(), START, GOAL).cruise()


def assert_stops_within(drive, seconds, reason):
    drive.wait(seconds, lambda: drive.command == STILL)
    assert drive.command == STILL and reason in drive.status.reason
    assert {moment.command for moment in drive.wait(1)} == {STILL}


def test_a_cancel_waits_for_no_scan_or_timer(drive):
    assert drive.controller.cancel(drive.base.time).velocity == STILL


def test_a_cancel_is_answered_with_zero_and_then_cmd_vel_is_left_to_others(drive):
    drive.cancel()
    first, *rest = drive.wait(3)
    assert first.time == pytest.approx(drive.base.time - 3 + TICK)
    assert {first.command, *(moment.command for moment in rest)} == {STILL}
    assert 0.5 < rest[-1].time - first.time <= 1, 'zero is repeated in case it is lost'


@pytest.mark.parametrize('delay', [0, TICK])
@pytest.mark.parametrize(
    ('topic', 'seconds', 'reason'),
    [
        ('scan', 0.5, 'no fresh scans'),
        ('odom', 0.5, 'no fresh odometry'),
        ('belief', 0.5, 'no fresh belief'),
        ('goal', 1.7, 'the planner is silent'),
    ],
)
def test_a_silent_input_stops_it_in_time_and_it_resumes(drive, topic, seconds, reason, delay):
    drive.wait(delay)
    drive.silence(topic)
    assert_stops_within(drive, seconds, reason)
    drive.faults.clear()
    drive.cruise()


def test_it_stops_when_every_input_falls_silent_at_once(drive):
    drive.silence('scan', 'odom', 'belief', 'goal')
    assert_stops_within(drive, 0.5, 'no fresh')


@pytest.mark.parametrize(
    ('topic', 'reason'), [('scan', 'scans'), ('odom', 'odometry'), ('belief', 'belief')]
)
def test_an_input_that_repeats_one_message_counts_as_silent(drive, topic, reason):
    kept = []
    drive.faults[topic] = lambda message: (kept.append(message) or kept)[:1]
    drive.wait(0.1)
    assert_stops_within(drive, 0.5, f'no fresh {reason}')


def test_a_late_scan_is_not_taken_for_the_present_view(drive):
    older = []
    drive.faults['scan'] = lambda scan: older.append(scan) or [scan]
    drive.wait(0.1)
    blocked = replace(older[0], ranges=np.full(360, 0.25))
    drive.faults['scan'] = lambda scan: [scan, replace(blocked, stamp=scan.stamp - 0.05)]
    assert min(moment.command.speed for moment in drive.wait(1)) > 0.3


def test_scans_without_beams_count_as_silence(drive):
    drive.spoil_ranges(lambda ranges: ranges[:0])
    assert_stops_within(drive, 0.5, 'no fresh scans')


def test_a_belief_that_lags_far_behind_the_scans_stops_it(drive):
    drive.faults['belief'] = lambda belief: [replace(belief, stamp=belief.stamp - 0.8)]
    drive.wait(0.1)
    assert_stops_within(drive, 0.1, 'no fresh belief')


@pytest.mark.parametrize(('skew', 'reason'), [(3.25, 's ahead'), (-0.65, '0.7 s apart')])
def test_skewed_clocks_stop_it_and_are_measured(drive, skew, reason):
    drive.faults['scan'] = lambda scan: [replace(scan, stamp=scan.stamp + skew)]
    assert_stops_within(drive, 0.1, reason)


def test_a_clock_that_jumps_back_is_survived(drive):
    for topic in ('scan', 'odom'):
        drive.faults[topic] = lambda reading: [replace(reading, stamp=reading.stamp - 1000)]
    drive.assert_arrives(GOAL)


def test_after_a_stop_it_lets_the_base_come_to_rest_before_it_drives_again(drive):
    drive.spoil_ranges(lambda ranges: np.full(len(ranges), 0.25))
    drive.wait(0.1)
    drive.faults.clear()
    drive.wait(3, lambda: drive.command != STILL)
    assert drive.command != STILL and drive.base.velocity.speed < 0.05


def test_a_lowered_limit_holds_at_once_and_for_the_next_goal(drive):
    drive.controller.set_limits(Limits(max_speed=0.1))
    drive.wait(0.5)
    moments = drive.wait(1)
    drive.request_goal(Pose(6, 3, 0))
    assert max(moment.command.speed for moment in moments + drive.wait(4)) == pytest.approx(0.1)


def test_a_lowered_limit_outlives_each_node(drive):
    drive.controller.set_limits(Limits(max_speed=0.1))
    for restart in (drive.restart_controller, drive.restart_planner, drive.restart_controller):
        drive.wait(1)
        restart()
        assert max(moment.command.speed for moment in drive.wait(3)) == pytest.approx(0.1)
