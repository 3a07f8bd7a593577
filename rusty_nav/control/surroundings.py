"""What the live scan forbids. It overrules the belief, and needs no map."""

import math

import numpy as np

from rusty_nav.arrays import Floats, Ints, Mask, Points
from rusty_nav.sensing.scans import Scan

STAYS = 4  # beams side by side, or scans in a row, before "too close" is believed
BLIND_GAP = math.radians(8)
BLIND_BEAMS = 6.5  # fewer invalid beams than this in a row are scatter, not a blind sector
SEEN_WIDTH = 0.85  # the share of the robot's width that the lidar must cover
SAME_SURFACE = 0.04  # m between neighbouring ranges that are averaged, against noise
SPACING = 0.025


class CloseReturns:
    """Tells a return that stays too close from a stray −inf."""

    def __init__(self) -> None:
        self._scans_in_a_row: Ints = np.zeros(0, int)

    def update(self, scan: Scan) -> Mask:
        close, before = scan.ranges == -np.inf, self._scans_in_a_row
        if not close.any():
            self._scans_in_a_row = before[:0]
            return close
        before = (
            before[np.arange(len(close)) * len(before) // len(close)] if len(before) else 0 * close
        )
        self._scans_in_a_row = (before + 1) * close
        side_by_side = np.convolve(close, np.ones(STAYS))[STAYS - 1 :] == STAYS
        return (np.convolve(side_by_side, np.ones(STAYS))[: len(close)] > 0) | (
            self._scans_in_a_row >= STAYS
        )


class Surroundings:
    """Obstacles and blind directions within `reach` of the robot, in the base's frame."""

    def __init__(self, scan: Scan, too_close: Mask, radius: float, reach: float) -> None:
        self._radius = radius
        self.sight = scan.range_max - abs(scan.origin) - radius
        points = scan.origin + scan.directions[scan.returned] * _smoothed(
            scan.ranges[scan.returned]
        )
        # What is too close may be right at the lidar, or anywhere out to the robot's rim.
        close = scan.directions[too_close]
        at_lidar = scan.origin + close * np.clip(scan.range_min, SPACING, radius)
        points = np.concatenate([points[abs(points) < reach + radius], at_lidar, radius * close])
        self._points = _sparse(points)
        self._blind = radius * _blind_directions(scan)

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
        """Whether the robot can be at each place without entering a direction that is unseen."""
        if not len(self._blind):
            return np.ones(path.shape, bool)
        nearest = _squared_distances(self._blind, path).min(axis=0).reshape(path.shape)
        return np.asarray(nearest >= (SEEN_WIDTH * self._radius) ** 2)

    @property
    def blind_ahead(self) -> bool:
        return not self.seen(self._radius * np.linspace(0, 1, 9) + 0j).all()

    @property
    def gap_ahead(self) -> float:
        return float(abs(self._points[self._points.real > 0]).min(initial=np.inf) - self._radius)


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


def _blind_directions(scan: Scan) -> Points:
    """Unit vectors that fill each sector with no valid beam, such as the one behind the lidar."""
    bearings = np.sort(np.angle(scan.directions[~np.isnan(scan.ranges)]))
    if len(bearings) < 2:
        return np.exp(1j * np.arange(0, math.tau, BLIND_GAP))
    pitch = abs(np.angle(scan.directions[1] / scan.directions[0]))
    widths = np.diff(bearings, append=bearings[0] + math.tau)
    blind = widths > np.clip(BLIND_BEAMS * pitch, BLIND_GAP, 4 * BLIND_GAP)
    if not blind.any():
        return np.zeros(0, complex)
    sectors = [
        first + np.linspace(0, width, 3 + int(width / BLIND_GAP))[1:-1]
        for first, width in zip(bearings[blind], widths[blind], strict=True)
    ]
    return np.exp(1j * np.concatenate(sectors))
