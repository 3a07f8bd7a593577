"""Small maps for tests."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from rusty_nav.geometry.poses import Pose
from rusty_nav.parameters import Model
from rusty_nav.planning.warehouse import warehouse_mdp
from rusty_nav.world.cells import make_cells
from rusty_nav.world.generated import map_from_floor
from rusty_nav.world.map_files import load_map

ROOT = Path(__file__).parents[2]
RESOLUTION = 0.05
# Solved with QuantEcon 0.11.4. Its first row is north.
REFERENCE = json.loads(Path(__file__).with_name('reference_values.json').read_text())
REFERENCE_MODEL = Model(discount=0.95)


def reference():
    site = load_map()
    cells = make_cells(site, REFERENCE_MODEL)
    return site, cells, warehouse_mdp(cells, REFERENCE_MODEL, site.dock)


def per_state(table):
    """A table of REFERENCE in the order of the states."""
    return np.array(
        [entry for row in REFERENCE[table][::-1] for entry in row if entry not in (None, '#')]
    )


def room(width, height, *boxes):
    """A walled room with boxes (west, south, east, north) in it. All in metres."""
    floor = np.zeros((round(height / RESOLUTION), round(width / RESOLUTION)), bool)
    floor[1:-1, 1:-1] = True
    for west, south, east, north in np.rint(np.reshape(boxes, (-1, 4)) / RESOLUTION).astype(int):
        floor[south:north, west:east] = False
    return map_from_floor(floor, RESOLUTION)


def workshop():
    """A room that looks different from everywhere in it."""
    return room(
        8,
        6,
        (0, 0, 1.2, 0.6),
        (2.5, 4, 4, 4.6),
        (6.4, 3.6, 8, 6),
        (4.6, 0, 5, 1.2),
        (0, 4.4, 0.5, 5),
    )


def save_map(site, path):
    """Write a map_server map, and return the path of its YAML file."""
    grey = np.select([site.pixels == 0, site.pixels == 100], [254, 0], 205).astype(np.uint8)
    Image.fromarray(grey[::-1]).save(path.with_suffix('.pgm'))
    path.write_text(
        f'image: {path.stem}.pgm\nresolution: {site.grid.resolution}\norigin: '
        f'{list(site.grid.origin)}\n'
        'negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.25\n',
        encoding='utf-8',
    )
    return path


def scattered_site(rng, share):
    site = map_from_floor(rng.random((30, 40)) > share, 0.07)
    return replace(site, grid=replace(site.grid, origin=Pose(*rng.uniform(-3, 3, 3))))


def two_ways(north_gap=1.2, south_gap=1.2):
    """A room with a wall across it, which has a gap at y = 2 and one at y = 5."""
    south, north = (2 - south_gap / 2, 2 + south_gap / 2), (5 - north_gap / 2, 5 + north_gap / 2)
    return room(
        8,
        6,
        (0, 0, 1.2, 0.6),
        (7, 4, 8, 6),
        (3.5, 0, 4.3, south[0]),
        (3.5, south[1], 4.3, north[0]),
        (3.5, north[1], 4.3, 6),
    )
