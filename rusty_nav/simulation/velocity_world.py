"""Episodes at velocity level: a start, a goal and what stands in between, and how it went."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rusty_nav.arrays import Points
from rusty_nav.geometry.poses import Pose
from rusty_nav.mdp.returns import discounted_return
from rusty_nav.parameters import Driving, Episodes, Limits, MapFiles, Model, Scenery, Wheels
from rusty_nav.simulation.drive_base import DriveBase
from rusty_nav.simulation.lidars import Lidars
from rusty_nav.simulation.scene import PALLET, WALKER_RADIUS, Scene, pallet_distance
from rusty_nav.simulation.scores import LIMIT_IN_EXPECTED_LENGTHS, MIN_STEP_LIMIT, DriveScore
from rusty_nav.simulation.shortest import ShortestPaths
from rusty_nav.simulation.tasks import Tasks
from rusty_nav.world.cells import PASSING_MARGIN, Cells, make_cells
from rusty_nav.world.map_files import load_map
from rusty_nav.world.occupancy import OccupancyMap

PALLET_SCATTER, WALKER_SCATTER = 0.7, 1.0  # m from the shortest path
TRIES_PER_OBSTACLE = 10


@dataclass(frozen=True)
class Episode:
    goal: Pose
    shortest: float
    deadline: float


class VelocityWorld:
    """Drawn starts and goals have room to pass all round, and such a way always connects them."""

    def __init__(self, site: OccupancyMap, values: Mapping[str, Any]) -> None:
        model, episodes = Model.pick(values), Episodes.pick(values)
        self.site = site
        self.model = model
        self._limits = Limits.pick(values)
        self._scenery = Scenery.pick(values)
        self._tolerance = Driving.pick(values).goal_tolerance
        self._seed = episodes.seed
        mask = MapFiles.pick(values).keepout
        self.keepout = load_map(mask) if mask else None
        self.cells = make_cells(site, model, 'velocity', self.keepout)
        self._passing_radius = model.robot_radius + PASSING_MARGIN
        roomy = make_cells(
            site, replace(model, robot_radius=self._passing_radius), 'velocity', self.keepout
        )
        start = site.start if episodes.start == 'map' else None
        given = [
            self.cells.free_index_at(at, role)
            for role, at in (('start', start), ('goal', site.dock))
            if at is not None
        ]
        self.tasks = Tasks(roomy if roomy.free.flat[given].all() else self.cells, start, site.dock)
        self._shortest = ShortestPaths(self.cells)
        floor_slip = model.slip if episodes.floor_slip is None else episodes.floor_slip
        self.base = DriveBase(
            Scene(site),
            model,
            floor_slip,
            self._limits,
            Wheels.pick(values),
            np.random.default_rng(episodes.seed),
        )
        self.lidars = Lidars(values, self.base.scene, np.random.default_rng([episodes.seed, 1]))

    def begin(self, number: int) -> Episode:
        """Put the robot at the start of an episode, set by the seed and its number alone."""
        rng, tasks = np.random.default_rng([self._seed, number]), self.tasks
        dock = tasks.draw_dock(rng)
        start = (
            tasks.position(tasks.draw_starts(dock, 1, rng)[0])
            if tasks.start is None
            else tasks.start
        )
        goal = tasks.position(dock) if tasks.goal is None else tasks.goal
        path = self._shortest.between(start, goal)
        start_yaw, goal_yaw = rng.uniform(-math.pi, math.pi, 2)
        scene = self.base.scene
        pallets, cells_left = self._pallets(path, rng)
        scene.furnish(pallets, rng)
        shortest = ShortestPaths(cells_left).between(start, goal) if pallets else path
        for spot in _scattered(path, WALKER_SCATTER, self._scenery.walkers, rng):
            if len(scene.walkers) < self._scenery.walkers and self._has_room(scene, spot, start):
                scene.add_walker(spot)
        self.base.place(Pose.at(start, start_yaw))
        self.lidars.forget_track()
        return self.episode_to(Pose.at(goal, goal_yaw), float(abs(np.diff(shortest)).sum()))

    def episode_to(self, goal: Pose, shortest: float = 0.0) -> Episode:
        """An episode from where the robot is now."""
        self.base.reset_tallies()
        longest = max(
            MIN_STEP_LIMIT * self.model.cell_size,
            LIMIT_IN_EXPECTED_LENGTHS * shortest / (1 - self.model.slip),
        )
        return Episode(goal, shortest, self.base.time + longest / self._limits.max_speed)

    def score(self, episode: Episode, reported: bool) -> DriveScore:
        """Each cell's width driven earns a step's reward, and each contact a bump's, at the end."""
        base, model = self.base, self.model
        miss = abs(base.pose.position - episode.goal.position)
        docked = reported and miss <= self._tolerance
        steps = round(base.distance / model.cell_size)
        rewards = (
            [model.step_reward] * (steps - docked)
            + [model.bump_reward] * base.contacts
            + [model.dock_reward] * docked
        )
        return DriveScore(
            docked,
            discounted_return(rewards, model.discount),
            steps,
            base.contacts,
            false_arrival=reported and not docked,
            miss=miss,
            driven=base.distance,
            shortest=episode.shortest,
            unmapped_contacts=base.unmapped_contacts,
        )

    def _has_room(self, scene: Scene, spot: complex, start: complex) -> bool:
        on_floor = self.cells.free.take(self.cells.grid.index_at(spot))

        return bool(
            on_floor
            and scene.fits_walker(spot)
            and abs(spot - start) > 2 * (WALKER_RADIUS + self.model.robot_radius)
        )

    def _pallets(self, path: Points, rng: np.random.Generator) -> tuple[list[Pose], Cells]:
        """Pallets on and beside the shortest path, as many as leave a way, and the cells left."""
        cells, pallets = self.tasks.cells, list[Pose]()
        centres = cells.grid.centres(cells.indices)
        ends = cells.grid.index_at(path[[0, -1]])
        for spot in _scattered(path, PALLET_SCATTER, self._scenery.pallets, rng):
            if len(pallets) == self._scenery.pallets:
                break
            pallet, free = Pose.at(spot, rng.uniform(0, math.pi)), cells.free.copy()
            near = np.flatnonzero(abs(centres - spot) < abs(PALLET) + self._passing_radius)
            blocked = near[
                pallet_distance(pallet, centres[near]) < self._passing_radius + PASSING_MARGIN
            ]
            free.flat[self.tasks.cells.indices[blocked]] = False
            start_room, goal_room = Cells(cells.grid, free).rooms().flat[ends]
            if start_room == goal_room != 0:
                cells = Cells(cells.grid, free)
                pallets.append(pallet)
        return pallets, cells


def _scattered(
    path: Points, scatter: float, wanted: int, rng: np.random.Generator
) -> list[complex]:
    count = wanted * TRIES_PER_OBSTACLE
    return list((rng.choice(path, count) + rng.normal(0, scatter, (count, 2)) @ [1, 1j]).tolist())
