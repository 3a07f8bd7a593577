import json
import re
import signal
from xml.etree import ElementTree

import numpy as np
import pytest

pytest.importorskip('rclpy')

from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid, Path
from rcl_interfaces.srv import DescribeParameters, GetParameters
from sensor_msgs.msg import JointState, LaserScan, PointCloud2
from std_msgs.msg import String
from support.bayes import CELLS, dense_update
from support.network import COMMAND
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


def summary_in(process):
    return json.loads(re.findall(r'\{.*\}', process.output)[-1])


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
    values = {
        arg.get('name'): arg.get('default').replace('$(find-pkg-share rusty_nav)', str(ROOT))
        for arg in launch.iter('arg')
    }
    values.update(episodes='3', fast='true')

    def resolved(text):
        return re.sub(r'\$\(var (\w+)\)', lambda match: values[match[1]], text)

    remaps = [
        part
        for remap in launch.iter('set_remap')
        for part in ('-r', f'{remap.get("from")}:={remap.get("to")}')
    ]
    processes = {}
    for node in reversed(launch.findall('.//node[@pkg="rusty_nav"]')):
        parameters = {
            each.get('name'): resolved(each.get('value')) for each in node.findall('param[@name]')
        }
        arguments = '--params-file', resolved(node.find('param[@from]').get('from')), *remaps
        namespace = resolved(launch.find('.//push-ros-namespace').get('namespace')).strip('/')
        processes[node.get('exec')] = network.start(
            node.get('exec'), *arguments, namespace=namespace, **parameters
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
            all(shown.values())
            and {'map', 'odom'} <= {each.transforms[0].header.frame_id for each in shown['/tf']}
        )
    )
    goal = messages.stamped_pose(messages.header(0, 'map'), Pose(5.5, 8.5, 0))
    network.repeat('goal_pose', goal, lambda: steps[-1]['dock'] == 8 * 12 + 5)
    for name in ('planner', 'localization', 'controller'):
        nodes[name].stop(signal.SIGKILL)
        network.start(name, **GRID)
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


@pytest.mark.parametrize(
    'options',
    [
        '--episodes 30',
        '--episodes 5 --policy point-based --sensor walls --budget 0.5',
        'MAP --episodes 3 --level grid --cell-size 0.5 --policy voting',
        'MAP --episodes 2',
    ],
    ids=['reference', 'point-based', 'drawn docks', 'velocity'],
)
def test_the_sim_command_docks_every_time(network, workshop_file, options):
    process = network.run(
        [*COMMAND, 'sim', '--fast', '--json', *options.replace('MAP', str(workshop_file)).split()]
    )
    assert network.exit_code(process) == 0, process.output
    assert (
        summary_in(process)['dock_rate'] == 1
        and f'--episodes {summary_in(process)["episodes"]}' in options
    )


def test_the_sim_command_stays_in_its_namespace_and_ends_cleanly_on_ctrl_c(network, workshop_file):
    statuses = network.records('/sim/status')
    process = network.run([*COMMAND, 'sim', workshop_file, '--json', '--fast', '--episodes', 1000])
    network.until(lambda: any(status['activity'] == 'driving' for status in statuses))
    outside = {
        topic
        for topic, _ in network.node.get_topic_names_and_types()
        if not topic.startswith('/sim/')
    }
    assert outside <= {'/diagnostics', '/rosout', '/parameter_events'}
    assert process.stop() == 0 and 'episodes' in summary_in(process)


@pytest.mark.parametrize(
    ('executable', 'parameters', 'named'),
    [
        ('planner', {'map': 'gone.yaml'}, 'gone.yaml: No such file'),
        ('planner', {'slip': 1.5}, 'slip must be'),
        ('controller', {'max_sped': 0.1}, "did you mean 'max_speed'"),
        ('controller', {'max_speed': 'quick'}, 'max_speed must be'),
        ('planner', {**GRID, 'discount': 1, 'step_reward': 0}, 'step_reward'),
        ('simulator', {}, 'needs the parameter map'),
    ],
)
def test_a_bad_parameter_gets_one_message(network, executable, parameters, named):
    process = network.start(executable, **parameters)
    assert network.exit_code(process) == 2
    assert named in process.output and process.output.count('\n') == 1


def test_a_parameter_file_as_people_save_it(network, tmp_path):
    path = tmp_path / 'mes paramètres.yml'
    path.write_bytes(
        (
            '\ufeff/**:  \r\n  ros__parameters:\r\n    slip: 5e-2\r\n    discount: "1"\r\n    '
            'level: Grid\r\n    colour: red\r\n'
        ).encode()
    )
    planner = network.start('planner', '--params-file', path)
    slip, discount, level = network.call(
        GetParameters,
        'planner/get_parameters',
        GetParameters.Request(names=['slip', 'discount', 'level']),
    ).values
    assert (slip.double_value, discount.double_value, level.string_value) == (0.05, 1, 'grid')
    (described,) = network.call(
        DescribeParameters,
        'planner/describe_parameters',
        DescribeParameters.Request(names=['discount']),
    ).descriptors
    assert described.description and described.floating_point_range[0].to_value == 1
    assert "no parameter 'colour'" in planner.output


@pytest.mark.parametrize(
    ('text', 'named'),
    [
        ('', 'empty'),
        ('max_speed: 0.1', 'ros__parameters'),
        ('controler:\n  ros__parameters:\n    slip: 0', "mean 'controller'"),
        (
            '/**:\n  ros__parameters:\n    max_speed: 0.1\n    max_speed: 1',
            'max_speed is given twice',
        ),
    ],
    ids=['empty', 'flat', 'misspelled node', 'twice'],
)
def test_a_bad_parameter_file_is_refused_by_name_and_cause(network, tmp_path, text, named):
    (tmp_path / 'robot.yaml').write_text(text)
    process = network.start('controller', '--params-file', tmp_path / 'robot.yaml')
    assert network.exit_code(process) == 2
    assert 'robot.yaml' in process.output and named in process.output
