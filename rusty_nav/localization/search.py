"""Searching the whole map for the poses that fit a scan. It is safe to run on a thread."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rusty_nav.arrays import Floats, Ints, Points
from rusty_nav.localization.fit import measure_fit
from rusty_nav.localization.lattice import along_outline
from rusty_nav.localization.matching import match
from rusty_nav.localization.modes import Modes
from rusty_nav.localization.motion_model import MotionModel
from rusty_nav.localization.wall_map import COARSE, SCORE_LEVELS, WallMap
from rusty_nav.sensing.observation import Observation

SEARCH_BEAMS, COARSE_TURN = 60, math.radians(4)
SEARCH_REACH = 15.0
SEARCH_MARGIN = 0.8  # a peak with this share of the best score is worth refining
SEARCH_LEVELS = 4  # so that the sum over the beams fits a byte
MAX_PEAKS, MAX_MODES = 4000, 1500
PEAK_COVARIANCE = np.diag([0.12, 0.12, 0.04]) ** 2
CONTENDER, EQUAL = 0.25, 0.04  # how far behind the best fit a pose is kept, and is just as good


class Found(NamedTuple):
    modes: Modes
    crowded_out: bool  # whether poses that fit just as well had to be left out


def find_modes(walls: WallMap, motion: MotionModel, observation: Observation) -> Found:
    modes = motion.modes_at(_likely_poses(walls, observation.points, MAX_PEAKS), PEAK_COVARIANCE)
    if not len(modes):
        return Found(modes, False)
    modes = match(walls, modes, observation)
    behind = measure_fit(walls, modes, observation).quality
    behind = behind.max() - behind
    peaks_ran_out = len(modes) == MAX_PEAKS and behind[-MAX_PEAKS // 20 :].min() < EQUAL
    best = np.argsort(behind)[: 2 * MAX_MODES]
    modes = replace(modes, log_weights=-behind)[best[behind[best] <= CONTENDER]]
    modes = modes[modes.distinct()]
    modes_ran_out = (modes.log_weights[MAX_MODES:] > -EQUAL).any()
    return Found(modes[:MAX_MODES], bool(peaks_ran_out or modes_ran_out))


def _likely_poses(walls: WallMap, points: Points, most: int) -> Floats:
    """Every peak of the likelihood over the whole map, best first, as rows of x, y and heading."""
    diagonal = COARSE * math.hypot(*walls.coarse_floor.shape)
    reach = min(max(SEARCH_REACH, float(np.median(abs(points)))), diagonal)
    points = along_outline(points[abs(points) <= reach], SEARCH_BEAMS)
    floor_rows, floor_columns = np.nonzero(walls.coarse_floor)
    border = math.ceil(abs(points).max(initial=0) / COARSE) + 1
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
        ends = np.rint(points * np.exp(1j * yaw) / COARSE)
        total = np.zeros(span, np.uint8)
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
