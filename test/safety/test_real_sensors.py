"""The robots that people own drive as they are, and stop when a sensor fails."""

import math

import numpy as np
import pytest
from support.camera import CAMERA, cloud
from support.drives import ANGLES, Drive
from support.worlds import room, workshop

from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.velocity import STILL, Velocity

START, GOAL = Pose(1.5, 2, 0), Pose(7, 2, 0)
BACK_TO_BACK = {'lidars': 2, 'lidar_x': 0.15, 'lidar_fov': 190}
LOW_BOX = (3.5, 1.7, 0), (3.9, 2.3, 0.12)


@pytest.mark.parametrize(
    'robot',
    [
        {'lidar_blank': 'zero', 'lidar_range': 3.5, 'lidar_rate': 5},
        {'lidar_blank': 'nan', 'lidar_range': 3.5},
        {'posts': 4},
        BACK_TO_BACK,
        {'lidar_x': 0.19, 'lidar_fov': 180, 'lidar_upside_down': True},
        {'lidars': 2, 'lidar_x': 0.13, 'lidar_y': 0.13, 'lidar_yaw': 0.785, 'lidar_fov': 270},
    ],
    ids=['zeros', 'nan', 'posts', 'back to back', 'on the nose', 'on two corners'],
)
def test_it_drives_round_a_pallet(robot):
    drive = Drive(workshop(), START, GOAL, [Pose(4, 2.2, 0)], **robot)
    drive.assert_arrives(GOAL)
    assert drive.base.time < 35


def test_a_slow_and_late_lidar_causes_no_stop():
    drive = Drive(workshop(), START, GOAL, lidar_rate=5).cruise()
    assert min(moment.command.speed for moment in drive.wait(8)) > 0.3


def test_a_slow_lidar_is_allowed_for_in_braking():
    site, goal = room(30, 4), Pose(28, 2, 0)
    drive = Drive(site, START, goal, policy='oracle', max_speed=2, lidar_range=1, lidar_rate=2.5)
    speed = max(moment.command.speed for moment in drive.wait(8))
    assert speed > 0.3 and 1.0 * speed + speed**2 / (2 * 0.8) < 1 - 0.2


@pytest.mark.parametrize('dead', ['laser', 'laser_rear'])
def test_if_one_lidar_dies_it_moves_only_where_the_other_sees(dead):
    drive = Drive(workshop(), START, GOAL, **BACK_TO_BACK).cruise()
    drive.faults['scan'] = lambda scan: [scan] * (scan.frame != dead)
    drive.wait(0.5)
    assert {moment.command.speed > 0 for moment in drive.wait(2)} == {dead == 'laser_rear'}
    assert f'no fresh scans from {dead!r}' in drive.status.reason


def test_what_is_unseen_follows_from_where_the_lidar_sits():
    """A lidar that looks left covers the way ahead only if it sits on the right-hand side."""
    speeds = []
    for y in (-0.19, 0.19):
        lidar = {'lidar_y': y, 'lidar_yaw': math.pi / 2, 'lidar_fov': 182}
        drive = Drive(workshop(), START, GOAL, policy='oracle', **lidar)
        speeds.append(max(moment.command.speed for moment in drive.wait(2)))
    assert speeds[0] > 0 and speeds[1] == 0


def test_a_frozen_lidar_stops_it_within_a_second():
    drive, kept = Drive(workshop(), START, GOAL).cruise(), []
    drive.spoil_ranges(lambda ranges: (kept.append(ranges) or kept)[0])
    drive.wait(0.7)
    assert {moment.command for moment in drive.wait(3)} == {
        STILL
    } and 'frozen' in drive.status.reason
    drive.faults.clear()
    drive.cruise()


@pytest.mark.parametrize('blank', [0.0, np.nan])
def test_a_scan_of_nothing_but_blanks_stops_it(blank):
    drive = Drive(workshop(), START, GOAL, lidar_blank='zero', lidar_range=3.5).cruise()
    drive.spoil_ranges(lambda ranges: np.full(len(ranges), blank))
    assert {moment.command for moment in drive.wait(2)} == {
        STILL
    } and 'covered' in drive.status.reason


@pytest.mark.parametrize('blank', [0, np.inf])
def test_a_scan_that_is_blank_where_the_map_has_walls_stops_it(blank):
    drive = Drive(workshop(), START, GOAL).cruise()
    drive.spoil_ranges(lambda ranges: np.where(abs(ANGLES) < 1.1, ranges, blank))
    drive.wait(0.5)
    assert {moment.command for moment in drive.wait(3)} == {STILL}


def test_turning_fast_under_a_slow_lidar_at_most_doubles_the_error():
    def error(velocity):
        drive, truth, errors = Drive(workshop(), Pose(2, 2.5, 0), lidar_rate=5), [], []
        drive.wait(3)
        drive.faults['belief'] = lambda belief: errors.append(belief) or [belief]
        for _ in range(200):
            drive.base.command(velocity)
            drive.tick()
            truth.append((drive.base.time, drive.base.pose.position))
        times, places = map(np.array, zip(*truth, strict=True))
        return np.mean(
            [abs(b.pose.position - np.interp(b.stamp, times.real, places)) for b in errors[5:]]
        )

    assert error(Velocity(0.4, 1.5)) < 2 * error(Velocity(0.4, 0))


def with_camera(drive, boxes):
    nodes = drive.controller.sensors, drive.planner.sensors
    for sensors in nodes:
        sensors.add_transforms([CAMERA], 0, static=True)

    def also_look(scan):
        now = drive.base.time
        for sensors in nodes:
            sensors.add_cloud(cloud(now, drive.base.pose, boxes), now)
        return [scan]

    drive.faults['scan'] = also_look
    return drive


def test_it_drives_round_a_low_box_that_only_the_camera_sees():
    drive = with_camera(Drive(workshop(), START, GOAL, cloud_topics=['points']), [LOW_BOX])
    drive.assert_arrives(GOAL)
    places = np.array([moment.pose[:2] for moment in drive.history])
    nearest = places.clip(LOW_BOX[0][:2], LOW_BOX[1][:2])
    assert np.hypot(*(places - nearest).T).min() > 0.2


def test_a_silent_camera_stops_it():
    drive = with_camera(Drive(workshop(), START, GOAL, cloud_topics=['points']), []).cruise()
    drive.faults.clear()
    drive.wait(0.5)
    assert drive.command == STILL and drive.status.reason == 'no fresh clouds on points'


@pytest.mark.parametrize('node', ['planner', 'localization'])
def test_it_stands_while_another_node_has_another_size_of_robot(node):
    drive = Drive(workshop(), START, GOAL).cruise()
    drive.controller.hear_size(node, {'robot_radius': 0.3, 'robot_height': 1.0})
    assert {moment.command for moment in drive.wait(1)} == {STILL}
    assert f'robot_radius is 0.3 in {node}' in drive.status.reason
    drive.controller.hear_size(node, {'robot_radius': 0.2, 'robot_height': 1.0})
    drive.cruise()
