"""What the simulated robot publishes, at either level."""

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState, LaserScan
from std_msgs.msg import String

from rusty_nav.arrays import Floats
from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.velocity import STILL, Velocity
from rusty_nav.parameters import Episodes, Wheels
from rusty_nav.ros.convert import messages, records
from rusty_nav.ros.convert.records import Step
from rusty_nav.ros.runtime import tf
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.qos import LATCHED, RELIABLE
from rusty_nav.simulation.encoders import Encoders

LIDAR_FRAME = 'laser'


class RobotOutput:
    def __init__(self, node: RustyNode) -> None:
        self._stack, wheels = node.stack, Wheels.pick(node.values)
        self._joints = [f'{side}_wheel_joint' for side in (wheels.left_joint, wheels.right_joint)]
        self._odometry_out = node.advertise(Odometry, 'odom', RELIABLE)
        self._joints_out = node.advertise(JointState, 'joint_states', RELIABLE)
        self._scan_out = node.advertise(LaserScan, 'scan', RELIABLE)
        self._truth_out = node.advertise(PoseStamped, 'ground_truth', RELIABLE)
        self._step_out = node.advertise(String, 'episode', LATCHED)
        self._goal_out = node.advertise(PoseStamped, 'goal_pose', RELIABLE)
        self._clock_out = (
            node.advertise(Clock, '/clock', RELIABLE) if Episodes.pick(node.values).fast else None
        )
        self._broadcast = tf.broadcaster(node)
        mount = messages.transform(messages.header(0, self._stack.base_frame), LIDAR_FRAME, Pose())
        tf.broadcaster(node, static=True)(mount)
        self.true_pose: Pose | None = None

    def motion(
        self, stamp: float, encoders: Encoders, truth: Pose, velocity: Velocity = STILL
    ) -> None:
        head, self.true_pose = messages.header(stamp, self._stack.odom_frame), truth
        if self._clock_out:
            self._clock_out.publish(Clock(clock=head.stamp))
        odometry = Odometry(header=head, child_frame_id=self._stack.base_frame)
        odometry.pose.pose = messages.pose_message(encoders.pose)
        odometry.twist.twist.linear.x, odometry.twist.twist.angular.z = map(float, velocity)
        self._odometry_out.publish(odometry)
        self._broadcast(messages.transform(head, self._stack.base_frame, encoders.pose))
        self._joints_out.publish(
            JointState(
                header=messages.header(stamp, ''), name=self._joints, position=encoders.angles
            )
        )
        self._truth_out.publish(
            messages.stamped_pose(messages.header(stamp, self._stack.map_frame), truth)
        )

    def scan(
        self, stamp: float, first_angle: float, ranges: Floats, range_min: float, range_max: float
    ) -> None:
        self._scan_out.publish(
            messages.laser_scan(
                messages.header(stamp, LIDAR_FRAME), first_angle, ranges, range_min, range_max
            )
        )

    def step(self, step: Step) -> None:
        self._step_out.publish(records.write(step))

    def ask_for_goal(self, stamp: float, pose: Pose) -> None:
        self._goal_out.publish(
            messages.stamped_pose(messages.header(stamp, self._stack.map_frame), pose)
        )
