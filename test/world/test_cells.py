from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.worlds import room, scattered_site

from rusty_nav.geometry.poses import Pose
from rusty_nav.parameters import Model
from rusty_nav.world.cells import make_cells
from rusty_nav.world.generated import map_from_floor

seeds = st.integers(0, 2**32 - 1)


@given(seeds, st.floats(0.05, 0.3), st.floats(0.05, 0.25))
def test_cells_are_free_exactly_where_the_robot_fits(seed, radius, size):
    site = scattered_site(np.random.default_rng(seed), 0.01)
    cells = make_cells(site, Model(robot_radius=radius, cell_size=size))
    centres = site.grid.coordinates(cells.grid.centres(np.arange(cells.free.size)))[:, None]
    row, column = np.nonzero(np.pad(~site.free, 1, constant_values=True))
    gaps = np.maximum(
        np.array([abs(centres.real - column + 0.5), abs(centres.imag - row + 0.5)]) - 0.5, 0
    )
    spare = np.hypot(*gaps).min(axis=1) * 0.07 - max(radius, size / 2)
    assert (cells.free.ravel() == (spare > 0))[abs(spare) > 1e-4].all()


def test_a_thin_wall_separates_coarse_cells():
    cells = make_cells(room(6, 3, (3, 0, 3.05, 3)), Model(cell_size=0.5, robot_radius=0.05))
    assert cells.rooms().max() == 2


def test_unknown_space_is_never_a_cell():
    site = room(4, 2)
    site.pixels[:, 38:42] = -1
    assert make_cells(site, Model()).rooms().max() == 2


def test_a_keepout_mask_need_not_share_the_maps_grid():
    mask = map_from_floor(np.zeros((1, 4), bool), 0.5)
    mask = replace(mask, grid=replace(mask.grid, origin=Pose(2.25, 0, np.pi / 2)))
    cells = make_cells(room(4, 2), Model(), keepout=mask)
    assert cells.rooms().max() == 2
    assert abs(cells.grid.centres(cells.indices).real - 2).min() == pytest.approx(0.45)
