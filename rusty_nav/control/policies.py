"""Turning a belief over a plan's cells into an action.

Each policy takes beliefs as rows, so a batch of episodes runs through the code that the node uses.
"""

from collections.abc import Callable

import numpy as np

from rusty_nav.arrays import Floats, Ints
from rusty_nav.mdp.pomdp import VectorPolicy
from rusty_nav.mdp.ties import first_best
from rusty_nav.planning.plan import Plan

type BeliefPolicy = Callable[[Floats], Ints]
EQUALLY_LIKELY = 1e-12


def qmdp(plan: Plan) -> BeliefPolicy:
    """The best Q on average over the belief. It assumes that all doubt ends after one step."""
    return VectorPolicy(plan.q.T.astype(float), np.arange(plan.q.shape[1]))


def most_likely(plan: Plan) -> BeliefPolicy:
    """What is best in the likeliest cell. Of equals, that is the first as a layout is read."""
    as_read = np.argsort(-(plan.indices // plan.grid.columns), kind='stable')
    greedy = np.maximum(plan.actions, 0)[as_read]
    return lambda beliefs: greedy[first_best(beliefs[..., as_read], EQUALLY_LIKELY)]


def voting(plan: Plan) -> BeliefPolicy:
    """Each cell votes for its best action, with its probability."""
    actions = np.arange(plan.q.shape[1])
    return VectorPolicy((actions[:, None] == plan.actions).astype(float), actions)


def belief_policy(name: str, plan: Plan, vectors: VectorPolicy | None) -> BeliefPolicy | None:
    """The policy of this name. The point-based one is its vectors, and None until they come."""
    if name == 'point-based':
        return vectors
    return {'qmdp': qmdp, 'most-likely': most_likely, 'voting': voting}[name](plan)
