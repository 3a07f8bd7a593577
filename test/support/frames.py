"""Transforms and scans, written briefly."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from rusty_nav.sensing.readings import RawScan, Transform
from rusty_nav.sensing.sensors import Sensors


def link(parent, child, x=0.0, y=0.0, z=0.0, roll=0.0, pitch=0.0, yaw=0.0, stamp=0.0):
    rotation = tuple(Rotation.from_euler('xyz', [roll, pitch, yaw]).as_quat())
    return Transform(stamp, parent, child, (x, y, z), rotation)


def sensors_with(*static, **values):
    sensors = Sensors(values)
    sensors.add_transforms(static, 0, static=True)
    return sensors


def ring(stamp, frame='laser', distance=2.0):
    """A scan of a round room, which differs a little from stamp to stamp."""
    ranges = np.full(360, distance + 1e-6 * (stamp % 7))
    return RawScan(stamp, frame, -math.pi, math.tau / 360, ranges, 0.05, 10)
