"""`rusty-nav map`."""

import numpy as np

from rusty_nav.cli.inputs import check_cell_options, load_site, no_effect
from rusty_nav.cli.options import Given
from rusty_nav.cli.outputs import Outputs
from rusty_nav.cli.views.terminal import show
from rusty_nav.parameters import Model
from rusty_nav.world.occupancy import FREE, OCCUPIED, UNKNOWN


def run(given: Given) -> None:
    site = load_site(given)
    outputs = Outputs(given)
    check_cell_options(given, site)
    if 'plot' not in given and not site.is_layout:
        no_effect(given, ['cell_size', 'robot_radius'], 'without --plot')
    kinds = {'free': FREE, 'occupied': OCCUPIED, 'unknown': UNKNOWN}
    counts = {name: int(np.count_nonzero(site.pixels == value)) for name, value in kinds.items()}
    grid = site.grid
    geometry = {
        'width': grid.columns,
        'height': grid.rows,
        'resolution': grid.resolution,
        'origin': list(grid.origin),
    }
    show({**geometry, **counts, 'partial': site.pixels.size - sum(counts.values())}, given['json'])
    if 'plot' in given:
        from rusty_nav.cli.views.plots import plot_map
        from rusty_nav.world.cells import make_cells

        cells = make_cells(site, Model.pick(given))
        with outputs:
            outputs.write('plot', lambda path: plot_map(path, site, cells))
