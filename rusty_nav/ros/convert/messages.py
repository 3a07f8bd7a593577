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
from nav_msgs.msg import OccupancyGrid, Odometry
from sensor_msgs.msg import JointState, LaserScan
from std_msgs.msg import Header

from rusty_nav.arrays import Floats
from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.velocity import STILL, Velocity
from rusty_nav.sensing.messages import pose_of
from rusty_nav.sensing.readings import JointAngles, RawScan, Transform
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


def transform(link: Transform) -> TransformStamped:
    message = TransformStamped(header=header(link.stamp, link.parent), child_frame_id=link.child)
    shift, turn = message.transform.translation, message.transform.rotation
    shift.x, shift.y, shift.z = map(float, link.translation)
    turn.x, turn.y, turn.z, turn.w = map(float, link.rotation)
    return message


def odometry(link: Transform, velocity: Velocity = STILL) -> Odometry:
    message = Odometry(header=header(link.stamp, link.parent), child_frame_id=link.child)
    place, turn = message.pose.pose.position, message.pose.pose.orientation
    place.x, place.y, place.z = map(float, link.translation)
    turn.x, turn.y, turn.z, turn.w = map(float, link.rotation)
    message.twist.twist.linear.x, message.twist.twist.angular.z = map(float, velocity)
    return message


def joint_state(joints: JointAngles) -> JointState:
    return JointState(
        header=header(joints.stamp, ''), name=joints.names, position=list(joints.positions)
    )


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


def laser_scan(scan: RawScan) -> LaserScan:
    return LaserScan(
        header=header(scan.stamp, scan.frame),
        angle_min=scan.angle_min,
        angle_max=scan.angle_min + scan.angle_increment * (len(scan.ranges) - 1),
        angle_increment=scan.angle_increment,
        time_increment=scan.time_increment,
        range_min=scan.range_min,
        range_max=scan.range_max,
        ranges=array.array('f', scan.ranges.astype(np.float32).tobytes()),
    )
