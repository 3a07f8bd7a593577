"""Simulated robots at grid level: a batch of them, each in an episode of its own."""

from functools import cached_property

import numpy as np

from rusty_nav.arrays import Floats, Ints
from rusty_nav.parameters import Model
from rusty_nav.planning.outlook import Outlook
from rusty_nav.planning.solver import solve
from rusty_nav.planning.warehouse import move_rewards
from rusty_nav.simulation.scores import LIMIT_IN_EXPECTED_LENGTHS, MIN_STEP_LIMIT, Score
from rusty_nav.world.cells import Cells
from rusty_nav.world.grid_sensors import GridSensor
from rusty_nav.world.slip import draw_directions


class GridRobots:
    """Each robot's luck depends only on the seed, so policies compare on equal terms."""

    def __init__(
        self,
        cells: Cells,
        model: Model,
        sensor: GridSensor,
        floor_slip: float,
        dock: int,
        starts: Ints,
        seed: int,
    ) -> None:
        self._cells = cells
        self._model = model
        self._sensor = sensor
        self._floor_slip = floor_slip
        self._starts, self._rng = starts, np.random.default_rng(seed)
        self.dock, self.states, self.step = dock, starts.copy(), 0
        self.running = np.flatnonzero(starts != dock)
        self._returns = np.zeros(len(starts))
        self._steps, self._bumps = np.zeros((2, len(starts)), int)

    def move(self, actions: Ints) -> None:
        """Move the running robots, and take those whose episode is over out of `running`."""
        robots, before = self.running, self.states[self.running]
        luck = self._rng.random(len(self.states))[robots]
        after = self._cells.successors[before, draw_directions(self._floor_slip, actions, luck)]
        rewards = move_rewards(self._model, before, after, self.dock)
        self._returns[robots] += self._model.discount**self.step * rewards
        self._bumps[robots] += after == before
        self.step += 1
        self.states[robots], self._steps[robots] = after, self.step
        self.running = robots[after != self.dock]
        if self.step >= MIN_STEP_LIMIT:
            self.running = self.running[self.step < self._limits[self.running]]

    def sense(self, robots: Ints) -> Floats:
        luck = self._rng.random((len(self.states), len(self._sensor.angles)))[robots]
        return self._sensor.read(self.states[robots], luck)

    def scores(self) -> list[Score]:
        columns = self.states == self.dock, self._returns, self._steps, self._bumps
        return [Score(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]

    @cached_property
    def _limits(self) -> Floats:
        cells = self._cells
        plan = solve(cells, self._model, complex(cells.grid.centres(cells.indices[self.dock])))
        expected = plan.on_grid(Outlook(plan, self._model).steps, np.inf).flat[
            cells.indices[self._starts]
        ]
        # A policy that loiters has no expected length to speak of.
        sensible = expected < LIMIT_IN_EXPECTED_LENGTHS * max(len(cells.indices), 100)
        return np.where(sensible, LIMIT_IN_EXPECTED_LENGTHS * expected, 0)
