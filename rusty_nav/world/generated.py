"""Warehouses made to order, for tests and benchmarks."""

import numpy as np

from rusty_nav.arrays import Mask
from rusty_nav.geometry.poses import Pose
from rusty_nav.world.grid import Grid
from rusty_nav.world.occupancy import FREE, OCCUPIED, OccupancyMap


def map_from_floor(floor: Mask, resolution: float = 1.0) -> OccupancyMap:
    rows, columns = floor.shape
    pixels = np.where(floor, np.int8(FREE), np.int8(OCCUPIED))
    return OccupancyMap(Grid(rows, columns, resolution, Pose()), pixels)


def racks(rows: int, columns: int, length: int, depth: int, aisle: int) -> Mask:
    """The floor around rows × columns identical racks. Sizes are in pixels."""
    unit = np.ones((depth + aisle, length + aisle), bool)
    unit[aisle:, aisle:] = False
    return np.pad(np.tile(unit, (rows, columns)), (0, aisle), constant_values=True)


def maze(junctions: int, corridor: int, seed: int) -> Mask:
    """The floor of a square maze without loops: a random spanning tree of its junctions."""
    from scipy.sparse import coo_matrix, csgraph

    side = 2 * junctions - 1
    spots = np.arange(side * side).reshape(side, side)[::2, ::2]
    ends = np.r_[spots[:-1].ravel(), spots[:, :-1].ravel()]
    other_ends = np.r_[spots[1:].ravel(), spots[:, 1:].ravel()]
    weights = 1 + np.random.default_rng(seed).random(len(ends))
    links = coo_matrix((weights, (ends, other_ends)), shape=(side * side, side * side))
    tree = csgraph.minimum_spanning_tree(links).tocoo()
    floor = np.zeros((side, side), bool)
    floor.flat[np.r_[spots.ravel(), (tree.row + tree.col) // 2]] = True
    widths = np.where(np.arange(side) % 2, 1, corridor)
    return floor.repeat(widths, axis=0).repeat(widths, axis=1)
