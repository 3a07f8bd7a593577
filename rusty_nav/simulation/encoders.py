"""Simulated wheel encoders. They drift, and see neither slip nor bumps."""

import numpy as np

from rusty_nav.geometry.poses import Pose
from rusty_nav.parameters import Stack, Wheels
from rusty_nav.sensing.readings import JointAngles, Transform
from rusty_nav.sensing.wheels import WheelOdometry

DISTANCE_BIAS, HEADING_BIAS = 0.01, 0.01  # per metre driven, fixed for a robot
NOISE = 0.01  # per root of a metre or radian


class Encoders:
    """`heading_limit` bounds the error of heading, which lets the grid level decode each move."""

    def __init__(
        self, wheels: Wheels, rng: np.random.Generator, heading_limit: float = np.inf
    ) -> None:
        self._wheels, self._rng, self._heading_limit = wheels, rng, heading_limit
        self._biases = rng.normal(0, [DISTANCE_BIAS, HEADING_BIAS]).tolist()
        self._heading_error, self._integrator = 0.0, WheelOdometry(wheels)
        self.angles, self.pose = (0.0, 0.0), Pose()

    def roll(self, distance: float, turn: float) -> None:
        noise = self._rng.normal(0, NOISE, 2).tolist()
        drift = self._biases[1] * distance + noise[1] * (abs(distance) + abs(turn)) ** 0.5
        error = min(max(self._heading_error + drift, -self._heading_limit), self._heading_limit)
        turn, self._heading_error = turn + error - self._heading_error, error
        distance += self._biases[0] * distance + noise[0] * abs(distance) ** 0.5
        spread, radius = turn * self._wheels.wheel_track / 2, self._wheels.wheel_radius
        left, right = (distance - spread) / radius, (distance + spread) / radius
        self.angles = self.angles[0] + left, self.angles[1] + right
        self.pose = self.pose.then(self._integrator.motion(left, right))

    def odometry(self, stamp: float, stack: Stack) -> Transform:
        return Transform.in_plane(stamp, stack.odom_frame, stack.base_frame, self.pose)

    def joints(self, stamp: float) -> JointAngles:
        sides = self._wheels.left_joint, self._wheels.right_joint
        return JointAngles(stamp, [f'{side}_wheel_joint' for side in sides], self.angles)
