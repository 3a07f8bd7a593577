"""Which frames and which odometry are the robot's, however its drivers publish them."""

import math
from dataclasses import replace

import pytest
from support.frames import link, ring, sensors_with

from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose
from rusty_nav.sensing.readings import JointAngles
from rusty_nav.sensing.sensors import Sensors

LASER = link('base_link', 'laser', x=0.2)


def play(sensors, links_at, frame='laser'):
    """A second of a robot that drives along x at 1 m/s, with these transforms on /tf."""
    for step in range(11):
        stamp = step / 10
        sensors.add_transforms([replace(each, stamp=stamp) for each in links_at(stamp)], stamp)
        scan = sensors.add_scan(ring(stamp, frame), stamp)
    assert sensors.fault(1) is None
    assert sensors.odometry.at(0.5).motion_to(sensors.odometry.pose) == pytest.approx(
        Pose(0.5, 0, 0)
    )
    return scan


@pytest.mark.parametrize('odom', ['odom', 'odom_combined'])
@pytest.mark.parametrize('base', ['base_link', 'base_footprint'])
def test_odometry_on_tf_alone(odom, base):
    sensors = sensors_with(link(base, 'laser'))
    play(sensors, lambda x: [link('map', odom, x=9 * x), link(odom, base, x=x)])
    assert (sensors.motion.frame, sensors.frames.base) == (odom, base)


def test_a_filters_transform_outranks_the_wheels_topic():
    sensors = sensors_with(LASER)

    def links(x):
        sensors.motion.add_odometry(link('odom', 'base_link', x=2 * x, stamp=x), x)
        return [link('odom_combined', 'base_link', x=x)]

    play(sensors, links)
    assert sensors.motion.frame == 'odom_combined'


def test_a_mount_that_is_repeated_on_tf_is_no_odometry():
    sensors = sensors_with(LASER)
    for stamp in (0, 0.1):
        sensors.add_transforms([link('base_footprint', 'base_link', stamp=stamp)], stamp)
        sensors.add_scan(ring(stamp), stamp)
    assert sensors.fault(0.1).reason == 'no fresh odometry'


def test_a_mount_on_tf_is_found_where_it_is_at_each_scan():
    scan = play(
        sensors_with(),
        lambda x: [link('odom', 'base_link', x=x), link('base_link', 'laser', y=x / 10)],
    )
    assert scan.origins[0] == pytest.approx(0.1j)


def test_on_a_shared_tf_only_our_own_robots_frames_count():
    sensors = sensors_with(link('r2/base_link', 'r2/laser'), link('r1/base_link', 'r1/laser'))
    sensors.motion.add_joints(JointAngles(0, ['left', 'right'], [0, 0]), 0)
    sensors.add_scan(ring(-1, 'r1/laser'), 0)
    assert sensors.motion.frame == 'r1/odom', 'even while joint_states is all that was heard'
    play(
        sensors,
        lambda x: [link('r2/odom', 'r2/base_link', y=x), link('r1/odom', 'r1/base_link', x=x)],
        'r1/laser',
    )
    assert sensors.motion.frame == 'r1/odom'
    with pytest.raises(InputError, match='no transform links'):
        sensors.add_scan(ring(1, 'r2/laser'), 1)


@pytest.mark.parametrize('base', ['base_link', 'base_footprint'])
def test_odom_may_have_two_children(base):
    sensors = sensors_with(LASER, base_frame=base)
    scan = play(
        sensors,
        lambda x: [link('odom', 'base_footprint', x=x), link('odom', 'base_link', x=x, z=0.05)],
    )
    assert scan.origins[0] == pytest.approx(0.2) and sensors.frames.base == base


@pytest.mark.parametrize(('in_tree', 'in_scan'), [('r1/', 'r1/'), ('r1/', ''), ('', 'r1/')])
def test_frames_are_found_with_or_without_a_prefix(in_tree, in_scan):
    sensors = sensors_with(link(f'{in_tree}base_link', f'{in_tree}laser', x=0.2))
    assert sensors.add_scan(ring(0, f'{in_scan}laser'), 0).origins[0] == 0.2


def test_a_bad_transform_spoils_no_other_in_its_message():
    sensors = sensors_with(link('base_link', 'arm', x=math.nan), LASER)
    assert sensors.add_scan(ring(0), 0).origins[0] == 0.2


def test_each_lidar_has_its_own_time_out():
    sensors = sensors_with(LASER, link('base_link', 'slow'), scan_topics=['scan', 'rear'])
    for step in range(21):
        sensors.add_scan(ring(step / 10), step / 10)
        if step % 4 == 0:
            sensors.add_scan(replace(ring(step / 10, 'slow'), topic='rear'), step / 10)
    working = [[lidar.frame for lidar in sensors.working_lidars(now)] for now in (2.3, 2.9, 3)]
    assert working == [['laser', 'slow'], ['slow'], []]


def test_sources_past_their_limits_are_refused_by_name():
    sensors = sensors_with(*(link('base_link', f'l{number}') for number in range(9)))
    with pytest.raises(InputError, match="'l8' is past the limit of 8"):
        for number in range(9):
            sensors.add_scan(ring(0, f'l{number}'), 0)
    with pytest.raises(InputError, match='scan_topics must be a list of 1 to 8'):
        Sensors({'scan_topics': list('abcdefghi')})
