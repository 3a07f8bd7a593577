"""The black-box view of an MDP: reset, step, and see what happens."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from rusty_nav.arrays import Floats
from rusty_nav.mdp.dynamics import FiniteMDP, check_distributions


class Transition(NamedTuple):
    state: Hashable
    reward: float
    done: bool


class Environment:
    """Samples the dynamics. `start` is a distribution; by default, any non-terminal state."""

    def __init__(
        self, mdp: FiniteMDP, start: Floats | None = None, seed: int | None = None
    ) -> None:
        self.mdp = mdp
        self._start = ~mdp.terminal / np.sum(~mdp.terminal) if start is None else np.asarray(start)
        check_distributions(self._start, 'the start')
        self.rng = np.random.default_rng(seed)
        self._state: Hashable | None = None

    def reset(self, seed: int | None = None) -> Hashable:
        if seed is not None:
            self.rng = np.random.default_rng(seed)
        self._state = self.mdp.states[self.rng.choice(len(self._start), p=self._start)]
        return self._state

    def step(self, action: Hashable) -> Transition:
        if self._state is None:
            raise RuntimeError('call reset before step')
        outcomes = self.mdp.outcomes(self._state, action)
        drawn = self.rng.choice(len(outcomes), p=[outcome.probability for outcome in outcomes])
        _, self._state, reward = outcomes[drawn]
        done = bool(self.mdp.terminal[self.mdp.states.index(self._state)])
        return Transition(self._state, reward, done)
