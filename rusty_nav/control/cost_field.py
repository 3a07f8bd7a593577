"""A plan's values as a smooth field, for a robot that is not tied to cell centres."""

import numpy as np
from scipy import ndimage

from rusty_nav.arrays import Floats, Points
from rusty_nav.parameters import Model
from rusty_nav.planning.plan import Plan

COST_OF_STRAYING = 3.0  # metres of driving per metre outside the plan's cells


class CostField:
    """Costs are in metres of driving on open floor. Off the plan's cells they lead back on."""

    def __init__(self, plan: Plan, model: Model) -> None:
        self._grid, cell = plan.grid, plan.grid.resolution
        values = plan.on_grid(plan.values.astype(np.float32), np.nan)
        # The dock's own value of 0 would be a pit; what counts is the value of entering it.
        values.flat[plan.dock] = model.dock_reward - model.step_reward
        values = np.pad(values, 1, constant_values=np.nan)
        straying, nearest = ndimage.distance_transform_edt(
            np.isnan(values), cell, return_indices=True
        )
        metres_per_value = cell * (1 - model.slip) / (abs(model.step_reward) or 1)
        self._straying = straying.astype(np.float32)
        self._costs = (
            np.nanmax(values) - values[tuple(nearest)]
        ) * metres_per_value + COST_OF_STRAYING * self._straying

    def at(self, points: Points) -> tuple[Floats, Floats]:
        """The cost to go from each point, and how far outside the plan's cells it lies."""
        coordinates = self._grid.coordinates(points) + (0.5 + 0.5j)
        where = np.array([coordinates.imag, coordinates.real])
        costs, straying = (
            ndimage.map_coordinates(field, where, float, order=1, cval=1e6)
            for field in (self._costs, self._straying)
        )
        return costs, straying
