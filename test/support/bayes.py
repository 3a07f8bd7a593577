"""The Bayes filter on the reference warehouse, written plainly, sharing no code with ours."""

import cmath
import functools
import math

import numpy as np
from scipy.stats import norm

from support.worlds import REFERENCE

CELLS = [
    complex(x, y)
    for y, row in enumerate(REFERENCE['policy'][::-1])
    for x, mark in enumerate(row)
    if mark != '#'
]
DOCK, SLIP, NOISE, REACH, BEAMS = 10 + 1j, 0.2, 2.5, 20, 12


@functools.cache
def true_range(cell, beam):
    direction, centre, free = cmath.rect(1, math.tau * beam / BEAMS), cell + 0.5 + 0.5j, set(CELLS)
    speeds = [abs(part) for part in (direction.real, direction.imag) if abs(part) > 1e-9]
    for distance in sorted((line + 0.5) / speed for speed in speeds for line in range(13)):
        beyond = centre + (distance + 1e-9) * direction
        if complex(math.floor(beyond.real), math.floor(beyond.imag)) not in free:
            return distance
    raise AssertionError('the outer wall stops every beam')


def dense_update(belief, action, ranges):
    """The belief after a move and a reading whose first beam points east. None is uniform."""
    belief = [cell != DOCK for cell in CELLS] if belief is None else belief
    intended, weights = [1j, 1, -1j, -1][action], np.zeros(len(CELLS))
    for cell, probability in zip(CELLS, belief, strict=True):
        for move, chance in (
            (intended, 1 - SLIP),
            (intended * 1j, SLIP / 2),
            (intended * -1j, SLIP / 2),
        ):
            weights[CELLS.index(cell + move if cell + move in CELLS else cell)] += (
                chance * probability
            )
    for beam, measured in enumerate(ranges):
        reading = norm([true_range(cell, beam) for cell in CELLS], NOISE)
        weights *= (
            reading.sf(REACH)
            if measured == math.inf
            else reading.cdf(0)
            if measured == -math.inf
            else reading.pdf(measured)
        )
    weights[CELLS.index(DOCK)] = 0
    return weights / weights.sum()
