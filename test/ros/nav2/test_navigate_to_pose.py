import pytest

pytest.importorskip('rclpy')

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from support.drives import close_to
from support.robot import Robot
from support.worlds import workshop

from rusty_nav.geometry.poses import Pose
from rusty_nav.ros.convert import messages
from rusty_nav.sensing.messages import pose_of

START = Pose(1.5, 2, 0.4)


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

    assert 'elsewhere' in done(send(Pose(2, 2, 0), 'elsewhere').get_result_async()).result.error_msg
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
