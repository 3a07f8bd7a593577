"""The Bayes update on a lattice of (x, y, heading): prior × likelihood, cell by cell.

The likelihood is Thrun, Burgard and Fox's likelihood field (Probabilistic Robotics, section 6.4).
Tracking evaluates a patch of the lattice around each mode. `search` evaluates all of it.
"""

import math
from functools import lru_cache

import numpy as np

from rusty_nav.arrays import Floats, Ints, Points
from rusty_nav.localization.modes import Modes
from rusty_nav.localization.wall_map import LATTICE, SCORE_LEVELS, WallMap

BEAMS = 48
TURN = math.radians(2)
DEVIATIONS = 3
MAX_HALF_WIDTHS = (14, 14, 24)
MAX_LOOKUPS = 2_000_000  # per update; with more modes, each gets a smaller patch


def along_outline(points: Points, count: int) -> Points:
    """At most so many points, evenly spaced along the outline, so near walls do not dominate."""
    if len(points) <= count:
        return points
    length = np.minimum(abs(points[1:] - points[:-1]), 0.3).cumsum()
    return points[np.searchsorted(length, (np.arange(count) + 0.5) * (length[-1] / count))]


@lru_cache(maxsize=64)
def _patch(half_x: int, half_y: int, half_turn: int) -> tuple[Ints, Ints, Floats, Floats]:
    """A patch's columns, rows and turns, and its cells as offsets in x, y and heading."""
    turn, row, column = np.mgrid[
        -half_turn : half_turn + 1, -half_y : half_y + 1, -half_x : half_x + 1
    ]
    offsets = np.stack([column * LATTICE, row * LATTICE, turn * TURN]).reshape(3, -1)
    return column[0].ravel(), row[0].ravel(), np.exp(1j * TURN * turn[:, 0, 0]), offsets


def best_in_patches(walls: WallMap, prior: Modes, points: Points) -> Floats:
    """For each mode, the offset in x, y and heading to the cell of highest posterior."""
    points, pitch = along_outline(points, BEAMS), np.array([LATTICE, LATTICE, TURN])
    covariances = prior.covariances[:, :3, :3]
    deviations = np.sqrt(covariances.diagonal(axis1=1, axis2=2).max(axis=0))
    halves = np.minimum(np.rint(DEVIATIONS * deviations / pitch), MAX_HALF_WIDTHS).astype(int)
    while halves.any() and (2 * halves + 1).prod() * len(prior) * len(points) > MAX_LOOKUPS:
        halves[halves.argmax()] -= 1
    if not halves.any():
        return np.zeros((len(prior), 3))
    columns, rows, turns, offsets = _patch(*halves.tolist())
    width = walls.lattice_scores.shape[1]
    rotations = np.exp(1j * prior.yaws)[:, None] * turns
    ends = (prior.positions[:, None] + points[:, None, None] * rotations) * (1 / LATTICE)
    centres = ends.imag.astype(np.intp) * width + np.minimum(
        np.maximum(ends.real, 0), width
    ).astype(np.intp)
    fits = walls.lattice_scores.take(centres[..., None] + (rows * width + columns), mode='clip')
    scores = fits.sum(axis=0, dtype=np.uint16).reshape(len(prior), -1)
    log_likelihood = scores * (1 / SCORE_LEVELS)
    information = np.linalg.inv(covariances + np.diag(pitch**2 / 12))
    log_prior = -0.5 * ((information @ offsets) * offsets).sum(axis=1)
    return np.asarray(offsets.T[(log_prior + log_likelihood).argmax(axis=1)])
