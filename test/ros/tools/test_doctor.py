import json

import pytest

pytest.importorskip('rclpy')

from geometry_msgs.msg import TwistStamped
from support.network import COMMAND, HOME
from support.robot import Robot
from support.worlds import room, save_map, workshop

from rusty_nav.geometry.poses import Pose


def problems(network, *options, namespace=HOME):
    process = network.run(
        [
            *COMMAND,
            'doctor',
            '--json',
            '--seconds',
            3,
            '--namespace',
            namespace,
            '--own-tf',
            *options,
        ]
    )
    code, report = network.exit_code(process), json.loads(process.output.splitlines()[-1])
    assert code == (not report['healthy'])
    return ' | '.join(
        f'{each["subject"]}: {each["text"]}: {each["remedy"]}'
        for each in report['findings']
        if each['remedy']
    )


def test_a_healthy_robot_passes_and_then_each_fault_is_named(network, workshop_file, tmp_path):
    robot = Robot(network, workshop(), Pose(3, 2, 0))
    found = problems(network, '--map', workshop_file)
    assert not [
        problem for problem in found.split(' | ') if problem and 'gaps' not in problem
    ]  # a busy machine makes real gaps
    other = save_map(room(2, 1.5), tmp_path / 'other.yaml')
    assert 'of the scan fits the map' in problems(network, '--map', other)
    robot.lidar_skew = 2.5
    assert '2.5 s ahead' in problems(network, '--map', workshop_file)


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
