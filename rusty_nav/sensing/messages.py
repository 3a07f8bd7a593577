"""Reading standard messages, live or recorded. Only their fields count, so no ROS is needed."""

import math
from typing import Any

import numpy as np

from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.transforms import planar, rigid_matrix
from rusty_nav.sensing.readings import JointAngles, RawCloud, RawScan, Transform

MAX_BEAMS, MAX_POINTS = 100_000, 4_000_000
FLOATS = {7: 'f4', 8: 'f8'}  # by PointField's datatype


def stamp_of(message: Any) -> float:
    """The seconds in a message's header."""
    return float(message.header.stamp.sec + message.header.stamp.nanosec * 1e-9)


def pose_of(message: Any) -> Pose:
    """From a geometry_msgs Pose."""
    return planar(rigid_matrix(*_numbers(message.position, message.orientation)))


def read_transforms(message: Any) -> list[Transform]:
    """From a TFMessage."""
    return [
        _transform(each, each.transform.translation, each.transform.rotation)
        for each in message.transforms
    ]


def read_odometry(message: Any) -> Transform:
    return _transform(message, message.pose.pose.position, message.pose.pose.orientation)


def read_joints(message: Any) -> JointAngles:
    return JointAngles(stamp_of(message), message.name, message.position)


def read_scan(message: Any, topic: str = 'scan') -> RawScan:
    first, step = float(message.angle_min), float(message.angle_increment)
    low, high = float(message.range_min), float(message.range_max)
    if count := len(message.ranges):
        angles_fit = abs(first) < 100 and abs(step) * (count - 1) < 7 and (step or count == 1)
        if count > MAX_BEAMS:
            raise InputError(f'its {count:,} beams are past the limit of {MAX_BEAMS:,}')
        if not (angles_fit and 0 <= low < high):
            raise InputError("the scan's angles or range limits make no sense")
        last = message.angle_max if math.isfinite(message.angle_max) else 0
        # Drivers count angle_max differently by a beam or two, but not by a tenth of the sweep.
        mismatch = abs(math.remainder(first + step * count - last, math.tau))
        if message.angle_max and mismatch >= 0.3 + 2 * abs(step):
            raise InputError("the scan's number of ranges disagrees with its angles")
    with np.errstate(invalid='ignore'):  # some drivers send signalling NaNs
        ranges = np.array(message.ranges, float)
    frame, pace = message.header.frame_id.lstrip('/'), float(message.time_increment)
    return RawScan(stamp_of(message), frame, first, step, ranges, low, high, pace, topic)


def read_cloud(message: Any, topic: str) -> RawCloud:
    shape, strides = (message.height, message.width), (message.row_step, message.point_step)
    if math.prod(shape) > MAX_POINTS:
        raise InputError(f'its {math.prod(shape):,} points are past the limit of {MAX_POINTS:,}')
    fields = {field.name: field for field in message.fields}
    order = '>' if message.is_bigendian else '<'
    try:
        coordinates = tuple(
            np.ndarray(
                shape,
                order + FLOATS[field.datatype],
                message.data,
                field.offset * all(shape),
                strides,
            ).reshape(-1)
            for field in (fields[name] for name in 'xyz')
        )
    except KeyError:
        raise InputError('it needs floating-point fields x, y and z') from None
    except (TypeError, ValueError):
        raise InputError('its size disagrees with its data') from None
    return RawCloud(stamp_of(message), message.header.frame_id.lstrip('/'), coordinates, topic)


def _transform(message: Any, position: Any, rotation: Any) -> Transform:
    parent, child = message.header.frame_id.lstrip('/'), message.child_frame_id.lstrip('/')
    return Transform(stamp_of(message), parent, child, *_numbers(position, rotation))


def _numbers(
    position: Any, rotation: Any
) -> tuple[tuple[float, float, float], tuple[float, float, float, float]]:
    return (position.x, position.y, position.z), (rotation.x, rotation.y, rotation.z, rotation.w)
