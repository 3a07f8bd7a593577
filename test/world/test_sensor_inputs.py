"""Field cases 9 to 17, where they concern reading scans, odometry and frames."""

import math
from types import SimpleNamespace as Fields

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose
from rusty_nav.parameters import Wheels
from rusty_nav.sensing.frames import FrameTree
from rusty_nav.sensing.odometry import Odometry
from rusty_nav.sensing.scans import Scan
from rusty_nav.sensing.wheels import WheelOdometry


def scan(ranges, first=0.0, step=math.pi / 2, **fields):
    defaults = {'angle_max': first + step * (len(ranges) - 1), 'range_min': 0.0, 'range_max': 10.0}
    return Fields(ranges=ranges, angle_min=first, angle_increment=step, **{**defaults, **fields})


def link(parent, child, x=0.0, roll=0.0, yaw=0.0):
    rotation = Fields(
        **dict(zip('xyzw', Rotation.from_euler('xyz', [roll, 0, yaw]).as_quat(), strict=True))
    )
    return Fields(
        header=Fields(frame_id=parent),
        child_frame_id=child,
        transform=Fields(translation=Fields(x=x, y=0, z=0.3), rotation=rotation),
    )


def tree(*links):
    frames = FrameTree()
    for each in links:
        frames.add(each)
    return frames


@pytest.mark.parametrize(
    ('mount', 'message'),
    [
        ({}, scan([2, 1])),
        ({}, scan([1, 2], math.pi / 2, -math.pi / 2)),
        ({'roll': math.pi}, scan([1, 2], -math.pi / 2)),
        ({'yaw': math.pi}, scan([2, 1], math.pi)),
        ({'x': 1.0}, scan([1, math.sqrt(2)], 0, 0.75 * math.pi)),
    ],
    ids=['plain', 'clockwise', 'upside down', 'backwards', 'off-centre'],
)
def test_any_mount_sees_the_same_points(mount, message):
    frames = tree(link('base_link', 'mast'), link('mast', 'laser', **mount))
    points = Scan.from_message(message, 0, frames.lookup('base_link', 'laser')).points
    assert sorted(points, key=abs) == pytest.approx([1j, 2])


def test_bad_ranges_are_no_points_and_keep_their_meaning():
    read = Scan.from_message(scan([0, np.nan, np.inf, -np.inf, 10, -1, 3], step=0.1), 0)
    np.testing.assert_equal(read.ranges, [np.nan, np.nan, np.inf, -np.inf, np.inf, np.nan, 3])
    assert len(read.points) == 1 and len(Scan.from_message(scan([]), 0).points) == 0


@pytest.mark.parametrize(
    'message',
    [
        scan([1, 1], step=0),
        scan([1, 1], np.nan),
        scan([1] * 9, step=0.1, angle_max=3),
        scan([1], range_max=np.nan),
    ],
)
def test_a_scan_that_contradicts_itself_is_refused(message):
    with pytest.raises(InputError):
        Scan.from_message(message, 0)


@pytest.mark.parametrize(
    ('in_tree', 'in_scan'), [('r1/', 'r1/'), ('r1/', ''), ('', 'r1/'), ('/', '')]
)
def test_frames_are_found_with_or_without_a_prefix(in_tree, in_scan):
    frames = tree(link(f'{in_tree}base_link', f'{in_tree}laser', x=0.2))
    assert frames.lookup('base_link', f'{in_scan}laser')[0, 3] == 0.2


def test_another_robots_frames_are_not_mistaken_for_ours():
    frames = tree(link('r1/base_link', 'r1/laser', x=0.1), link('r2/base_link', 'r2/laser', x=0.2))
    assert frames.lookup('base_link', 'r2/laser')[0, 3] == 0.2
    with pytest.raises(InputError, match="'laser'"):
        frames.lookup('base_link', 'laser')


def test_odometry_is_interpolated_across_the_turn_of_the_angle():
    odometry = Odometry()
    odometry.add(1, Pose(1, 0, 3))
    odometry.add(2, Pose(2, 0, -3))
    assert odometry.at(1.25) == pytest.approx(Pose(1.25, 0, 3 + (math.tau - 6) / 4))
    assert not odometry.add(2, Pose(9, 9, 0)) and not odometry.add(1.9, Pose(9, 9, 0))


@pytest.mark.parametrize('before', [Pose(30, 4, 1), Pose(0.3, 0, 0)])
def test_odometry_that_restarts_from_zero_is_a_new_baseline(before):
    odometry = Odometry()
    for stamp, pose in enumerate([before, Pose(), Pose(0.1, 0, 0)]):
        odometry.add(stamp, pose)
    assert odometry.pose == pytest.approx(before.then(Pose(0.1, 0, 0)))
    assert odometry.source_frame == pytest.approx(before)


def test_a_clock_that_jumps_back_drops_the_old_stamps():
    odometry = Odometry()
    for stamp, x in [(100, 1.0), (101, 1.1), (5, 1.15), (6, 1.25)]:
        odometry.add(stamp, Pose(x, 0, 0))
    assert (odometry.stamp, odometry.at(5.5).x) == pytest.approx((6, 1.2))


@pytest.mark.parametrize(
    ('before', 'after', 'turned'),
    [(3.1, -3.1, math.tau - 6.2), (6.2, 0.1, math.tau - 6.1), (100, 110, 10)],
)
def test_wheel_angles_that_wrap_are_a_small_step(before, after, turned):
    wheels = WheelOdometry(Wheels(wheel_radius=0.1))
    wheels.add((before, before))
    assert wheels.add((after, after)) == pytest.approx(Pose(0.1 * turned, 0, 0))
