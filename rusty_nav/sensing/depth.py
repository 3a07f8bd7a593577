"""One source of point clouds: what it shows at the heights that the robot takes up.

A camera loses sight of a low box as the robot nears it. So what is close is remembered, until the
camera looks at that place again.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from rusty_nav.arrays import Floats, Ints, Points
from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.transforms import IDENTITY
from rusty_nav.sensing.cadence import Cadence, Fault
from rusty_nav.sensing.clocks import MAX_SCAN_DELAY, is_late
from rusty_nav.sensing.odometry import Odometry
from rusty_nav.sensing.readings import RawCloud

TIMEOUT, LONGEST_PERIOD = 0.35, 1.0  # s
REACH, MEMORY_REACH = 4.0, 2.5  # m
FLOOR, FLOOR_PER_METRE = 0.03, 0.01  # m above the floor that are noise, which grows with range
PITCH, LAYER = 0.025, 0.1  # m; the sides of a voxel, across and up
SIDE = round(2 * REACH / PITCH)
SECTOR = math.radians(4)
SECTORS = round(math.pi / SECTOR) + 1, round(math.tau / SECTOR)  # of elevation, and of bearing
VIEW_SAMPLES = 4000


class DepthSensor:
    def __init__(self, topic: str, radius: float, height: float) -> None:
        self.topic = topic
        self._radius = radius
        self._height = height
        self.cadence = Cadence(TIMEOUT, LONGEST_PERIOD)
        self.skew = 0.0
        self._stamp = -math.inf
        self._mount: Floats = IDENTITY
        self._in_view = np.zeros(SECTORS, bool)  # the directions that it has had points in
        self._nearest = math.inf  # the least range that it has shown
        self._blank = False
        self._places: Points = np.zeros(0, complex)  # in the odometry's frame
        self._heights: Floats = np.zeros(0)

    def add(self, raw: RawCloud, mount: Floats, odometry: Odometry, now: float) -> None:
        """`mount` is the sensor's pose on the floor under the base."""
        if is_late(raw.stamp, self._stamp) or not odometry:
            return
        self._stamp = raw.stamp
        self.cadence.hear(raw.stamp, now)
        self.skew = raw.stamp - odometry.stamp
        if abs(self.skew) > MAX_SCAN_DELAY:
            return
        pose = odometry.at(raw.stamp)
        with np.errstate(all='ignore'):  # invalid points are NaN or inf, and fail each comparison
            self._learn_view(raw, mount)
            if not self._blank:
                places, heights = self._voxels(raw, mount)
                self._forget_what_is_in_view(pose)
                self._places = np.r_[self._places, pose.to_parent(places)]
                self._heights = np.r_[self._heights, heights]

    def points(self, pose: Pose) -> Points:
        """In the frame of a base at this pose of the odometry."""
        return pose.to_child(self._places)

    def fault(self, now: float) -> Fault | None:
        if not self.cadence.is_fresh(now):
            return Fault(f'no fresh clouds on {self.topic}', self.topic)
        if self._blank:
            return Fault(f'{self.topic} has no valid points, so its sensor may be covered')
        if abs(self.skew) > MAX_SCAN_DELAY:
            return Fault(f'{self.topic} and odometry arrive {abs(self.skew):.1f} s apart')
        return None

    def _voxels(self, raw: RawCloud, mount: Floats) -> tuple[Points, Floats]:
        rows = mount.tolist()
        heights = _row_times(rows[2], raw.coordinates)
        between = np.flatnonzero((heights > FLOOR) & (heights < self._height))
        kept = [axis[between] for axis in raw.coordinates]
        x, y, heights = _row_times(rows[0], kept), _row_times(rows[1], kept), heights[between]
        distances: Floats = (x * x + y * y) ** 0.5
        real = (distances > self._radius) & (distances < REACH - PITCH)
        real &= heights > FLOOR + FLOOR_PER_METRE * distances
        real &= (kept[0] != 0) | (kept[2] != 0)  # some drivers put invalid points at the sensor
        occupied = np.zeros((math.ceil(self._height / LAYER) + 1, SIDE, SIDE), bool)
        row, column = _bins(y[real] + REACH, PITCH), _bins(x[real] + REACH, PITCH)
        occupied[_bins(heights[real], LAYER), row, column] = True
        layer, row, column = np.unravel_index(np.flatnonzero(occupied), occupied.shape)
        return (column + 0.5 + 1j * (row + 0.5)) * PITCH - REACH * (1 + 1j), (layer + 0.5) * LAYER

    def _learn_view(self, raw: RawCloud, mount: Floats) -> None:
        if abs(mount - self._mount).max() > 0.02:
            self._mount = mount
            self._in_view[:] = False
        stride = len(raw.coordinates[0]) // VIEW_SAMPLES | 1  # odd, so that no column is favoured
        x, y, z = mount[:3, :3] @ np.array([axis[::stride] for axis in raw.coordinates])
        ranges = (x * x + y * y + z * z) ** 0.5
        valid = np.isfinite(ranges) & (ranges > 0)
        # An empty cloud has been filtered, and shows that all is clear.
        self._blank = len(valid) > 0 and not valid.any()
        self._nearest = float(ranges.min(initial=self._nearest, where=valid))
        self._in_view[_sectors((x + 1j * y)[valid], z[valid])] = True

    def _forget_what_is_in_view(self, pose: Pose) -> None:
        near = np.flatnonzero(abs(self._places - pose.position) < MEMORY_REACH)
        offsets = pose.to_child(self._places[near]) - complex(*self._mount[:2, 3])
        rises = self._heights[near] - self._mount[2, 3]
        # The rim of the view is only partly seen.
        well_in_view = ndimage.minimum_filter(self._in_view, 3, mode=('nearest', 'wrap'))
        seen = well_in_view[_sectors(offsets, rises)]
        seen &= abs(offsets) ** 2 + rises**2 > (self._nearest + LAYER) ** 2
        kept = near[~seen]
        squares, layers = (self._places[kept] / PITCH).round(), _bins(self._heights[kept], LAYER)
        kept = kept[np.unique(squares + layers / 64, return_index=True)[1]]
        self._places, self._heights = self._places[kept], self._heights[kept]


def _row_times(row: list[float], coordinates: Sequence[Floats]) -> Floats:
    x, y, z = coordinates
    return np.asarray(row[0] * x + row[1] * y + row[2] * z + row[3])


def _bins(values: Floats, width: float) -> Ints:
    return (values * (1 / width)).astype(np.intp)


def _sectors(offsets: Points, rises: Floats) -> tuple[Ints, Ints]:
    elevations: Floats = np.arctan2(rises, abs(offsets))
    bearings: Floats = np.angle(offsets)
    return _bins(elevations + math.pi / 2, SECTOR), _bins(bearings + math.pi, SECTOR) % SECTORS[1]
