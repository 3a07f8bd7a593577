"""`rusty-nav map`."""

import numpy as np

from rusty_nav.cli.inputs import load_site
from rusty_nav.cli.options import Given
from rusty_nav.cli.views.terminal import show
from rusty_nav.parameters import Model
from rusty_nav.world.occupancy import FREE, OCCUPIED, UNKNOWN


def run(given: Given) -> None:
    site = load_site(given)
    kinds = {'free': FREE, 'occupied': OCCUPIED, 'unknown': UNKNOWN}
    counts = {name: int(np.count_nonzero(site.pixels == value)) for name, value in kinds.items()}
    if 'plot' in given:
        from rusty_nav.cli.views.plots import plot_map
        from rusty_nav.world.cells import make_cells

        plot_map(given['plot'], site, make_cells(site, Model.pick(given)))
    grid = site.grid
    geometry = {
        'width': grid.columns,
        'height': grid.rows,
        'resolution': grid.resolution,
        'origin': list(grid.origin),
    }
    show({**geometry, **counts, 'partial': site.pixels.size - sum(counts.values())}, given['json'])
