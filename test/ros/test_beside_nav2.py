"""Standing in for AMCL, and serving Nav2's action."""

import numpy as np
import pytest

pytest.importorskip('rclpy')

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseWithCovarianceStamped
from nav_msgs.msg import OccupancyGrid
from rclpy.action import ActionClient
from sensor_msgs.msg import PointCloud2
from std_srvs.srv import Empty
from support.drives import close_to
from support.robot import Robot
from support.worlds import room, workshop
from tf2_msgs.msg import TFMessage

from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.transforms import planar
from rusty_nav.ros.convert import messages
from rusty_nav.ros.runtime.qos import LATCHED
from rusty_nav.sensing.messages import matrix_of, pose_of, stamp_of

START = Pose(1.5, 2, 0.4)
MAP = messages.header(0, 'map')


def test_it_has_amcls_inputs_services_and_transform(network):
    site = room(6, 4)  # the same turned half round, so only a hint can decide
    network.publisher(OccupancyGrid, 'map', LATCHED).publish(messages.occupancy_grid(MAP, site))
    network.start('localization', '-r', 'pose:=amcl_pose')
    robot = Robot(network, site, START)
    poses = network.collect(PoseWithCovarianceStamped, 'amcl_pose', LATCHED)
    links = network.collect(TFMessage, '/tf', convert=lambda message: message.transforms[0])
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
                        messages.header(stamp_of(robot.scan) + 0.05, 'odom'), 'base_link', filtered
                    )
                ]
            )
        ),
    )

    def corrections():
        return [
            link for link in links if (link.header.frame_id, link.child_frame_id) == ('map', 'odom')
        ]

    network.until(
        lambda: (
            corrections()
            and close_to(
                planar(
                    matrix_of((link := corrections()[-1].transform).translation, link.rotation)
                ).then(filtered),
                START,
            )
        )
    )
    assert min(abs(stamp_of(corrections()[-2]) - 1.0 - stamp_of(pose)) for pose in poses) < 1e-5
    network.call(Empty, 'request_nomotion_update', Empty.Request())
    network.call(Empty, 'reinitialize_global_localization', Empty.Request())
    network.until(lambda: poses[-1].pose.covariance[0] > 1)


def test_a_map_that_is_not_latched_is_named_and_then_received(network):
    network.publisher(OccupancyGrid, 'map')
    planner = network.start('planner')
    network.until(lambda: 'probe does not latch /map' in planner.output)
    network.repeat(
        'map',
        messages.occupancy_grid(MAP, workshop()),
        lambda: 'waiting for a goal' in planner.output,
    )
    assert planner.poll() is None


def test_navigate_to_pose_with_feedback_preemption_and_cancel(network, workshop_file):
    action = pytest.importorskip('nav2_msgs.action').NavigateToPose
    network.start('stack', map=workshop_file)
    server = network.start('navigate_to_pose')
    robot = Robot(network, workshop(), START)
    client = ActionClient(network.node, action, 'navigate_to_pose')
    feedback = []
    network.until(lambda: client.server_is_ready() and robot.statuses)
    robot.wait_ticks(10)

    def done(future):
        network.until(future.done)
        return future.result()

    def send(pose, frame='map'):
        goal = action.Goal(pose=messages.stamped_pose(messages.header(0, frame), pose))
        return done(client.send_goal_async(goal, lambda message: feedback.append(message.feedback)))

    assert not send(Pose(2, 2, 0), 'elsewhere').accepted
    refused = done(send(Pose(3, 4.3, 0)).get_result_async())
    assert refused.status == GoalStatus.STATUS_ABORTED and 'obstacle' in refused.result.error_msg
    first = send(Pose(7, 2, 0)).get_result_async()
    network.until(lambda: robot.moving and feedback and 3 < feedback[-1].distance_remaining < 6.5)
    assert close_to(
        pose_of(feedback[-1].current_pose.pose)._replace(yaw=0),
        robot.base.pose._replace(yaw=0),
        0.5,
    )
    second = send(Pose(7, 1, 0))
    assert done(first).status == GoalStatus.STATUS_ABORTED
    network.until(lambda: robot.status['goal']['pose']['y'] == 1)
    done(second.cancel_goal_async())
    assert done(second.get_result_async()).status == GoalStatus.STATUS_CANCELED
    network.until(lambda: robot.goal_state == 'cancelled' and not robot.moving)
    goal = robot.base.pose.then(Pose(0.6, 0, 0))
    assert done(send(goal).get_result_async()).status == GoalStatus.STATUS_SUCCEEDED
    assert abs(robot.base.pose.position - goal.position) < 0.15
    client.destroy()
    assert server.stop() == 0 and 'Traceback' not in server.output
