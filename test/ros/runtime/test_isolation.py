import pytest

pytest.importorskip('rclpy')

import os
import sys

from support.network import COMMAND, summary_in
from support.robot import Robot
from support.worlds import ROOT, workshop

from rusty_nav.geometry.poses import Pose

SIMULATOR = [sys.executable, ROOT / 'scripts/nodes/simulator', '--ros-args', '-p', 'map:=reference']
NOT_A_ROBOTS = {'/diagnostics', '/rosout', '/parameter_events'}


def topics_outside(network):
    topics = (topic for topic, _ in network.node.get_topic_names_and_types())
    return {topic for topic in topics if not topic.startswith('/sim/')} - NOT_A_ROBOTS


def test_the_sim_command_stays_in_its_namespace_and_ends_cleanly_on_ctrl_c(network, workshop_file):
    statuses = network.records('/sim/status')
    process = network.run([*COMMAND, 'sim', workshop_file, '--json', '--fast', '--episodes', 1000])
    network.until(lambda: any(status['activity'] == 'driving' for status in statuses))
    assert not topics_outside(network)
    assert process.stop() == 0 and 'episodes' in summary_in(process)


@pytest.mark.parametrize(
    ('arguments', 'home'),
    [([], '/sim'), (['-r', '__ns:=/r1'], '/sim/r1'), (['-r', 'simulator:__ns:=/sim/a'], '/sim/a')],
)
def test_the_bare_simulator_poses_as_no_sensor_and_gives_no_goal(network, arguments, home):
    steps = network.records(f'{home}/episode')
    network.run([*SIMULATOR, '-p', 'fast:=true', *arguments])
    network.until(lambda: steps and network.node.count_publishers(f'{home}/clock'))
    assert not topics_outside(network)


def test_the_simulator_refuses_to_be_remapped_out(network):
    process = network.run([*SIMULATOR, '-r', 'goal_pose:=/goal_pose'])
    assert network.exit_code(process) == 2 and 'must stay in /sim' in process.output


def test_the_tests_own_nodes_and_robot_stay_inside_and_inherit_no_peers(
    request, monkeypatch, workshop_file
):
    for variable in ('ROS_STATIC_PEERS', 'ROS_DISCOVERY_SERVER'):
        monkeypatch.setenv(variable, '127.0.0.1')
    monkeypatch.setenv('ROS_AUTOMATIC_DISCOVERY_RANGE', 'OFF')
    network = request.getfixturevalue('network')
    for environment in (os.environ, network.environment):
        assert not {'ROS_STATIC_PEERS', 'ROS_DISCOVERY_SERVER'} & {*environment}
        assert environment['ROS_AUTOMATIC_DISCOVERY_RANGE'] == 'LOCALHOST'
    network.start('stack', map=workshop_file)
    robot = Robot(network, workshop(), Pose(1.5, 2, 0))
    robot.go_to(Pose(7, 2, 0))
    network.until(lambda: robot.moving)
    assert not topics_outside(network)
