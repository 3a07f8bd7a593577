"""Markov reward processes: what is left of an MDP once the policy is fixed."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from rusty_nav.arrays import Floats, Ints, Mask
from rusty_nav.errors import InputError
from rusty_nav.mdp.dynamics import SUM_TOLERANCE, check_discount


class EndlessPolicyError(InputError):
    """At discount 1, rewards go on for ever from some states, which so have no finite value."""

    def __init__(self, states: Ints) -> None:
        super().__init__(
            f'from {len(states)} states the process may never end, so at discount 1 they have '
            f'no finite value; the first is state number {states[0]}'
        )
        self.states = states


def can_reach(transitions: sparse.spmatrix, targets: Mask) -> Mask:
    """The states from which some target is reached with a chance above zero."""
    if not targets.any():
        return targets
    hops = csgraph.dijkstra(transitions.T > 0, indices=np.flatnonzero(targets), min_only=True)
    return np.asarray(np.isfinite(hops))


@dataclass(frozen=True, eq=False)
class RewardProcess:
    """`rewards` are expected on leaving each state. An empty row of `transitions` is terminal."""

    transitions: sparse.csr_matrix
    rewards: Floats
    discount: float

    def __post_init__(self) -> None:
        check_discount(self.discount)
        totals = self.transitions @ np.ones(len(self.rewards))
        if self.transitions.min() < 0 or not np.all(
            (totals == 0) | (abs(totals - 1) <= SUM_TOLERANCE)
        ):
            raise InputError('each row of the transitions must sum to 1, or be empty')

    @classmethod
    def rewarded_on_entry(
        cls, transitions: Floats, rewards: Floats, discount: float
    ) -> RewardProcess:
        """For rewards R on the state entered. The values are then (I − γP)⁻¹PR."""
        matrix = sparse.csr_matrix(transitions)
        return cls(matrix, matrix @ np.asarray(rewards, float), discount)

    def values(self) -> Floats:
        """V = (I − γP)⁻¹r, by a sparse linear solve."""
        # Where no reward can follow, the value is 0. Leaving those states out keeps the system
        # regular at discount 1.
        earning = can_reach(self.transitions, self.rewards != 0)
        if self.discount == 1:
            ends = ~earning | (self.transitions.getnnz(axis=1) == 0)
            trapped = ~can_reach(self.transitions, ends)
            if trapped.any():
                raise EndlessPolicyError(np.flatnonzero(can_reach(self.transitions, trapped)))
        values = np.zeros(len(self.rewards))
        if earning.any():
            among = self.transitions[earning][:, earning]
            system = sparse.identity(among.shape[0]) - self.discount * among
            values[earning] = linalg.spsolve(system.tocsc(), self.rewards[earning], 'MMD_AT_PLUS_A')
        return values
