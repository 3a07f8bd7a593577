"""The Bayes filter: b′(s′) ∝ O(o | s′, a) Σₛ p(s′ | s, a) b(s).

Beliefs lie along the last axis, and may have a leading batch axis.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from rusty_nav.arrays import Floats, Ints, Mask


class Posterior(NamedTuple):
    belief: Floats
    impossible: Mask  # whether the prior gave the observation no chance


def predict(belief: Floats, transitions: Sequence[sparse.spmatrix], action: Ints | int) -> Floats:
    """Σₛ p(s′ | s, a) b(s), given one transition matrix per action."""
    beliefs = np.atleast_2d(belief)
    actions = np.broadcast_to(action, len(beliefs))
    predicted = np.empty(beliefs.shape)
    for taken in np.unique(actions):
        rows = actions == taken
        predicted[rows] = beliefs[rows] @ transitions[taken]
    return predicted.reshape(np.shape(belief))


def correct(prior: Floats, likelihood: Floats) -> Posterior:
    """Weigh the prior by the likelihood of what was observed.

    An impossible observation proves the prior wrong, so the belief starts again from the
    observation alone. If no state at all explains it, it is ignored. Both cases are flagged.
    """
    weights = prior * likelihood
    impossible = ~(weights.sum(axis=-1, keepdims=True) > 0)
    if impossible.any():
        explained = likelihood.sum(axis=-1, keepdims=True) > 0
        weights = np.where(impossible, np.where(explained, likelihood, prior), weights)
    return Posterior(weights / weights.sum(axis=-1, keepdims=True), impossible[..., 0])
