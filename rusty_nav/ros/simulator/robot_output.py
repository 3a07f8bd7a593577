"""What the simulated robot publishes, at either level."""

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState, LaserScan
from std_msgs.msg import String

from rusty_nav.geometry.poses import Pose
from rusty_nav.parameters import Episodes
from rusty_nav.ros.convert import messages, records
from rusty_nav.ros.runtime import tf
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.qos import LATCHED, RELIABLE
from rusty_nav.simulation.outputs import SimulatorOutput


class RobotOutput:
    def __init__(self, node: RustyNode) -> None:
        self._map_frame = node.stack.map_frame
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
        self.broadcast_static = tf.broadcaster(node, static=True)
        self.true_pose: Pose | None = None

    def publish(self, output: SimulatorOutput) -> None:
        self.true_pose = output.truth
        head = messages.header(output.odometry.stamp, self._map_frame)
        if self._clock_out:
            self._clock_out.publish(Clock(clock=head.stamp))
        self._odometry_out.publish(messages.odometry(output.odometry, output.velocity))
        self._broadcast([output.odometry])
        self._joints_out.publish(messages.joint_state(output.joints))
        self._truth_out.publish(messages.stamped_pose(head, output.truth))
        for scan in output.scans:
            self._scan_out.publish(messages.laser_scan(scan))
        if output.step:
            self._step_out.publish(records.write(output.step))
        if request := output.goal_request:
            asked = messages.header(request.stamp, self._map_frame)
            self._goal_out.publish(messages.stamped_pose(asked, request.pose))
