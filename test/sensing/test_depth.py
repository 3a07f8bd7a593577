from dataclasses import replace
from types import SimpleNamespace as Fields

import numpy as np
import pytest
from support.camera import CAMERA, cloud
from support.frames import link, sensors_with

from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose
from rusty_nav.sensing.messages import read_cloud

LOW_BOX = (1.5, -0.2, 0), (1.8, 0.2, 0.12)


def shown(path, boxes_at, **values):
    """The cloud of the last observation, on the map, after driving along x."""
    sensors = sensors_with(CAMERA, cloud_topics=['points'], **values)
    for step, x in enumerate(path):
        sensors.motion.add_odometry(link('odom', 'base_link', x=x, stamp=step), step)
        sensors.add_cloud(cloud(step, Pose(x, 0, 0), boxes_at(step)), step)
    return sensors.observation(step, step).cloud + x


@pytest.mark.parametrize(('height', 'counts'), [(0.3, False), (1.0, True)])
def test_only_what_is_between_the_floor_and_the_robots_height_counts(height, counts):
    table_top = (2, -0.5, 0.5), (3, 0.5, 0.55)
    points = shown([0], lambda step: [table_top], robot_height=height)
    assert bool(len(points)) == counts
    assert not counts or points.real.min() == pytest.approx(2, abs=0.03)


def test_a_low_box_is_remembered_under_the_camera_and_forgotten_once_it_is_seen_gone():
    near = shown(np.arange(0, 1.25, 0.04), lambda step: [LOW_BOX])
    assert near.real.min() == pytest.approx(1.5, abs=0.03) and abs(near.imag).max() < 0.23
    assert not len(shown([0, 0, 0], lambda step: [LOW_BOX] * (step < 2)))


def test_heights_are_taken_from_base_footprint():
    raised = replace(CAMERA, translation=(0.15, 0, 0.25))
    sensors = sensors_with(
        link('base_footprint', 'base_link', z=0.2), raised, cloud_topics=['points']
    )
    sensors.motion.add_odometry(link('odom', 'base_footprint'), 0)
    sensors.add_cloud(cloud(0, Pose(), [LOW_BOX]), 0)
    assert sensors.observation(0, 0).cloud.real.min() == pytest.approx(1.5, abs=0.03)


def message(kind='<f4', datatype=7, **changes):
    """Two rows of two points, with padding after each point and each row, and z listed first."""
    rows = np.zeros((2, 10), kind)
    rows[:, [1, 2, 0, 5, 6, 4]] = np.arange(12).reshape(2, 6)
    size, head = rows.itemsize, Fields(frame_id='camera', stamp=Fields(sec=1, nanosec=0))
    fields = [
        Fields(name=name, offset=at * size, datatype=datatype) for at, name in enumerate('zxy')
    ]
    layout = {
        'height': 2,
        'width': 2,
        'point_step': 4 * size,
        'row_step': 10 * size,
        'fields': fields,
    }
    return Fields(header=head, is_bigendian=kind[0] == '>', data=rows.tobytes(), **layout | changes)


@pytest.mark.parametrize('layout', [('<f4', 7), ('>f4', 7), ('<f8', 8)])
def test_any_layout_gives_the_same_points(layout):
    points = np.transpose(read_cloud(message(*layout), 'points').coordinates)
    assert points.tolist() == np.arange(12).reshape(4, 3).tolist()


@pytest.mark.parametrize(
    ('changes', 'named'),
    [
        ({'fields': []}, 'x, y and z'),
        ({'height': 3}, 'disagrees'),
        ({'width': 10**7}, 'limit of 4,000,000'),
    ],
)
def test_a_cloud_that_cannot_be_read_is_refused(changes, named):
    with pytest.raises(InputError, match=named):
        read_cloud(message(**changes), 'points')
