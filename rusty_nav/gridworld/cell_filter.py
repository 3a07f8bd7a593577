"""The exact Bayes filter over cells. Beliefs are rows, so that a batch of episodes runs at once."""

from collections.abc import Hashable

import numpy as np

from rusty_nav.arrays import Floats, Ints
from rusty_nav.mdp.belief import Posterior, correct, predict
from rusty_nav.parameters import Model
from rusty_nav.planning.warehouse import warehouse_mdp
from rusty_nav.world.cells import Cells
from rusty_nav.world.grid_sensors import GridSensor


class CellFilter:
    """The dock has contacts, so a robot that is still under way knows that it is not there."""

    def __init__(self, cells: Cells, model: Model, sensor: GridSensor) -> None:
        self.cells, self.sensor = cells, sensor
        self._transitions = warehouse_mdp(cells, model, None).transitions_by_action

    def uniform(self, dock: int) -> Floats:
        belief = np.full(len(self.cells.indices), 1 / (len(self.cells.indices) - 1))
        belief[dock] = 0
        return belief

    def around(self, point: complex, deviation: float) -> Floats:
        """A Gaussian belief about a point. One far narrower than a cell picks the nearest cell."""
        squared = abs(self.cells.grid.centres(self.cells.indices) - point) ** 2
        weights = np.exp((squared.min() - squared) / (2 * max(deviation, 1e-6) ** 2))
        return np.asarray(weights / weights.sum())

    def update(
        self, beliefs: Floats, actions: Ints | int, readings: Floats, dock: int
    ) -> Posterior:
        """The beliefs after a move that did not end at the dock."""
        log_likelihood = self.sensor.log_likelihood(readings)
        log_likelihood[..., dock] = -np.inf
        log_likelihood -= log_likelihood.max(axis=-1, keepdims=True)
        return correct(predict(beliefs, self._transitions, actions), np.exp(log_likelihood))


class CellTracker:
    """One robot's belief. Steps may come late, twice or not at all; each counts at most once."""

    def __init__(self, cell_filter: CellFilter) -> None:
        self.filter = cell_filter
        self.belief: Floats | None = None
        self._episode: Hashable = None
        self._step = 0

    def is_due(self, episode: Hashable, step: int) -> bool:
        return episode != self._episode or step > self._step

    def advance(
        self, episode: Hashable, step: int, dock: int, docked: bool, action: int, reading: Floats
    ) -> bool:
        """Apply a step that is due. Return whether its reading was impossible."""
        follows = episode == self._episode and step == self._step + 1
        # A belief from `initialpose` that came before the first episode is that episode's start.
        kept = follows or (self._episode is None and step == 0)
        if self.belief is None or not kept:
            self.belief = self.filter.uniform(dock)
        self._episode, self._step, impossible = episode, step, False
        if docked:
            self.belief = np.eye(1, len(self.belief), dock)[0]
        elif step > 0:
            self.belief, flags = self.filter.update(self.belief, action, reading, dock)
            impossible = bool(flags)
        return impossible
