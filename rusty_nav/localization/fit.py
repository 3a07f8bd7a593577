"""How well a scan fits the map from each mode, robustly enough to compare distant ones."""

from typing import NamedTuple

import numpy as np

from rusty_nav.arrays import Floats, Mask, Points
from rusty_nav.localization.modes import Modes
from rusty_nav.localization.wall_map import OPEN, SOLID, WallMap
from rusty_nav.sensing.observation import Observation
from rusty_nav.sensing.scans import Scan

BEAMS = 90
HIT_DEVIATION = 0.1
MISS = 0.25  # m from any wall
HOPELESS = 0.35  # a mode this far behind in hits is not worth tracing beams for
FAVOURITES = 8  # but the heaviest always are: what hides the walls may be real
RIVALS_TRACED_FULLY = 60
SAMPLES, BEAMS_AT_ONCE = np.arange(1, 161) / 160, 500
BLANK_REACH = 8.0  # m; the samples along a beam must stay closer than a wall is thick
BLANK_BEAMS = 45
WELL_WITHIN = 0.6  # of the lidar's range
FEW_BEAMS, MOST_MASKED = 0.05, 0.55  # shares of a scan
HIT_WORTH = 0.3  # against a beam through a wall: a pallet can hide a wall, but not open one


class Fit(NamedTuple):
    """Per mode, shares of the beams."""

    hit: Floats  # that end on a wall
    through: Floats  # that pass through one, and end on none
    score: Floats  # for comparing modes

    @property
    def quality(self) -> Floats:
        return self.hit - self.through


def measure_fit(walls: WallMap, modes: Modes, observation: Observation) -> Fit:
    points = observation.thinned(BEAMS)
    ends = modes.place(points)
    distances = abs(walls.nearest_wall(ends)[0])
    hit = np.exp(-0.5 / HIT_DEVIATION**2 * distances**2).sum(axis=1) / len(points)
    hopeful, missed = hit > hit.max() - HOPELESS, distances > MISS
    hopeful[np.argsort(-modes.log_weights, kind='stable')[:FAVOURITES]] = True
    # Between close rivals, even a beam that ends on a wall may have passed through another.
    suspect = missed | (1 < np.count_nonzero(hopeful) <= RIVALS_TRACED_FULLY)
    mode, beam = np.nonzero(suspect & hopeful[:, None])
    crossed = missed & ~hopeful[:, None]
    if len(mode):
        starts = observation.origins[observation.thinning(BEAMS)][beam]
        origins = modes.positions[mode] + np.exp(1j * modes.yaws[mode]) * starts
        crossed[mode, beam] = _cross_a_wall(walls, origins, ends[mode, beam])
    through = (crossed & missed).sum(axis=1) / len(points)
    return Fit(hit, through, HIT_WORTH * hit - crossed.sum(axis=1) / len(points))


def misses_the_walls(walls: WallMap, mode: Modes, scan: Scan) -> bool:
    """Whether a lidar is blank over most beams that should meet a wall well within its range."""
    unanswered = (scan.ranges == np.inf) | (np.isnan(scan.ranges) & scan.writes_blanks)
    if np.count_nonzero(unanswered) <= FEW_BEAMS * len(scan.ranges):
        return False
    some = slice(None, None, -(-len(scan.ranges) // BLANK_BEAMS))
    reach, ranges = min(WELL_WITHIN * scan.range_max, BLANK_REACH), scan.ranges[some]
    along = scan.origins[some, None] + scan.directions[some, None] * (reach * SAMPLES)
    kinds = walls.kind_at(mode.place(along.ravel())[0].reshape(along.shape))
    walled = (kinds == SOLID).any(axis=1)
    missed, met = (int((walled & beams).sum()) for beams in (ranges == np.inf, np.isfinite(ranges)))
    # Its owner may have masked a sector, even the whole rear, but not most of the view.
    masked = int((walled & unanswered[some]).sum()) > MOST_MASKED * len(ranges)
    return masked or missed > max(FEW_BEAMS * len(ranges), met)


def _cross_a_wall(walls: WallMap, origins: Points, ends: Points) -> Mask:
    """Whether each beam comes out into the open after a wall. One that grazes it does not."""
    crossed = np.zeros(len(ends), bool)
    for first in range(0, len(ends), BEAMS_AT_ONCE):
        part = slice(first, first + BEAMS_AT_ONCE)
        kinds = walls.kind_at(origins[part, None] + (ends[part] - origins[part])[:, None] * SAMPLES)
        crossed[part] = (np.logical_or.accumulate(kinds == SOLID, axis=1) & (kinds == OPEN)).any(
            axis=1
        )
    return crossed
