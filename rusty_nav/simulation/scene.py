"""The true world at velocity level: the map, and the pallets and walkers that it lacks."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from rusty_nav.arrays import Floats, Points
from rusty_nav.geometry.poses import Pose
from rusty_nav.world.occupancy import OccupancyMap
from rusty_nav.world.raycast import RayCaster

PALLET = complex(1.2, 0.8)  # a Euro pallet, m
WALKER_RADIUS = 0.22
WALKER_SPEEDS = (0.4, 1.2)
WALKER_ROAMING = 3.0  # m from where each one started
WALKER_PATIENCE = 15.0  # s; one who is hemmed in for longer squeezes out of the scene
ELBOW_ROOM = 0.1  # m that a walker keeps from everything, even when cutting in front of the robot


@dataclass
class Walker:
    home: complex
    position: complex
    velocity: complex = 0
    last_place: complex = 0
    hemmed_in: float = 0.0  # s within a metre of `last_place`


def pallet_distance(pallet: Pose, points: Points) -> Floats:
    inside = pallet.to_child(points)
    beyond = abs(inside.real) - PALLET.real / 2, abs(inside.imag) - PALLET.imag / 2
    return np.asarray(np.hypot(*np.maximum(beyond, 0)))


class Scene:
    def __init__(self, site: OccupancyMap) -> None:
        self._grid = site.grid
        self._walls, self._caster = site.walls(), RayCaster(site)
        self.furnish([], np.random.default_rng(0))

    def furnish(self, pallets: list[Pose], rng: np.random.Generator) -> None:
        """Start afresh, with these pallets and no walkers."""
        self.pallets, self.walkers, self._rng = pallets, list[Walker](), rng

    def add_walker(self, home: complex) -> None:
        self.walkers.append(Walker(home, home))

    def wall_distance(self, point: complex, reach: float) -> float:
        """To the nearest mapped wall, or `reach` if none is nearer."""
        resolution, at = self._grid.resolution, self._grid.origin.to_child(point)
        x = at.real / resolution + 1
        y = at.imag / resolution + 1
        span = reach / resolution
        first_row, first_column = max(int(y - span), 0), max(int(x - span), 0)
        row, column = self._walls[
            first_row : int(y + span) + 1, first_column : int(x + span) + 1
        ].nonzero()
        if not len(row):
            return reach
        offsets = abs(column + (first_column + 0.5 - x)), abs(row + (first_row + 0.5 - y))
        return min(
            reach, float(np.hypot(*np.maximum(np.array(offsets) - 0.5, 0)).min()) * resolution
        )

    def pallet_distance(self, point: complex, reach: float) -> float:
        near = (
            pallet
            for pallet in self.pallets
            if abs(pallet.position - point) < reach + abs(PALLET) / 2
        )
        return min([reach, *(float(pallet_distance(pallet, np.array(point))) for pallet in near)])

    def unmapped_distance(self, point: complex, reach: float) -> float:
        walkers = (abs(walker.position - point) - WALKER_RADIUS for walker in self.walkers)
        return min([self.pallet_distance(point, reach), *walkers])

    def ranges(self, origins: Points | complex, angles: Floats, reach: float) -> Floats:
        """Along beams in the map's frame, which may each have an origin of their own."""
        ranges = self._caster.cast(origins, angles, reach)
        starts, directions = np.broadcast_to(origins, angles.shape), np.exp(1j * angles)
        for walker in self.walkers:
            if abs(walker.position - starts[0]) < reach + 1:
                to_walker = to_disc(walker.position - starts, directions, WALKER_RADIUS)
                ranges = np.minimum(ranges, to_walker)
        for pallet in self.pallets:
            if abs(pallet.position - starts[0]) < reach + 1:
                to_pallet = _to_box(
                    pallet.to_child(starts), directions * cmath.rect(1, -pallet.yaw)
                )
                ranges = np.minimum(ranges, to_pallet)
        return ranges

    def fits_walker(self, point: complex) -> bool:
        needed = WALKER_RADIUS + ELBOW_ROOM
        return min(self.wall_distance(point, needed), self.pallet_distance(point, needed)) >= needed

    def walk(self, seconds: float, robot: complex, robot_radius: float) -> None:
        """Walkers go straight until something stops them, and then set off a new way."""
        for walker in self.walkers:
            here, there = walker.position, walker.position + walker.velocity * seconds
            in_robot = abs(there - robot) < min(
                WALKER_RADIUS + robot_radius + ELBOW_ROOM, abs(here - robot)
            )

            if (
                here == there
                or in_robot
                or not self.fits_walker(there)
                or abs(there - walker.home) > WALKER_ROAMING
            ):
                walker.velocity = cmath.rect(
                    self._rng.uniform(*WALKER_SPEEDS), self._rng.uniform(0, math.tau)
                )
            else:
                walker.position = there
            walker.hemmed_in += seconds
            if abs(walker.position - walker.last_place) > 1:
                walker.last_place, walker.hemmed_in = walker.position, 0.0
        self.walkers = [walker for walker in self.walkers if walker.hemmed_in < WALKER_PATIENCE]


def to_disc(centre: Points | complex, directions: Points, radius: float) -> Floats:
    seen = centre * directions.conj()
    half_chord_squared = radius**2 - seen.imag**2
    hit = (half_chord_squared > 0) & (seen.real > 0)
    return np.where(hit, seen.real - np.sqrt(abs(half_chord_squared)), np.inf)


def _to_box(origin: Points, directions: Points) -> Floats:
    """A beam is in the box while it is between both pairs of its sides."""
    sides = np.array([[-0.5], [0.5]]) * PALLET - origin
    with np.errstate(divide='ignore', invalid='ignore'):
        along, across = sides.real / directions.real, sides.imag / directions.imag
    enters = np.maximum(along.min(axis=0), across.min(axis=0))
    leaves = np.minimum(along.max(axis=0), across.max(axis=0))
    return np.where((enters > 0) & (enters <= leaves), enters, np.inf)
