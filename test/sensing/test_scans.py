"""Scans from any lidar, on any mount."""

import math
from types import SimpleNamespace as Fields

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from rusty_nav.errors import InputError
from rusty_nav.sensing.frames import FrameTree
from rusty_nav.sensing.messages import read_scan
from rusty_nav.sensing.readings import Transform
from rusty_nav.sensing.scans import Scan


def scan(ranges, first=0.0, step=math.pi / 2, **fields):
    defaults = {'angle_max': first + step * (len(ranges) - 1), 'range_min': 0.0, 'range_max': 10.0}
    head = Fields(frame_id='laser', stamp=Fields(sec=0, nanosec=0))
    return Fields(
        header=head, ranges=ranges, angle_min=first, angle_increment=step, **{**defaults, **fields}
    )


def link(parent, child, x=0.0, roll=0.0, yaw=0.0):
    return Transform(
        0, parent, child, (x, 0, 0.3), Rotation.from_euler('xyz', [roll, 0, yaw]).as_quat()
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
    points = Scan.mounted(read_scan(message), frames.lookup('base_link', 'laser')).points
    assert sorted(points, key=abs) == pytest.approx([1j, 2])


def test_bad_ranges_are_no_points_and_keep_their_meaning():
    read = Scan.mounted(read_scan(scan([0, np.nan, np.inf, -np.inf, 10, -1, 3], step=0.1)))
    np.testing.assert_equal(read.ranges, [np.nan, np.nan, np.inf, -np.inf, np.inf, np.nan, 3])
    assert len(read.points) == 1 and len(Scan.mounted(read_scan(scan([]))).points) == 0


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
        read_scan(message)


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
