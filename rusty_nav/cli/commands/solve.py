"""`rusty-nav solve`."""

import time
from pathlib import Path
from typing import Any

import numpy as np

from rusty_nav.cli.inputs import check_cell_options, load_site
from rusty_nav.cli.options import Given
from rusty_nav.cli.outputs import Outputs
from rusty_nav.cli.views.terminal import progress, show, warn
from rusty_nav.errors import InputError
from rusty_nav.parameters import Model, with_map_defaults
from rusty_nav.planning.outlook import Outlook
from rusty_nav.planning.plan import NO_ACTION, Plan
from rusty_nav.planning.solver import solve
from rusty_nav.world.cells import Cells, make_cells
from rusty_nav.world.map_files import load_map

MAX_SWEPT_STATES = 150_000


def run(given: Given) -> None:
    site = load_site(given)
    model = Model.pick(with_map_defaults({**given, 'level': 'grid'}))
    keepout = load_map(given['keepout']) if 'keepout' in given else None
    outputs = Outputs(given)
    check_cell_options(given, site)
    start = given.point('start') if 'start' in given.typed else site.start
    if site.dock is None:
        raise InputError(f'{given["map"]} has no dock; give the goal with --goal X Y')
    with progress('Solving') as advance:
        began = time.perf_counter()
        cells = make_cells(site, model, keepout=keepout)
        plan = solve(cells, model, site.dock, progress=advance)
        seconds = time.perf_counter() - began
        if 'animate' in given and len(plan.indices) > MAX_SWEPT_STATES:
            raise InputError(
                f'--animate sweeps at most {MAX_SWEPT_STATES:,} states; use a larger --cell-size'
            )
        outlook = Outlook(plan, model)
        result: dict[str, Any] = {
            'states': len(plan.indices),
            'unreachable_cells': int(np.count_nonzero(cells.free)) - len(plan.indices),
            'discount': model.discount,
            'error_bound': float(plan.error_bound),
            'solve_seconds': seconds,
            **({} if start is None else _from_start(outlook, cells, start)),
        }
        warning = outlook.loitering()
    if warning:
        warn(warning)
    show(result, given['json'])
    with outputs:
        outputs.write('save', lambda path: _save(path, plan, cells))
        if 'plot' in given:
            from rusty_nav.cli.views.plots import plot_solution

            outputs.write('plot', lambda path: plot_solution(path, site, cells, plan, start))
        if 'animate' in given:
            from rusty_nav.cli.views.animations import film_value_iteration

            outputs.write('animate', lambda path: film_value_iteration(path, site, plan, model))


def _from_start(outlook: Outlook, cells: Cells, start: complex) -> dict[str, float]:
    row = outlook.plan.row_of(cells.free_index_at(start, 'start'))
    if row is None:
        raise InputError('the goal cannot be reached from the start: no way connects them')
    return {
        'start_value': float(outlook.plan.values[row]),
        'dock_probability': float(outlook.dock_probability[row]),
        'expected_steps': float(outlook.steps[row]),
        'expected_bumps': float(outlook.bumps[row]),
    }


def _save(path: Path, plan: Plan, cells: Cells) -> None:
    with path.open('wb') as file:
        np.savez(
            file,
            value=plan.on_grid(plan.values, np.nan),
            action=plan.on_grid(plan.actions, NO_ACTION),
            unreachable=cells.free & ~plan.cells.free,
            cell_size=plan.grid.resolution,
            origin=plan.grid.origin,
        )
