"""The black-box view as a Gymnasium environment. Needs the `gym` extra."""

from typing import Any

import gymnasium

from rusty_nav.arrays import Floats
from rusty_nav.mdp.dynamics import FiniteMDP
from rusty_nav.mdp.environment import Environment
from rusty_nav.mdp.pomdp import FinitePOMDP


class GymEnvironment(gymnasium.Env[int, int]):
    """Observations and actions are indices into the model's spaces.

    An MDP shows its state. A POMDP shows its observation, and after a reset, when nothing has
    been sensed yet, one extra index. `info['action_mask']` marks the actions on offer.
    """

    def __init__(self, model: FiniteMDP | FinitePOMDP, start: Floats | None = None) -> None:
        self._pomdp = model if isinstance(model, FinitePOMDP) else None
        self._mdp = model.mdp if isinstance(model, FinitePOMDP) else model
        self._environment = Environment(
            self._mdp, self._pomdp.start if self._pomdp and start is None else start
        )
        shown = len(self._pomdp.observations) + 1 if self._pomdp else len(self._mdp.states)
        self.observation_space: Any = gymnasium.spaces.Discrete(shown)
        self.action_space: Any = gymnasium.spaces.Discrete(len(self._mdp.actions))
        self._state = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self._environment.rng = self.np_random
        self._state = self._mdp.states.index(self._environment.reset())
        return len(self._pomdp.observations) if self._pomdp else self._state, self._info()

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        """Gymnasium allows any action, so one that is not on offer does and earns nothing."""
        reward = 0.0
        if self._mdp.offered[self._state, action]:
            state, reward, _ = self._environment.step(self._mdp.actions[int(action)])
            self._state = self._mdp.states.index(state)
        shown = self._state
        if self._pomdp:
            chances = self._pomdp.likelihoods[action, self._state]
            shown = int(self.np_random.choice(len(chances), p=chances))
        return shown, reward, bool(self._mdp.terminal[self._state]), False, self._info()

    def _info(self) -> dict[str, Any]:
        return {'action_mask': self._mdp.offered[self._state].astype('int8')}
