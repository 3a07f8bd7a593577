"""A robot on the probe node, in real time, whose drivers a test can break."""

import array
import time
from dataclasses import replace

import numpy as np
from geometry_msgs.msg import PoseStamped, Twist
from sensor_msgs.msg import JointState, PointCloud2, PointField
from tf2_msgs.msg import TFMessage

from rusty_nav.geometry.poses import Pose, wrap
from rusty_nav.geometry.velocity import STILL, Velocity
from rusty_nav.parameters import Limits, Model, Wheels
from rusty_nav.ros.convert import messages
from rusty_nav.ros.runtime.qos import LATCHED, RELIABLE, SENSOR
from rusty_nav.sensing.readings import Transform
from rusty_nav.simulation.drive_base import TICK, DriveBase
from rusty_nav.simulation.lidars import Lidars
from rusty_nav.simulation.scene import Scene


class Robot:
    def __init__(
        self,
        network,
        site,
        pose,
        *,
        takes=Twist,
        namespace='',
        prefix='',
        encoders='odom',
        beams=360,
        mounted=True,
        **lidar,
    ):
        self._network = network
        self._namespace = namespace
        self._prefix = prefix
        self._encoders = encoders
        self.base = DriveBase(
            Scene(site), Model(), 0.0, Limits(), Wheels(), np.random.default_rng(0)
        )
        self._lidars = Lidars(
            {'lidar_beams': beams, 'lidar_delay': 0, **lidar},
            self.base.scene,
            np.random.default_rng(1),
        )
        self.base.place(pose)
        self.silent, self.clock_offset, self.lidar_skew = set(), 0.0, 0.0
        self.commands, self.latencies, self.ticks, self._scanned = [], [], 0, None
        self.statuses, self._requests = network.records(self.topic('status')), 0
        network.node.create_subscription(takes, self.topic('cmd_vel'), self._on_command, RELIABLE)
        network.node.create_timer(TICK, self._tick)
        if mounted:
            mount = messages.transform(
                Transform.in_plane(0, prefix + 'base_link', prefix + 'laser', Pose())
            )
            network.node.create_publisher(TFMessage, '/tf_static', LATCHED).publish(
                TFMessage(transforms=[mount])
            )

    def topic(self, name):
        return f'{self._namespace}/{name}'.lstrip('/')

    @property
    def status(self):
        return self.statuses[-1] if self.statuses else {'activity': '', 'reason': '', 'goal': None}

    @property
    def goal_state(self):
        return (self.status['goal'] or {}).get('state')

    @property
    def moving(self):
        return self.base.velocity.speed > 0.1

    def go_to(self, pose):
        """Give a goal, and wait until the controller has it."""
        self._requests += 1
        message = messages.stamped_pose(messages.header(self._requests, 'map'), pose)
        self._network.publisher(PoseStamped, self.topic('goal_pose')).publish(message)
        self._network.repeat(
            self.topic('goal_pose'),
            message,
            lambda: (self.status['goal'] or {}).get('request') == self._requests,
        )

    def wait_for_zero(self):
        count = len(self.commands)
        self._network.until(lambda: len(self.commands) > count and self.commands[-1] == STILL)

    def wait_ticks(self, count):
        end = self.ticks + count
        self._network.until(lambda: self.ticks >= end, timeout=60 + 2 * count * TICK)

    def _on_command(self, message):
        twist = getattr(message, 'twist', message)
        self.commands.append(Velocity(twist.linear.x, twist.angular.z))
        self.base.command(self.commands[-1])
        if self._scanned and self.commands[-1] != STILL:
            self.latencies.append(time.perf_counter() - self._scanned)
            self._scanned = None

    def _publish(self, name, message, qos=RELIABLE):
        if name not in self.silent:
            self._network.publisher(type(message), self.topic(name), qos).publish(message)

    def _tick(self):
        self.base.tick()
        self.ticks, stamp = self.ticks + 1, time.time() + self.clock_offset
        if self._encoders == 'odom':
            frames = self._prefix + 'odom', self._prefix + 'base_link'
            link = Transform.in_plane(stamp, *frames, self.base.encoders.pose)
            self._publish('odom', messages.odometry(link))
        else:
            wrapped = [wrap(angle) for angle in self.base.encoders.angles]
            self._publish(
                'joint_states',
                JointState(
                    header=messages.header(stamp, ''),
                    name=['wheel_left_joint', 'wheel_right_joint'],
                    position=wrapped,
                ),
            )
        for scan in self._lidars.tick(self.base.pose, self.base.time, stamp + self.lidar_skew):
            self.scan = messages.laser_scan(replace(scan, frame=self._prefix + scan.frame))
            self._scanned = time.perf_counter()
            self._publish('scan', self.scan, SENSOR)


def cloud_message(stamp, frame, points):
    """Rows of x, y and z, padded to 16 bytes as cameras send them."""
    padded = np.zeros((len(points), 4), np.float32)
    padded[:, :3] = points
    fields = [
        PointField(name=name, offset=4 * at, datatype=PointField.FLOAT32, count=1)
        for at, name in enumerate('xyz')
    ]
    return PointCloud2(
        header=messages.header(stamp, frame),
        height=1,
        width=len(points),
        fields=fields,
        point_step=16,
        row_step=16 * len(points),
        data=array.array('B', padded.tobytes()),
    )
