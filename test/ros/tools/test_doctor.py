import json

import pytest

pytest.importorskip('rclpy')

import signal

from geometry_msgs.msg import TwistStamped
from support.network import COMMAND, HOME
from support.robot import Robot
from support.worlds import room, save_map, workshop

from rusty_nav.geometry.poses import Pose


def findings(network, *options, namespace=HOME):
    arguments = '--json', '--seconds', 3, '--namespace', namespace, '--own-tf', *options
    process = network.run([*COMMAND, 'doctor', *arguments])
    code, report = network.exit_code(process), json.loads(process.output.splitlines()[-1])
    assert code == (not report['healthy'])
    return report['findings']


def problems(network, *options, **where):
    found = findings(network, *options, **where)
    return ' | '.join(': '.join(each.values()) for each in found if each['remedy'])


def test_a_healthy_robot_passes_and_then_each_fault_is_named(network, workshop_file, tmp_path):
    robot = Robot(network, workshop(), Pose(3, 2, 0))
    found = problems(network, '--map', workshop_file)
    assert not [
        problem for problem in found.split(' | ') if problem and 'gaps' not in problem
    ]  # a busy machine makes real gaps
    other = save_map(room(2, 1.5), tmp_path / 'other.yaml')
    assert 'of the scan fits the map' in problems(network, '--map', other)
    robot.lidar_skew = 2.5
    assert 's ahead of' in problems(network, '--map', workshop_file)


def test_missing_topics_frames_and_maps_are_named_with_a_remedy(network):
    Robot(network, workshop(), Pose(3, 2, 0), namespace='r1', takes=TwistStamped, mounted=False)
    outside = problems(network)
    assert (
        'remap scan to /sim/test/r1/scan' in outside
        and 'nothing subscribes to /sim/test/cmd_vel' in outside
        and 'waiting for the map' in outside
    )
    network.start('controller', namespace='r1', cmd_vel_type='twist')
    network.until(lambda: network.node.count_publishers('/sim/test/r1/cmd_vel'))
    inside = problems(network, namespace=f'{HOME}/r1')
    assert (
        "'base_link' and 'laser'" in inside
        and 'controller sends geometry_msgs/msg/Twist, but the base takes TwistStamped' in inside
    )


def test_it_says_what_it_measured_and_misses_our_dead_nodes(network, start_stack):
    nodes = start_stack()
    lidar = {'lidar_rate': 5, 'lidar_blank': 'zero', 'lidar_range': 3.5, 'posts': 4}
    Robot(network, workshop(), Pose(3, 2, 0), encoders='joints', **lidar)
    network.until(lambda: 'certain' in nodes['localization'].output)
    for name in ('planner', 'controller'):
        nodes[name].stop(signal.SIGKILL)
    said = ' | '.join(each['text'] for each in findings(network))
    for expected in (
        'Hz',
        'a sweep of 0.20 s',
        '0 or NaN is no return',
        'own body hides',
        'from joint_states',
        'not running: planner, controller',
    ):
        assert expected in said
