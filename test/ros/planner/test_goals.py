"""The planner node's handling of goals that come at awkward moments."""

import signal

import pytest

pytest.importorskip('rclpy')

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid
from std_msgs.msg import Empty
from support.worlds import room, workshop

from rusty_nav.geometry.poses import Pose
from rusty_nav.ros.convert import messages
from rusty_nav.ros.runtime.qos import LATCHED

UNSTAMPED = messages.header(0, 'map')


def goal_at(x):
    return messages.stamped_pose(UNSTAMPED, Pose(x, 2, 0))


@pytest.fixture
def planner(network):
    """The process, and a function that gives its goal's x and state a few heartbeats from now."""
    network.publisher(OccupancyGrid, 'map', LATCHED).publish(
        messages.occupancy_grid(UNSTAMPED, workshop())
    )
    process, states = network.start('planner'), network.records('goal')

    def settled():
        count = len(states) + 4
        network.until(lambda: len(states) >= count)
        return states[-1]['goal']['pose']['x'], states[-1]['goal']['state']

    network.repeat('goal_pose', goal_at(2), lambda: states and states[-1]['policy'])
    network.repeat('cancel_goal', Empty(), lambda: states[-1]['goal']['state'] == 'cancelled')
    return process, settled


def test_a_cancel_and_a_goal_count_in_the_order_sent(network, planner):
    process, settled = planner
    for first, second, expected in (
        (Empty(), goal_at(3), (3, 'active')),
        (goal_at(4), Empty(), (4, 'cancelled')),
    ):
        process.send_signal(signal.SIGSTOP)  # so that it finds both waiting
        for message in (first, second):
            network.send(
                'goal_pose' if isinstance(message, PoseStamped) else 'cancel_goal', message
            )
        process.send_signal(signal.SIGCONT)
        network.until(lambda expected=expected: settled() == expected)
        assert settled() == expected


def test_a_goal_that_keeps_repeating_does_not_undo_a_cancel(network, planner):
    _, settled = planner
    network.node.create_timer(
        0.2, lambda: network.publisher(PoseStamped, 'goal_pose').publish(goal_at(3))
    )
    network.until(lambda: settled() == (3, 'active'))
    network.send('cancel_goal', Empty())
    assert settled() == settled() == (3, 'cancelled')


def test_a_new_map_ends_the_goal(network, planner):
    process, settled = planner
    network.send('goal_pose', goal_at(3))
    assert settled() == (3, 'active')
    network.send('map', messages.occupancy_grid(UNSTAMPED, room(8, 6)))
    network.until(lambda: 'goal failed: the map changed' in process.output)


def test_a_map_that_is_not_latched_is_named_and_then_received(network):
    network.publisher(OccupancyGrid, 'map')
    planner = network.start('planner')
    network.until(lambda: 'probe does not latch /sim/test/map' in planner.output)
    network.repeat(
        'map',
        messages.occupancy_grid(UNSTAMPED, workshop()),
        lambda: 'waiting for a goal' in planner.output,
    )
    assert planner.poll() is None
