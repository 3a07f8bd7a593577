"""Scans from any lidar, on any mount."""

import math
from types import SimpleNamespace as Fields

import numpy as np
import pytest
from support.frames import link, sensors_with

from rusty_nav.errors import InputError
from rusty_nav.sensing.messages import read_scan
from rusty_nav.sensing.scans import Scan


def scan(ranges, first=0.0, step=math.pi / 2, **fields):
    defaults = {
        'angle_max': first + step * (len(ranges) - 1),
        'range_min': 0.0,
        'range_max': 10.0,
        'time_increment': 0,
    }
    head = Fields(frame_id='laser', stamp=Fields(sec=0, nanosec=0))
    return Fields(
        header=head, ranges=ranges, angle_min=first, angle_increment=step, **{**defaults, **fields}
    )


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
    sensors = sensors_with(link('base_link', 'mast'), link('mast', 'laser', **mount))
    points = sensors.add_scan(read_scan(message), 0).points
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


def test_a_scan_past_the_limit_is_refused():
    with pytest.raises(InputError, match='limit of 100,000'):
        read_scan(scan([1] * 100_001, step=1e-5))
