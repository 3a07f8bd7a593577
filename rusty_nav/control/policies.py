"""Turning a belief over cells into an action, given the MDP's Q values (states × actions).

Each policy takes beliefs as rows, so a batch of episodes runs through the code that the node uses.
"""

from collections.abc import Callable

import numpy as np

from rusty_nav.arrays import Floats, Ints
from rusty_nav.mdp.pomdp import VectorPolicy
from rusty_nav.mdp.ties import first_best

BeliefPolicy = Callable[[Floats], Ints]
LIKELY_TIE = 1e-12


def qmdp(q: Floats) -> BeliefPolicy:
    """The best Q on average over the belief. It assumes that all doubt ends after one step."""
    return VectorPolicy(q.T, np.arange(q.shape[1]))


def most_likely(q: Floats) -> BeliefPolicy:
    """What is best in the likeliest state."""
    greedy = first_best(q)
    return lambda beliefs: greedy[first_best(beliefs, tie=LIKELY_TIE)]


def voting(q: Floats) -> BeliefPolicy:
    """Each state votes for its best action, with its probability."""
    ballots = first_best(q)[:, None] == np.arange(q.shape[1])
    return qmdp(ballots.astype(float))


FROM_Q_VALUES = {'qmdp': qmdp, 'most-likely': most_likely, 'voting': voting}
