"""The Bayes update on a lattice of (x, y, heading): prior × likelihood, cell by cell.

The likelihood is Thrun, Burgard and Fox's likelihood field (Probabilistic Robotics, section 6.4).
Tracking evaluates a patch of the lattice around each mode. A search evaluates all of it.
"""

import math
from functools import lru_cache

import numpy as np

from rusty_nav.arrays import Floats, Ints, Points
from rusty_nav.localization.modes import Modes
from rusty_nav.localization.wall_map import COARSE, LATTICE, SCORE_LEVELS, WallMap

PATCH_BEAMS, SEARCH_BEAMS = 48, 60
TURN, COARSE_TURN = math.radians(2), math.radians(4)
DEVIATIONS = 3
MAX_HALF_WIDTHS = (14, 14, 24)
MAX_LOOKUPS = 2_000_000  # per update; with more modes, each gets a smaller patch
SEARCH_REACH = 15.0
SEARCH_MARGIN = 0.8  # a peak with this share of the best score is worth refining
SEARCH_LEVELS = 4  # so that the sum over the beams fits a byte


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
    points, pitch = along_outline(points, PATCH_BEAMS), np.array([LATTICE, LATTICE, TURN])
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


def search(walls: WallMap, points: Points, most: int) -> Floats:
    """Every peak of the likelihood over the whole map, best first, as rows of x, y and heading."""
    reach = max(SEARCH_REACH, float(np.median(abs(points))))
    points = along_outline(points[abs(points) <= reach], SEARCH_BEAMS)
    floor_rows, floor_columns = np.nonzero(walls.coarse_floor)
    border = math.ceil(abs(points).max() / COARSE) + 1
    field = np.pad(
        np.rint(walls.coarse_scores * (SEARCH_LEVELS / SCORE_LEVELS)).astype(np.uint8), border
    )
    width, field = field.shape[1], field.ravel()
    cells = (floor_rows + border) * width + floor_columns + border
    first, span = cells[0], cells[-1] - cells[0] + 1
    yaws = np.arange(0, math.tau - 1e-9, COARSE_TURN)
    scores = np.empty((len(yaws), len(cells)), np.uint8)
    for index, yaw in enumerate(yaws):
        # Moving the robot by a cell moves each return by a cell, so a beam is a shifted view.
        ends, total = np.rint(points * np.exp(1j * yaw) / COARSE), np.zeros(span, np.uint8)
        for start in (first + ends.imag * width + ends.real).astype(int).tolist():
            total += field[start : start + span]
        scores[index] = total[cells - first]
    turn, cell = _peaks(scores, cells, width, most)
    return np.c_[
        (floor_columns[cell] + 0.5) * COARSE, (floor_rows[cell] + 0.5) * COARSE, yaws[turn]
    ]


def _peaks(scores: Ints, cells: Ints, width: int, most: int) -> tuple[Ints, Ints]:
    """The headings and cells that score well, and better than those beside them."""
    least = max(1, int(SEARCH_MARGIN * scores.max()))
    while least < scores.max() and np.count_nonzero(scores >= least) > 50 * most:
        least += 1
    turn, cell = np.nonzero(scores >= least)
    order = np.argsort(-scores[turn, cell].astype(int), kind='stable')[: 50 * most]
    around = [(t, r * width + c) for t in (-2, -1, 0, 1, 2) for r in (-1, 0, 1) for c in (-1, 0, 1)]
    peaks, covered = [], set[tuple[int, int]]()
    for rank, heading, place in zip(
        order.tolist(), turn[order].tolist(), cells[cell[order]].tolist(), strict=True
    ):
        if (heading, place) not in covered:
            peaks.append(rank)
            covered.update(((heading + t) % len(scores), place + step) for t, step in around)
            if len(peaks) == most:
                break
    return turn[peaks], cell[peaks]
