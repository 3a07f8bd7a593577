"""A robot with heavy sensors: the tests' base, interpolated between its ticks.

It has two 1,080-beam lidars at 40 Hz, odometry and /tf at 100 Hz, and 300,000 points at 10 Hz.
"""

import time

import numpy as np
from support.robot import Robot, cloud_message
from tf2_msgs.msg import TFMessage

from rusty_nav.geometry.poses import Pose
from rusty_nav.ros.convert import messages
from rusty_nav.ros.runtime.qos import LATCHED, RELIABLE, SENSOR
from rusty_nav.sensing.readings import RawScan, Transform
from rusty_nav.simulation.drive_base import TICK

PARAMETERS = {'scan_topics': '[scan, scan_rear]', 'cloud_topics': '[points]'}
LIDARS = {'scan': Pose(0.15, 0, 0), 'scan_rear': Pose(-0.15, 0, np.pi)}
ANGLES = np.radians(np.arange(-540, 540) / 4)
CAMERA_HEIGHT = 0.4
LEFT, UP = np.linspace(0.9, -0.9, 640), np.linspace(0.6, -0.6, 470)[:, None]


class HeavyRobot(Robot):
    def __init__(self, network, site, pose):
        super().__init__(network, site, pose, mounted=False)
        self._rng = np.random.default_rng(0)
        self._ends = [(pose, Pose())] * 2
        self._ticked = time.time()
        mounts = [Transform.in_plane(0, 'base_link', *lidar) for lidar in LIDARS.items()]
        mounts.append(Transform(0, 'base_link', 'camera', (0, 0, CAMERA_HEIGHT), (0, 0, 0, 1)))
        message = TFMessage(transforms=[*map(messages.transform, mounts)])
        network.publisher(TFMessage, '/tf_static', LATCHED).publish(message)
        for period, send in ((0.01, self._odometry), (0.025, self._scans), (0.1, self._cloud)):
            network.node.create_timer(period, send)

    def _tick(self):
        self.base.tick()
        self.ticks, self._ticked = self.ticks + 1, time.time()
        self._ends = [self._ends[1], (self.base.pose, self.base.encoders.pose)]

    def _poses(self, now):
        share = min((now - self._ticked) / TICK, 1)
        return [
            old.then(Pose(*(share * np.array(old.motion_to(new)))))
            for old, new in zip(*self._ends, strict=True)
        ]

    def _send(self, topic, message, qos):
        self._network.publisher(type(message), topic, qos).publish(message)

    def _odometry(self):
        now = time.time()
        link = Transform.in_plane(now, 'odom', 'base_link', self._poses(now)[1])
        self._send('odom', messages.odometry(link), RELIABLE)
        self._send('/tf', TFMessage(transforms=[messages.transform(link)]), RELIABLE)

    def _scans(self):
        now, pace = time.time(), 0.025 / 1440
        for topic, mount in LIDARS.items():
            lidar = self._poses(now)[0].then(mount)
            ranges = self.base.scene.ranges(lidar.position, lidar.yaw + ANGLES, 20)
            ranges += self._rng.normal(0, 0.01, len(ranges))
            scan = RawScan(
                now - 1080 * pace, topic, ANGLES[0], np.radians(0.25), ranges, 0.05, 20.0, pace
            )
            self._send(topic, messages.laser_scan(scan), SENSOR)
        self._scanned = time.perf_counter()

    def _cloud(self):
        now = time.time()
        pose = self._poses(now)[0]
        to_walls = self.base.scene.ranges(pose.position, pose.yaw + np.arctan(LEFT), 8) / np.hypot(
            1, LEFT
        )
        depth = np.minimum(to_walls, np.where(UP < 0, CAMERA_HEIGHT / -UP, np.inf)).astype(
            np.float32
        )
        points = np.stack([depth, depth * np.float32(LEFT), depth * np.float32(UP)], axis=-1)
        self._send('points', cloud_message(now, 'camera', points.reshape(-1, 3)), RELIABLE)
