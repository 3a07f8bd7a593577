"""There is one active goal. It survives the restart of one node, and an ended one stays ended."""

import pytest
from support.drives import Drive
from support.worlds import room, workshop

from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.velocity import STILL

START, GOAL, BEHIND = Pose(1.5, 2, 0), Pose(6, 2.2, 0), Pose(1, 3, 3)
NODES = ('planner', 'localizer', 'controller')


def restart(drive, *nodes):
    for node in nodes:
        getattr(drive, f'restart_{node}')()


def stands(drive, seconds=3):
    return all(moment.command == STILL for moment in drive.wait(seconds))


def test_without_a_goal_it_commands_nothing():
    drive = Drive(workshop(), START)
    assert not drive.wait(2) and drive.status.reason == 'no goal'


@pytest.mark.parametrize('node', NODES)
def test_the_goal_survives_the_restart_of_one_node(node):
    drive = Drive(workshop(), START, GOAL).cruise()
    goal_id = drive.status.goal.id
    restart(drive, node)
    drive.wait(1)
    drive.assert_arrives(GOAL)
    assert drive.status.goal.id == goal_id


def test_the_goal_does_not_survive_the_whole_stack():
    drive = Drive(workshop(), START, GOAL).cruise()
    drive.silence('goal', 'status')
    drive.tick()
    restart(drive, *NODES)
    drive.faults.clear()
    assert stands(drive) and drive.status.goal is None


@pytest.mark.parametrize('node', NODES)
def test_a_cancelled_goal_is_not_resumed_after_a_restart(node):
    drive = Drive(workshop(), START, GOAL).cruise()
    drive.cancel()
    drive.wait(0.5)
    restart(drive, node)
    assert stands(drive) and drive.state == 'cancelled'


def test_a_reached_goal_is_not_resumed_when_the_robot_is_pushed_and_the_controller_restarts():
    drive = Drive(workshop(), Pose(5.3, 2.2, 0), GOAL)
    drive.assert_arrives(GOAL)
    drive.wait(0.5)
    drive.base.place(START)
    restart(drive, 'controller')
    assert stands(drive) and drive.state == 'reached'


def test_a_cancel_holds_though_the_planner_misses_it():
    drive = Drive(workshop(), START, GOAL).cruise()
    drive.silence('status')
    drive.controller.cancel(drive.base.time)
    assert stands(drive) and drive.planner.goal.active


@pytest.mark.parametrize('stamp', [0, 7], ids=['unstamped', 'stamped'])
def test_a_request_that_keeps_repeating_does_not_undo_a_cancel(stamp):
    drive = Drive(workshop(), START)
    for second in range(8):
        drive.request_goal(GOAL, stamp)
        if second == 2:
            assert drive.base.velocity.speed > 0
            drive.cancel()
        assert stands(drive, 1) == (second >= 2)
    drive.wait(2)
    drive.request_goal(GOAL, 2 * stamp)
    assert not stands(drive), 'asked for afresh, it is a new goal'


def test_it_never_drives_by_the_plan_of_another_goal():
    drive = Drive(workshop(), START, GOAL).cruise()
    drive.silence('policy')
    drive.request_goal(BEHIND)
    drive.wait(1, lambda: drive.status.goal.pose == BEHIND)
    assert drive.command == STILL and stands(drive)
    assert drive.status.reason == 'the plan has not come yet'


def test_a_robot_that_was_off_for_a_minute_does_not_set_off_by_itself():
    drive = Drive(workshop(), START, GOAL).cruise()
    drive.silence('status', 'goal', 'scan')
    drive.wait(61)
    restart(drive, 'localizer', 'controller')
    drive.faults.clear()
    assert stands(drive) and drive.state == 'failed'


def test_a_new_map_ends_the_goal():
    drive = Drive(workshop(), START, GOAL).cruise()
    drive.planner.set_map(room(8, 6))
    drive.wait(0.3)
    assert stands(drive) and drive.status.reason == 'goal failed: the map changed'


@pytest.mark.parametrize('frame', ['odom', 'base_link'])
def test_a_goal_in_another_frame_is_placed_once_however_often_it_is_repeated(frame):
    drive = Drive(workshop(), START._replace(yaw=0.3))
    drive.wait(2)
    for _ in range(3):
        drive.request_goal(Pose(1.5, 0, 0), frame=frame)
        drive.wait(1)
    drive.assert_arrives(START._replace(yaw=0.3).then(Pose(1.5, 0, 0)))


@pytest.mark.parametrize('frame', ['floor2/map', ''])
def test_a_goal_in_an_unknown_frame_is_refused_and_ends_the_drive(frame):
    drive = Drive(workshop(), START, GOAL).cruise()
    drive.request_goal(BEHIND, frame=frame)
    drive.wait(0.2)
    assert stands(drive) and drive.state == 'refused' and repr(frame) in drive.status.reason


def test_a_goal_in_odom_is_refused_while_the_pose_is_in_doubt():
    drive = Drive(room(5, 3), Pose(1, 1, 0))
    drive.wait(2)
    drive.request_goal(Pose(1, 0, 0), frame='odom')
    assert stands(drive) and 'needs a certain pose' in drive.status.reason
