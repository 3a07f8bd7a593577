"""A map at grid level, with its cells, its sensor and its tasks."""

import numpy as np

from rusty_nav.gridworld.robots import GridRobots
from rusty_nav.parameters import Episodes, Model, Sensing
from rusty_nav.simulation.tasks import Tasks
from rusty_nav.world.cells import make_cells
from rusty_nav.world.grid_sensors import make_sensor
from rusty_nav.world.occupancy import OccupancyMap


class GridWorld:
    """A map with its cells and sensor, which hands out robots at the start of their episodes."""

    def __init__(
        self, site: OccupancyMap, model: Model, sensing: Sensing, episodes: Episodes
    ) -> None:
        self.model, self.sensing, self.episodes = model, sensing, episodes
        self.cells = make_cells(site, model)
        self.tasks = Tasks(self.cells, site.start if episodes.start == 'map' else None, site.dock)
        self.sensor = make_sensor(site, self.cells, sensing)

    def robots(self, dock: int, count: int, rng: np.random.Generator) -> GridRobots:
        floor_slip = (
            self.model.slip if self.episodes.floor_slip is None else self.episodes.floor_slip
        )
        starts = self.tasks.draw_starts(dock, count, rng)
        seed = int(rng.integers(2**63))
        return GridRobots(self.cells, self.model, self.sensor, floor_slip, dock, starts, seed)
