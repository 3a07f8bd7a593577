"""What the live scan forbids. It overrules the belief, and needs no map."""

import numpy as np

from rusty_nav.arrays import Floats, Mask, Points
from rusty_nav.control.blind_spots import LEG, hiding_places
from rusty_nav.sensing.observation import Observation
from rusty_nav.sensing.scans import Scan

SEEN_WIDTH = 0.85  # the share of the robot's width that the lidar must cover
SAME_SURFACE = 0.04  # m between neighbouring ranges that are averaged, against noise
SPACING = 0.025


class Surroundings:
    """Obstacles and unseen places within `reach` of the robot, in the base's frame."""

    def __init__(self, observation: Observation, radius: float, reach: float) -> None:
        self._radius = radius
        scans = observation.scans
        self.sight = min(scan.range_max - abs(scan.origins[0]) for scan in scans) - radius
        points = np.concatenate([observation.cloud, *(_obstacles(scan, radius) for scan in scans)])
        self._points = _sparse(points[abs(points) < reach + radius])
        self._hiding = hiding_places(observation.views, radius, reach)

    def gaps(self, path: Points, margin: float) -> tuple[Floats, Mask]:
        """At each place, the room around the robot, and whether it may go there.

        What is already within the margin only forbids coming closer, so the robot can drive clear.
        """
        if not len(self._points):
            return np.full(path.shape, np.inf), np.ones(path.shape, bool)
        needed = self._radius + margin
        nearest = np.sqrt(
            np.maximum(_squared_distances(self._points, path).min(axis=0), 0)
        ).reshape(path.shape)
        close = abs(self._points) < needed
        if not close.any():
            return nearest - self._radius, nearest >= needed
        least = np.minimum(abs(self._points), needed).astype(np.float32) ** 2 - 1e-6
        allowed = (_squared_distances(self._points, path) >= least[:, None]).all(axis=0)
        return nearest - self._radius, allowed.reshape(path.shape)

    def seen(self, path: Points) -> Mask:
        """Whether the robot can be at each place without touching a leg that it cannot see."""
        if not len(self._hiding):
            return np.ones(path.shape, bool)
        nearest = _squared_distances(self._hiding, path).min(axis=0).reshape(path.shape)
        return np.asarray(nearest >= (SEEN_WIDTH * self._radius + LEG) ** 2)

    @property
    def blind_ahead(self) -> bool:
        return not self.seen(self._radius * np.linspace(0, 1, 9) + 0j).all()

    @property
    def gap_ahead(self) -> float:
        return float(abs(self._points[self._points.real > 0]).min(initial=np.inf) - self._radius)


def _obstacles(scan: Scan, radius: float) -> Points:
    returned, close = scan.returned, scan.ranges == -np.inf
    points = scan.origins[returned] + scan.directions[returned] * _smoothed(scan.ranges[returned])
    # What is too close may be right at the lidar, or anywhere out to the robot's rim.
    least = min(max(scan.range_min, SPACING), radius)
    at_lidar = scan.origins[close] + scan.directions[close] * least
    return np.concatenate([points, at_lidar, radius * scan.directions[close]])


def _squared_distances(points: Points, path: Points) -> Floats:
    """Points × places, as one matrix product."""
    path = path.ravel()
    left = np.array(
        [-2 * points.real, -2 * points.imag, abs(points) ** 2, np.ones(len(points))], np.float32
    )
    right = np.array([path.real, path.imag, np.ones(len(path)), abs(path) ** 2], np.float32)
    return np.asarray(left.T @ right)


def _smoothed(ranges: Floats) -> Floats:
    if len(ranges) < 5:
        return ranges
    window = np.array([ranges[shift : len(ranges) - 4 + shift] for shift in range(5)])
    one_surface = window.max(axis=0) - window.min(axis=0) < SAME_SURFACE
    return np.concatenate(
        [ranges[:2], np.where(one_surface, window.mean(axis=0), ranges[2:-2]), ranges[-2:]]
    )


def _sparse(points: Points) -> Points:
    """One point per small square: the one nearest to the robot."""
    points = points[np.argsort(abs(points))]
    return points[np.unique(np.rint(points / SPACING), return_index=True)[1]]
