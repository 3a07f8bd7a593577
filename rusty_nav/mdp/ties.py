"""The one rule for breaking ties."""

import numpy as np

from rusty_nav.arrays import Floats, Ints

TIE = 1e-7


def first_best(scores: Floats, tie: float = TIE) -> Ints:
    """The first index along the last axis within `tie` of the best, so rounding cannot decide."""
    count = scores.shape[-1]
    among_best = scores >= scores.max(axis=-1, keepdims=True) - tie
    # Along a short axis, this is several times faster than argmax.
    countdown = np.arange(count, 0, -1, dtype=np.min_scalar_type(count))
    return np.asarray((count - (among_best * countdown).max(axis=-1)) % count, np.intp)
