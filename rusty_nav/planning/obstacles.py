"""What the robot keeps seeing where the map has floor."""

import math
from collections.abc import Callable

import numpy as np

from rusty_nav.arrays import Floats, Ints, Mask, Points
from rusty_nav.geometry.poses import Pose
from rusty_nav.sensing.depth import MEMORY_REACH
from rusty_nav.sensing.observation import Observation
from rusty_nav.sensing.scans import Scan
from rusty_nav.world.cells import Cells
from rusty_nav.world.grid import OFF_GRID

MARKING_RANGE = 5.0  # further off, an error of heading would smear walls onto the floor
STAYING = 1.5  # s in one place; someone who walks past never gets there
GLIMPSE = 3.0  # s after which a point that did not stay is forgotten
SEEN_PAST = 0.2  # m that beams must go on beyond a point, to show that it is gone
LOOKS_TO_CLEAR = 3
SPACING = 0.05

POINT = np.dtype(
    [('key', complex), ('at', complex), ('first', float), ('last', float), ('clear', int)]
)


class Obstacles:
    def __init__(self, cells: Cells, radius: float) -> None:
        self._cells, self._radius = cells, radius
        self._points = np.zeros(0, POINT)

    def __len__(self) -> int:
        return len(self._points)

    @property
    def standing(self) -> Points:
        return self._points['at'][self._points['last'] - self._points['first'] >= STAYING]

    def observe(
        self, seen: Points, is_gone: Callable[[Points], Mask], pose: Pose, now: float
    ) -> None:
        """`seen` is in the base's frame, as are the points that `is_gone` is asked about."""
        points = self._points
        points['clear'] += is_gone(pose.to_child(points['at']))
        stayed = points['last'] - points['first'] >= STAYING
        kept = np.where(
            stayed,
            points['clear'] < LOOKS_TO_CLEAR,
            (points['clear'] == 0) & (abs(now - points['last']) < GLIMPSE),
        )
        self._points = points[kept]
        ends = pose.to_parent(seen[abs(seen) < MARKING_RANGE])
        index = self._cells.grid.index_at(ends)
        self._mark(ends[(index != OFF_GRID) & self._cells.free.take(index)], now, now)

    def add_surroundings(self, seen: Points, pose: Pose, now: float) -> None:
        """Count all that is close as standing, mapped or not: the gap is tighter than mapped."""
        self._mark(pose.to_parent(seen[abs(seen) < 4 * self._radius]), now - 2 * STAYING, now)

    def forget_unseen_since(self, then: float) -> None:
        self._points = self._points[self._points['last'] >= then]

    def _mark(self, ends: Points, since: float, now: float) -> None:
        keys, first = np.unique(np.rint(ends / SPACING), return_index=True)
        fresh = np.zeros(len(keys), POINT)
        fresh['key'] = keys
        fresh['at'] = ends[first]
        fresh['first'] = since
        fresh['last'] = now
        _, known, again = np.intersect1d(self._points['key'], keys, True, return_indices=True)
        fresh['first'][again] = self._points['first'][known].clip(max=since)
        fresh['at'][again] = self._points['at'][known]  # so that noise does not cause re-solves
        self._points = np.concatenate([np.delete(self._points, known), fresh])

    def free_cells(self) -> Mask:
        """The map's free cells, less those where the robot would touch a standing obstacle."""
        grid, standing = self._cells.grid, self.standing
        reach = math.ceil(self._radius / grid.resolution)
        row, column = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)
        around = (column + 1j * row) * grid.resolution * np.exp(1j * grid.origin.yaw)
        index = grid.index_at(standing[:, None] + around)
        free = self._cells.free.copy()
        gaps: Floats = abs(grid.centres(index) - standing[:, None])
        touching: Mask = (index != OFF_GRID) & (gaps < self._radius)
        free.flat[index[touching]] = False
        return free


def seen_past(observation: Observation, points: Points) -> Mask:
    """Whether some lidar shows that each point is gone."""
    return np.asarray(np.any([_seen_past(scan, points) for scan in observation.scans], axis=0))


def missing_from_cloud(observation: Observation, points: Points) -> Mask:
    """A lidar passes over a low box, so only the depth sensors can tell that it is gone."""
    squares, shown = ((each / (2 * SPACING)).round() for each in (points, observation.cloud))
    beside = (np.arange(-1, 2)[:, None] + 1j * np.arange(-1, 2)).ravel()
    still_there: Mask = np.isin(squares[:, None] + beside, np.unique(shown))
    return np.asarray(~still_there.any(axis=1) & (abs(points) < MEMORY_REACH - SEEN_PAST))


def _seen_past(scan: Scan, points: Points) -> Mask:
    """Whether the beams to either side of each point, in the base's frame, go on beyond it."""
    valid = ~np.isnan(scan.ranges)
    if valid.sum() < 4 or not len(points):
        return np.zeros(len(points), bool)
    bearings = np.angle(scan.directions[valid])
    order, offsets = np.argsort(bearings), points - scan.origins.mean()
    next_beam: Ints = np.searchsorted(bearings[order], np.angle(offsets))
    neighbours: Ints = (next_beam[:, None] + np.arange(-2, 2)) % len(order)
    beside = order[neighbours]
    reach: Floats = np.minimum(scan.ranges[valid][beside], scan.range_max).min(axis=1)
    turns: Points = scan.directions[valid][beside] * offsets.conj()[:, None]
    in_view = abs(np.angle(turns)).max(axis=1) < 0.2
    return np.asarray(in_view & (reach > abs(offsets) + SEEN_PAST))
