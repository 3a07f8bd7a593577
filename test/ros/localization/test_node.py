"""The localization node, in AMCL's place and beside the other users of its logic."""

import numpy as np
import pytest

pytest.importorskip('rclpy')

from geometry_msgs.msg import PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import PointCloud2
from std_srvs.srv import Empty
from support.command import answer
from support.drives import circuit, close_to
from support.robot import Robot
from support.worlds import room, save_map, workshop
from tf2_msgs.msg import TFMessage

from rusty_nav.cli.commands.localize import INITIAL_COVARIANCE
from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.transforms import planar
from rusty_nav.ros.convert import messages
from rusty_nav.ros.runtime.qos import LATCHED
from rusty_nav.sensing.messages import (
    pose_of,
    read_joints,
    read_odometry,
    read_scan,
    read_transforms,
    stamp_of,
)
from rusty_nav.sensing.readings import Transform
from rusty_nav.simulation.closed_loop import ClosedLoop

START = Pose(1.5, 2, 0.4)
MAP = messages.header(0, 'map')


def test_it_has_amcls_inputs_services_and_transform(network):
    site = room(6, 4)  # the same turned half round, so only a hint can decide
    network.publisher(OccupancyGrid, 'map', LATCHED).publish(messages.occupancy_grid(MAP, site))
    network.start('localization', '-r', 'pose:=amcl_pose')
    robot = Robot(network, site, START)
    poses = network.collect(PoseWithCovarianceStamped, 'amcl_pose', LATCHED)
    links = network.collect(TFMessage, '/tf', convert=lambda message: read_transforms(message)[0])
    beliefs = network.collect(PointCloud2, 'belief')
    network.until(lambda: poses and beliefs and beliefs[-1].width)
    assert poses[-1].pose.covariance[0] > 1 and beliefs[-1].width >= 2
    hint = messages.pose_with_covariance(MAP, Pose(1.7, 1.8, 0.3), np.diag([0.25, 0.25, 0.07]))
    network.repeat('initialpose', hint, lambda: poses[-1].pose.covariance[0] < 0.01)
    assert close_to(pose_of(poses[-1].pose.pose), START)

    # A filtered odom → base_link that differs from the topic is what map → odom must fit.
    filtered = Pose(10, 5, -1)
    network.node.create_timer(
        0.05,
        lambda: network.publisher(TFMessage, '/tf').publish(
            TFMessage(
                transforms=[
                    messages.transform(
                        Transform.in_plane(
                            stamp_of(robot.scan) + 0.05, 'odom', 'base_link', filtered
                        )
                    )
                ]
            )
        ),
    )

    def corrections():
        return [link for link in links if (link.parent, link.child) == ('map', 'odom')]

    network.until(
        lambda: (
            corrections()[1:] and close_to(planar(corrections()[-1].matrix).then(filtered), START)
        )
    )
    assert min(abs(corrections()[-2].stamp - 1.0 - stamp_of(pose)) for pose in poses) < 1e-5
    network.call(Empty, 'request_nomotion_update', Empty.Request())
    network.call(Empty, 'reinitialize_global_localization', Empty.Request())
    network.until(lambda: poses[-1].pose.covariance[0] > 1)


@pytest.mark.parametrize('encoders', ['/odom', '/joint_states'])
def test_the_node_its_object_and_localize_give_the_same_poses(network, tmp_path, encoders):
    bags = pytest.importorskip('support.bags')
    site, path = workshop(), circuit(Pose(3, 1.5, 0), 40, distance=0.04, turn=0.04)
    bag = bags.write_bag(tmp_path / 'drive', site, path, encoders=encoders)
    hint, tum = Pose(3.2, 1.4, -0.1), tmp_path / 'poses.tum'
    answer(
        'localize',
        bag,
        '--map',
        save_map(site, tmp_path / 'map.yaml'),
        '--initial-pose',
        *hint,
        '--output',
        tum,
    )
    _, x, y, _, _, _, qz, qw = np.loadtxt(tum).T

    localizer = ClosedLoop(site, {}).localizer
    localizer.set_initial_pose(hint, INITIAL_COVARIANCE)
    node = network.start('localization')
    poses = network.collect(PoseWithCovarianceStamped, 'pose', LATCHED)
    network.send('map', messages.occupancy_grid(MAP, site), qos=LATCHED)
    network.until(lambda: 'waiting for /sim/test/scan' in node.output)
    network.hand_over('initialpose', messages.pose_with_covariance(MAP, hint, INITIAL_COVARIANCE))
    estimates, sensors = [], localizer.sensors
    feed = {
        '/tf_static': lambda message: sensors.add_transforms(read_transforms(message), 0, True),
        '/odom': lambda message: sensors.motion.add_odometry(read_odometry(message), 0),
        '/joint_states': lambda message: sensors.motion.add_joints(read_joints(message), 0),
        '/scan': lambda message: localizer.add_scan(read_scan(message), 0),
    }
    for topic, message in bags.live_messages(bag):
        feed[topic](message)
        estimates += localizer.update()
        if topic == '/tf_static':
            network.hand_over(topic, message, LATCHED)
        else:
            network.hand_over(topic.lstrip('/'), message)
        network.until(lambda: len(poses) == len(estimates))
    expected = np.array([estimate.pose for estimate in estimates])
    assert len(expected) == 20 and close_to(estimates[-1].pose, path[-2])
    assert np.array([pose_of(pose.pose.pose) for pose in poses]) == pytest.approx(
        expected, abs=1e-6
    )
    assert np.c_[x, y, 2 * np.arctan2(qz, qw)] == pytest.approx(expected, abs=1e-4)
