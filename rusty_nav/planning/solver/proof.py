"""Turning a Bellman residual into a bound on the error of the values."""

import numpy as np

from rusty_nav.arrays import Floats
from rusty_nav.errors import InputError
from rusty_nav.mdp.bounds import contraction_bound, residual_bound
from rusty_nav.planning.solver.bellman import ValueField

MAZE_MARGIN = 40


class Proof:
    """Turns a residual into an error bound, and refuses a problem that has none."""

    def __init__(self, field: ValueField, tolerance: float) -> None:
        self.tolerance, self._field, self._model = tolerance, field, field.model
        self._least_cost = field.least_cost()
        if self._model.discount == 1 and not (self._model.step_reward < 0 < self._least_cost):
            reward = 'step_reward' if self._model.step_reward >= 0 else 'bump_reward'
            raise InputError(
                f'at discount 1 the robot could go on for ever at no cost, so no best policy '
                f'docks; make {reward} negative, or the discount less than 1'
            )

        if self._model.discount == 1 and self._least_cost < 1e3 * field.rounding(
            np.array(self._model.dock_reward)
        ):
            raise InputError('the cost of a move is lost in rounding beside the other rewards')

    def residual_for(self, floor: float) -> float:
        """The residual that should do once the march is over, judged from the floor so far."""
        if self._model.discount < 1 and self._least_cost <= 0:
            return self.tolerance * (1 - self._model.discount)
        so_far = (self._model.dock_reward - floor) / self._least_cost
        # A march that has outgrown the map's span is in a maze, and may go on much further.
        span = 2 * sum(self._field.shape)
        moves = span if so_far < span else MAZE_MARGIN * so_far
        return self.tolerance * max(1 / moves, 1 - self._model.discount)

    def bound(self, residual: float, arrival: Floats) -> float:
        """It holds for the arrival values, and so for Q and V, which are averages of them."""
        model = self._model
        residual += float(self._field.rounding(abs(arrival).max()))
        if model.discount < 1:
            return contraction_bound(residual, model.discount)
        return residual_bound(residual, self._least_cost, abs(model.dock_reward - arrival).max())
