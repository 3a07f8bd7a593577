"""Transforms, with answers derived from the geometry. tf2 gives the same wherever it gives one."""

import math

import numpy as np
import pytest
from support.frames import link

from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.transforms import planar
from rusty_nav.sensing.frames import FrameTree


def tree(*moving, static=()):
    frames = FrameTree()
    for each in moving:
        frames.add(each, static=False)
    for each in static:
        frames.add(each, static=True)
    return frames


def test_a_path_goes_up_one_branch_and_down_another():
    frames = tree(static=[link('root', 'a', x=1, yaw=math.pi / 2), link('root', 'b', x=1, y=2)])
    assert planar(frames.lookup('a', 'b', 5)) == pytest.approx(Pose(2, 0, -math.pi / 2))


@pytest.mark.parametrize('order', [1, -1], ids=['in order', 'late'])
def test_a_link_is_interpolated_in_a_line_and_by_the_shorter_arc(order):
    samples = [
        link('base', 'arm', x=1, yaw=3, stamp=10),
        link('base', 'arm', x=3, yaw=-3, stamp=12),
    ]
    frames = tree(*samples[::order], static=[link('arm', 'tip', x=1)])
    yaw = 3 + (math.tau - 6) / 4
    expected = Pose(1.5 + math.cos(yaw), math.sin(yaw), yaw)
    assert planar(frames.lookup('base', 'tip', 10.5)) == pytest.approx(expected)


def test_a_rotation_in_space_turns_at_a_steady_rate():
    frames = tree(link('base', 'head', stamp=0), link('base', 'head', pitch=1.2, stamp=1))
    assert frames.lookup('base', 'head', 0.25)[:3, 0] == pytest.approx(
        [math.cos(0.3), 0, -math.sin(0.3)]
    )


def test_a_static_link_holds_at_any_time_until_it_is_replaced():
    frames = tree(static=[link('base', 'laser', x=1, stamp=50), link('base', 'laser', x=2)])
    assert frames.lookup('base', 'laser', 1e9)[0, 3] == 2


def test_the_newest_transform_is_held_for_a_while_and_then_refused():
    frames = tree(link('base', 'mast', z=1, stamp=1), link('base', 'mast', z=2, stamp=2))
    assert frames.lookup('base', 'mast', 2.5)[2, 3] == 2
    with pytest.raises(InputError, match=r"'mast' is 3\.0 s old"):
        frames.lookup('base', 'mast', 5)


def test_links_that_move_together_are_taken_at_one_time():
    both = [link('odom', child, x=t, stamp=t) for t in (1, 2) for child in ('a', 'b')]
    assert tree(*both, link('odom', 'a', x=3, stamp=3)).lookup('a', 'b', 3) == pytest.approx(
        np.eye(4)
    )


def test_a_reset_clock_drops_the_old_transforms_and_a_loop_is_no_link():
    frames = tree(link('base', 'mast', z=1, stamp=500), link('base', 'mast', z=2, stamp=3))
    assert frames.lookup('base', 'mast', 4)[2, 3] == 2
    with pytest.raises(InputError, match='no transform links'):
        tree(static=[link('a', 'b'), link('b', 'a')]).lookup('a', 'c', 0)
