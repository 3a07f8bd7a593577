"""A finite Markov decision process, given by its dynamics p(s′, r | s, a).

The actions on offer may differ by state. A state that offers none is terminal.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from rusty_nav.arrays import Floats, Ints, Mask
from rusty_nav.errors import InputError
from rusty_nav.mdp.spaces import Space

SUM_TOLERANCE = 1e-9


class Outcomes(NamedTuple):
    """The nonzero entries of p(s′, r | s, a), as parallel arrays, by index into the spaces."""

    state: Ints
    action: Ints
    next_state: Ints
    reward: Floats
    probability: Floats


class Outcome(NamedTuple):
    probability: float
    next_state: Hashable
    reward: float


def check_distributions(chances: Floats, what: str) -> None:
    """Refuse an array unless it holds a probability distribution along its last axis."""
    if not (np.all(chances >= 0) and np.all(abs(chances.sum(axis=-1) - 1) <= SUM_TOLERANCE)):
        raise InputError(f'{what} must be probabilities that sum to 1')


def check_discount(discount: float) -> None:
    if not 0 <= discount <= 1:
        raise InputError(f'the discount must be from 0 to 1, not {discount}')


class FiniteMDP:
    """The white-box view. `Environment` is the black-box view of the same object."""

    def __init__(self, states: Space, actions: Space, outcomes: Outcomes, discount: float) -> None:
        check_discount(discount)
        if not (np.all(outcomes.probability >= 0) and np.isfinite(outcomes.reward).all()):
            raise InputError('probabilities must not be negative, and rewards must be finite')
        self.states, self.actions, self.discount = states, actions, discount
        self.shape = len(states), len(actions)
        pairs = outcomes.state * len(actions) + outcomes.action
        order = np.argsort(pairs, kind='stable')
        self._pairs = pairs[order]
        self._outcomes = Outcomes(*(part[order] for part in outcomes))
        self.offered: Mask = self._sum_by_pair(np.ones(len(pairs))) > 0
        totals = self._sum_by_pair(self._outcomes.probability)
        for state, action in np.argwhere(self.offered & (abs(totals - 1) > SUM_TOLERANCE))[:1]:
            raise InputError(
                f'the outcomes of action {actions[action]!r} in state {states[state]!r} '
                f'sum to {totals[state, action]:.10g}, not 1'
            )

    @classmethod
    def from_table(
        cls,
        table: Mapping[Hashable, Mapping[Hashable, Iterable[tuple[float, Hashable, float]]]],
        discount: float,
    ) -> FiniteMDP:
        """Build from {state: {action: [(probability, next state, reward), ...]}}."""
        states = Space(list(table))
        actions = Space(list(dict.fromkeys(action for row in table.values() for action in row)))
        entries = [
            (states.index(state), actions.index(action), states.index(next_state), reward, chance)
            for state, row in table.items()
            for action, outcomes in row.items()
            for chance, next_state, reward in list(outcomes) or [(0.0, state, 0.0)]
        ]
        if not entries:
            raise InputError('no state offers an action')
        return cls(states, actions, Outcomes(*map(np.array, zip(*entries, strict=True))), discount)

    @cached_property
    def terminal(self) -> Mask:
        return np.asarray(~self.offered.any(axis=1))

    @cached_property
    def transitions(self) -> sparse.csr_matrix:
        """p(s′ | s, a), in row s × len(actions) + a."""
        entries = self._outcomes.probability, (self._pairs, self._outcomes.next_state)
        matrix = sparse.csr_matrix(entries, shape=(self.offered.size, len(self.states)))
        matrix.eliminate_zeros()
        return matrix

    @cached_property
    def rewards(self) -> Floats:
        """r(s, a), the expected reward."""
        return self._sum_by_pair(self._outcomes.probability * self._outcomes.reward)

    @cached_property
    def transitions_by_action(self) -> list[sparse.csr_matrix]:
        """p(s′ | s, a) as one square matrix per action."""
        count = len(self.actions)
        return [self.transitions[action::count] for action in range(count)]

    def actions_in(self, state: Hashable) -> list[Hashable]:
        return [
            self.actions[a] for a in np.flatnonzero(self.offered[self.states.index(state)]).tolist()
        ]

    def outcomes(self, state: Hashable, action: Hashable) -> list[Outcome]:
        """p(s′, r | s, a) for one state and action."""
        pair = self.states.index(state) * len(self.actions) + self.actions.index(action)
        entries = range(*np.searchsorted(self._pairs, [pair, pair + 1]))
        if not entries:
            raise InputError(f'state {state!r} does not offer action {action!r}')
        _, _, next_state, reward, probability = self._outcomes
        return [
            Outcome(float(probability[entry]), self.states[next_state[entry]], float(reward[entry]))
            for entry in entries
            if probability[entry] > 0
        ]

    def _sum_by_pair(self, amounts: Floats) -> Floats:
        size = len(self.states) * len(self.actions)
        return np.bincount(self._pairs, amounts, minlength=size).reshape(self.shape)
