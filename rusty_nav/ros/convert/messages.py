"""Standard messages to and from our own types."""

import array
import math
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import (
    Point,
    PoseStamped,
    PoseWithCovarianceStamped,
    Quaternion,
    TransformStamped,
)
from geometry_msgs.msg import Pose as PoseMessage
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header

from rusty_nav.arrays import Floats
from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose
from rusty_nav.sensing.messages import pose_of
from rusty_nav.world.grid import checked_grid
from rusty_nav.world.occupancy import OccupancyMap

PLANAR = np.ix_([0, 1, 5], [0, 1, 5])  # x, y and yaw in a 6 × 6 covariance
MAX_VARIANCE = 1e6


def header(stamp: float, frame: str) -> Header:
    whole = math.floor(stamp)
    return Header(
        stamp=Time(sec=whole, nanosec=min(round((stamp - whole) * 1e9), 10**9 - 1)), frame_id=frame
    )


def quaternion(yaw: float) -> Quaternion:
    return Quaternion(z=math.sin(yaw / 2), w=math.cos(yaw / 2))


def point(position: complex) -> Point:
    return Point(x=float(position.real), y=float(position.imag))


def pose_message(pose: Pose) -> PoseMessage:
    return PoseMessage(position=point(pose.position), orientation=quaternion(pose.yaw))


def stamped_pose(head: Header, pose: Pose) -> PoseStamped:
    return PoseStamped(header=head, pose=pose_message(pose))


def pose_with_covariance(head: Header, pose: Pose, covariance: Floats) -> PoseWithCovarianceStamped:
    message, full = PoseWithCovarianceStamped(header=head), np.zeros((6, 6))
    full[PLANAR] = covariance
    message.pose.pose, message.pose.covariance = pose_message(pose), full.ravel()
    return message


def read_pose_with_covariance(message: Any) -> tuple[Pose, Floats]:
    covariance = np.reshape(message.pose.covariance, (6, 6))[PLANAR]
    if (
        not (abs(covariance) < MAX_VARIANCE).all()
        or np.linalg.eigvalsh(covariance + covariance.T).min() < -1e-9
    ):
        raise InputError('its covariance is not a finite covariance')
    return pose_of(message.pose.pose), (covariance + covariance.T) / 2


def transform(head: Header, child: str, pose: Pose) -> TransformStamped:
    message = TransformStamped(header=head, child_frame_id=child)
    message.transform.translation.x = float(pose.x)
    message.transform.translation.y = float(pose.y)
    message.transform.rotation = quaternion(pose.yaw)
    return message


def occupancy_grid(head: Header, site: OccupancyMap) -> OccupancyGrid:
    message, grid = OccupancyGrid(header=head), site.grid
    message.info.height, message.info.width = grid.shape
    message.info.resolution = float(grid.resolution)
    message.info.origin = pose_message(grid.origin)
    message.data = array.array('b', site.pixels.astype(np.int8).tobytes())
    return message


def read_map(message: Any) -> OccupancyMap:
    info = message.info
    resolution = float(f'{info.resolution:.7g}')  # the decimal that the float32 stood for
    grid = checked_grid(info.height, info.width, resolution, pose_of(info.origin))
    if len(message.data) != info.width * info.height:
        raise InputError(f'it is {info.width} × {info.height}, but has {len(message.data)} values')
    return OccupancyMap(grid, np.frombuffer(message.data, np.int8).reshape(grid.shape))


def laser_scan(
    head: Header, first_angle: float, ranges: Floats, range_min: float, range_max: float
) -> LaserScan:
    """A scan that goes once around."""
    step = math.tau / len(ranges)
    return LaserScan(
        header=head,
        angle_min=first_angle,
        angle_max=first_angle + math.tau - step,
        angle_increment=step,
        range_min=range_min,
        range_max=range_max,
        ranges=array.array('f', ranges.astype(np.float32).tobytes()),
    )
