"""The one rule for breaking ties."""

import numpy as np

from rusty_nav.arrays import Floats, Ints

TIE = 1e-7


def first_best(scores: Floats, tie: float = TIE) -> Ints:
    """The first index along the last axis within `tie` of the best, so rounding cannot decide."""
    return np.asarray((scores >= scores.max(axis=-1, keepdims=True) - tie).argmax(axis=-1))
