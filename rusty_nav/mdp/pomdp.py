"""A partially observed MDP, and the policies that act on its beliefs."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from rusty_nav.arrays import Floats, Ints
from rusty_nav.errors import InputError
from rusty_nav.mdp.belief import correct, predict
from rusty_nav.mdp.dynamics import FiniteMDP, check_distributions
from rusty_nav.mdp.spaces import Space
from rusty_nav.mdp.ties import first_best


@dataclass(frozen=True, eq=False)
class FinitePOMDP:
    """`likelihoods[a, s′, o]` is O(o | s′, a), and `start` is the first belief.

    The agent cannot tell states apart, so each state offers every action, or is terminal.
    """

    mdp: FiniteMDP
    observations: Space
    likelihoods: Floats
    start: Floats

    def __post_init__(self) -> None:
        states, actions = self.mdp.shape
        shape = actions, states, len(self.observations)
        if np.shape(self.likelihoods) != shape or np.shape(self.start) != (states,):
            raise InputError(f'the likelihoods must have shape {shape}, and the start ({states},)')
        check_distributions(self.likelihoods, 'the likelihoods')
        check_distributions(self.start, 'the start')
        if not self.mdp.offered[~self.mdp.terminal].all():
            raise InputError('in a POMDP, each state offers every action or none')

    def update(self, belief: Floats, action: Hashable, observation: Hashable) -> Floats:
        taken = self.mdp.actions.index(action)
        seen = self.observations.index(observation)
        prior = predict(belief, self.mdp.transitions_by_action, taken)
        return correct(prior, self.likelihoods[taken, :, seen]).belief


@dataclass(frozen=True, eq=False)
class VectorPolicy:
    """Each vector gives, per state, the value of a plan that starts with the vector's action."""

    vectors: Floats
    actions: Ints

    def __call__(self, beliefs: Floats) -> Ints:
        return self.actions[first_best(beliefs @ self.vectors.T)]

    def value(self, beliefs: Floats) -> Floats:
        return np.asarray((beliefs @ self.vectors.T).max(axis=-1))
