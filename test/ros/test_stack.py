"""The three nodes as processes, on a robot whose drivers misbehave."""

import signal

import pytest

pytest.importorskip('rclpy')

import time
from dataclasses import replace

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import OccupancyGrid
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Empty
from support.malformed import malformed_messages
from support.robot import Robot, cloud_message
from support.worlds import room, workshop

from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.velocity import STILL
from rusty_nav.ros.convert import messages
from rusty_nav.ros.runtime.qos import LATCHED, RELIABLE, SENSOR

START, NEAR, FAR = Pose(1.5, 2, 0), Pose(2.5, 2, 0.5), Pose(7, 2, 0)


def assert_arrives(network, robot, goal):
    network.until(lambda: robot.goal_state != 'active')
    assert robot.goal_state == 'reached', robot.status
    assert abs(robot.base.pose.position - goal.position) < 0.15 and robot.base.contacts == 0


def test_a_stamped_base_with_wheel_encoders_that_starts_against_a_wall(network, start_stack):
    start_stack()
    robot = Robot(network, workshop(), Pose(3, 0.252, -1.2), takes=TwistStamped, encoders='joints')
    goal = Pose(3, 1.2, 1.5)
    robot.go_to(goal)
    assert_arrives(network, robot, goal)


def test_it_stops_for_each_fault_says_why_and_carries_on(network, start_stack):
    start_stack(max_speed=0.2)
    robot = Robot(network, workshop(), START)
    diagnostics = network.collect(
        DiagnosticArray, '/diagnostics', convert=lambda message: message.status[0].message
    )
    network.until(lambda: 'certain' in diagnostics)
    assert not robot.commands, 'it does not move without a goal'
    robot.go_to(FAR)
    faults = [
        ('silent', {'scan'}, 'no fresh scans'),
        ('silent', {'odom'}, 'no fresh odometry'),
        ('lidar_skew', 3.0, '3.0 s ahead'),
    ]
    for name, value, reason in faults:
        network.until(lambda: robot.moving)
        healthy = getattr(robot, name)
        setattr(robot, name, value)
        network.until(
            lambda: reason in robot.status['reason'] and any(reason in text for text in diagnostics)
        )
        robot.wait_for_zero()
        network.until(lambda: not robot.moving)
        setattr(robot, name, healthy)
    robot.clock_offset = -1000.0
    faster = SetParameters.Request(
        parameters=[
            Parameter('max_speed', value=0.5).to_parameter_msg(),
            Parameter('max_turn_rate', value=-1).to_parameter_msg(),
        ]
    )
    assert max(command.speed for command in robot.commands) <= 0.2
    assert [
        result.successful
        for result in network.call(SetParameters, 'controller/set_parameters', faster).results
    ] == [True, False]
    assert_arrives(network, robot, FAR)
    assert max(command.speed for command in robot.commands) == pytest.approx(0.5)


def test_the_goal_outlives_each_node_but_not_a_cancel_or_the_whole_stack(
    network, start_stack, workshop_file
):
    nodes, robot = start_stack(max_speed=0.15), Robot(network, workshop(), START)
    robot.go_to(FAR)
    goal_id = robot.status['goal']['id']

    def restart(*names):
        for name in names:
            nodes[name].stop(signal.SIGKILL)
        network.until(lambda: robot.base.velocity == STILL)
        nodes.update(
            {name: network.start(name, map=workshop_file, max_speed=0.15) for name in names}
        )

    for name in nodes:
        network.until(lambda: robot.moving)
        restart(name)
    network.until(lambda: robot.moving)
    assert robot.status['goal']['id'] == goal_id
    network.repeat('cancel_goal', Empty(), lambda: robot.goal_state == 'cancelled')
    network.until(lambda: 'cancelled' in nodes['planner'].output)
    restart('controller')
    network.until(lambda: 'idle: goal cancelled' in nodes['controller'].output)
    robot.go_to(START)
    restart(*nodes)
    network.until(
        lambda: (
            robot.status['reason'] == 'no goal'
            and 'certain' in nodes['localization'].output
            and 'waiting for a goal' in nodes['planner'].output
        )
    )
    count = len(robot.commands)
    robot.wait_ticks(20)
    assert (
        robot.status['goal'] is None and len(robot.commands) == count and robot.base.contacts == 0
    )


@pytest.mark.parametrize('number', [signal.SIGINT, signal.SIGTERM])
def test_zero_is_sent_before_the_process_ends(network, workshop_file, number):
    stack, robot = network.start('stack', map=workshop_file), Robot(network, workshop(), START)
    robot.go_to(FAR)
    network.until(lambda: robot.moving and robot.commands[-1] != STILL)
    stack.send_signal(number)
    assert network.exit_code(stack) == 0 and 'Traceback' not in stack.output
    network.until(lambda: robot.commands[-1] == STILL)


def test_goals_that_cannot_be_reached_are_refused_with_the_reason(network, workshop_file):
    network.start('stack', map=workshop_file)
    robot, mask = Robot(network, workshop(), START), room(8, 6, (5.5, 0, 5.7, 6))
    network.publisher(OccupancyGrid, 'keepout_filter_mask', LATCHED).publish(
        messages.occupancy_grid(messages.header(0, 'map'), mask)
    )
    for goal, reason in (
        (Pose(3, 4.3, 0), 'in an obstacle'),
        (Pose(-5, 2, 0), 'off the map'),
        (FAR, 'no way'),
    ):
        robot.go_to(goal)
        network.until(lambda: robot.goal_state != 'active')
        assert robot.goal_state == 'refused' and reason in robot.status['reason']
    assert robot.base.distance < 0.05


def test_a_missing_frame_is_named_and_prefixed_frames_work_in_a_namespace(network, workshop_file):
    for name in ('good', 'bad'):
        network.start('stack', namespace=name, map=workshop_file)
    good = Robot(network, workshop(), START, namespace='good', prefix='good/')
    bad = Robot(network, workshop(), START, namespace='bad', prefix='bad/', mounted=False)
    bad.go_to(FAR)
    good.go_to(NEAR)
    network.until(lambda: 'bad/laser' in bad.status['reason'])
    assert_arrives(network, good, NEAR)
    assert bad.base.distance == 0 and bad.status['goal']['pose']['x'] == FAR.x


def test_malformed_messages_and_floods_neither_crash_a_node_nor_move_the_robot(
    network, start_stack
):
    nodes, robot = start_stack(), Robot(network, workshop(), START)
    network.until(
        lambda: (
            'certain' in nodes['localization'].output
            and 'waiting for a goal' in nodes['planner'].output
            and robot.statuses
        )
    )
    for topic, message, qos in malformed_messages(robot):
        network.send(topic, message, qos=qos)
        robot.wait_ticks(1)
        for _ in range(50):
            network.publisher(type(message), topic).publish(message)
    robot.wait_ticks(10)
    assert not robot.commands and robot.status['goal'] is None
    assert [process.poll() for process in nodes.values()] == [None] * 3
    robot.go_to(NEAR)
    assert_arrives(network, robot, NEAR)


def test_a_lowered_limit_outlives_the_controller_and_another_size_stops_it(network, start_stack):
    nodes, robot = start_stack(), Robot(network, workshop(), START)
    slower = SetParameters.Request(
        parameters=[Parameter('max_speed', value=0.15).to_parameter_msg()]
    )
    network.call(SetParameters, 'controller/set_parameters', slower)
    kept = network.records('goal')
    robot.go_to(FAR)
    network.until(lambda: kept and kept[-1]['limits'])
    nodes['controller'].stop(signal.SIGKILL)
    network.until(lambda: robot.base.velocity == STILL)
    network.start('controller')
    network.until(lambda: robot.moving)
    robot.wait_ticks(20)
    assert max(command.speed for command in robot.commands) == pytest.approx(0.15)
    nodes['localization'].stop()
    network.start('localization', robot_radius=0.25)
    network.until(lambda: 'robot_radius is 0.25 in localization' in robot.status['reason'])
    robot.wait_for_zero()


@pytest.mark.parametrize('qos', [RELIABLE, SENSOR], ids=['reliable', 'best effort'])
def test_a_cloud_and_a_map_of_probabilities_reach_the_nodes(network, qos):
    site = workshop()
    soft = replace(site, pixels=np.where(site.free, 8, 80))
    network.publisher(OccupancyGrid, 'map', LATCHED).publish(
        messages.occupancy_grid(messages.header(0, 'map'), soft)
    )
    network.start('stack', cloud_topics='[points]')
    robot = Robot(network, site, START)
    robot.go_to(FAR)
    network.until(lambda: robot.status['reason'] == 'no fresh clouds on points')
    sides = np.exp(1j * np.linspace(0, 2 * np.pi, 100)) * 0.22
    fence = np.c_[sides.real, sides.imag, np.full(100, 0.1)]
    shown = [fence * [20, 20, 0]]
    publisher = network.publisher(PointCloud2, 'points', qos)
    network.node.create_timer(
        0.1, lambda: publisher.publish(cloud_message(time.time(), 'base_link', shown[0]))
    )
    network.until(lambda: robot.moving)
    shown[0] = fence
    network.until(lambda: 'obstacle' in robot.status['reason'] and not robot.moving)
