import json
import re
import signal
from xml.etree import ElementTree

import numpy as np
import pytest

pytest.importorskip('rclpy')

from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid, Path
from sensor_msgs.msg import JointState, LaserScan, PointCloud2
from std_msgs.msg import String
from support.bayes import CELLS, dense_update
from support.network import summary_in
from support.worlds import ROOT, per_state
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker

from rusty_nav.geometry.poses import Pose
from rusty_nav.ros.convert import messages
from rusty_nav.ros.runtime.qos import LATCHED, RELIABLE
from rusty_nav.sensing.messages import pose_of, stamp_of

GRID = {'map': 'reference', 'level': 'grid'}


def field(cloud, name):
    """A float32 field, read as any outside tool would."""
    (offset,) = [each.offset for each in cloud.fields if each.name == name]
    return np.ndarray(cloud.width, '<f4', bytes(cloud.data), offset, cloud.point_step)


def test_the_policy_topic_holds_the_reference_solution_for_late_subscribers(network):
    planner = network.start('planner', **GRID)
    network.until(lambda: 'policy covers 76 cells' in planner.output)
    policies = network.collect(PointCloud2, 'policy', LATCHED)
    arrows = network.collect(Marker, 'policy_arrows', LATCHED)
    network.until(lambda: policies and arrows)
    assert field(policies[0], 'x') + 1j * field(policies[0], 'y') == pytest.approx(
        np.add(CELLS, 0.5 + 0.5j)
    )
    assert field(policies[0], 'value') == pytest.approx(per_state('optimal_value'), abs=2e-6)
    assert np.transpose([field(policies[0], f'q_{way}') for way in 'nesw']) == pytest.approx(
        per_state('optimal_q'), abs=2e-6
    )
    assert len(arrows[0].points) == 75 * 6


def test_the_published_belief_is_the_bayes_formula_though_messages_are_lost_late_and_repeated(
    network,
):
    """The probe is the controller, and relays the simulator's topics badly."""
    rng, held = np.random.default_rng(0), []

    def relay(kind, topic):
        def mangle(message):
            held.append((network.publisher(kind, f'bad/{topic}'), message))
            for publisher, each in [held[-1]] * rng.integers(3) + [
                held[rng.integers(len(held))]
            ] * (rng.random() < 0.3):
                publisher.publish(each)
            return message

        return network.collect(kind, topic, convert=mangle)

    scans = relay(LaserScan, 'scan')
    steps = relay(String, 'episode')
    _ = relay(JointState, 'joint_states')
    beliefs = network.collect(PointCloud2, 'belief')
    network.start(
        'localization',
        *(
            part
            for topic in ('scan', 'episode', 'joint_states', 'odom')
            for part in ('-r', f'{topic}:=bad/{topic}')
        ),
        **GRID,
    )
    network.start('simulator', fast=True, **GRID)
    network.start('planner', **GRID)
    network.until(lambda: beliefs and steps)
    expected = None
    for number, action in enumerate([2, 1, 1, 2, 3, 0, 1, 2], 1):
        stamp = stamp_of(beliefs[-1])
        answer = String(data=json.dumps({'stamp': stamp, 'action': 'NESW'[action]}))
        network.repeat('action', answer, lambda: stamp_of(beliefs[-1]) > stamp)
        scan = next(scan for scan in scans if scan.header.stamp == beliefs[-1].header.stamp)
        expected = dense_update(expected, action, np.roll(scan.ranges, 3 * (1 - action)))
        assert field(beliefs[-1], 'probability') == pytest.approx(expected, abs=1e-6)
        assert json.loads(steps[-1].data)['step'] == number


def test_the_nodes_of_the_launch_file_dock_as_separate_processes(network):
    """What `ros2 launch` would start, for machines without it. The order is reversed, too."""
    launch = ElementTree.parse(ROOT / 'launch' / 'sim.launch.xml')
    values = {arg.get('name'): arg.get('default') for arg in launch.iter('arg')}
    values.update(episodes='3', fast='true', params_file=str(ROOT / 'config' / 'sim.yaml'))
    defaults = {each.get('name'): each.get('value') for each in launch.iter('set_parameter')}

    def resolved(text):
        return re.sub(r'\$\(var (\w+)\)', lambda match: values[match[1]], text)

    processes = {}
    for node in reversed(launch.findall('.//node[@pkg="rusty_nav"]')):
        parameters = {
            each.get('name'): repr(resolved(each.get('value')))
            for each in node.findall('param[@name]')
        }
        arguments = '--params-file', resolved(node.find('param[@from]').get('from'))
        processes[node.get('exec')] = network.start(
            node.get('exec'), *arguments, **defaults, **parameters
        )
    assert network.exit_code(processes['simulator']) == 0
    assert summary_in(processes['simulator'])['dock_rate'] == 1
    assert len(processes) == 4
    for process in processes.values():
        assert process.stop() == 0 and 'Traceback' not in process.output


def test_a_run_shows_itself_takes_goals_and_poses_and_outlives_each_node(network):
    topics = {
        'belief_map': OccupancyGrid,
        'plan': Path,
        'pose': PoseWithCovarianceStamped,
        'ground_truth': PoseStamped,
        '/tf': TFMessage,
    }
    shown = {topic: network.collect(kind, topic, RELIABLE) for topic, kind in topics.items()}
    steps = network.records('episode')
    nodes = {
        name: network.start(name, fast=True, **GRID)
        for name in ('simulator', 'controller', 'planner', 'localization')
    }
    network.until(
        lambda: (
            steps
            and all(shown.values())
            and {'map', 'odom'} <= {each.transforms[0].header.frame_id for each in shown['/tf']}
        )
    )
    goal = messages.stamped_pose(messages.header(0, 'map'), Pose(5.5, 8.5, 0))
    network.repeat('goal_pose', goal, lambda: steps[-1]['dock'] == 8 * 12 + 5)
    for name in ('planner', 'localization', 'controller'):
        nodes[name].stop(signal.SIGKILL)
        nodes[name] = network.start(name, **GRID)
        # One at a time: the run goes on without a planner, so episodes do not show that it is back.
        network.until(lambda node=nodes[name]: 'started with' in node.output)
        episode = steps[-1]['episode'] + 3
        network.until(lambda: steps[-1]['episode'] > episode)
    assert steps[-1]['dock'] == 8 * 12 + 5
    network.repeat(
        'goal_pose',
        messages.stamped_pose(messages.header(0, 'map'), Pose(1.5, 7.5, 0)),
        lambda: 'obstacle' in network.processes[-1].output,
    )


def test_initialpose_sets_the_belief(network):
    poses = network.collect(PoseWithCovarianceStamped, 'pose', LATCHED)
    for name in ('simulator', 'planner', 'localization'):
        network.start(name, **GRID)
    network.until(lambda: poses)
    assert poses[-1].pose.covariance[0] > 5
    hint = messages.pose_with_covariance(
        messages.header(0, 'map'), Pose(5.5, 5.5, 0), np.eye(3) * 0.01
    )
    network.repeat('initialpose', hint, lambda: poses[-1].pose.covariance[0] < 0.01)
    assert pose_of(poses[-1].pose.pose).position == 5.5 + 5.5j
