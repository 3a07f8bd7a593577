"""`rusty-nav solve`."""

import time
from typing import Any

import numpy as np

from rusty_nav.cli.inputs import load_site
from rusty_nav.cli.options import Given
from rusty_nav.cli.views.terminal import progress, show, warn
from rusty_nav.errors import InputError
from rusty_nav.parameters import Model, with_map_defaults
from rusty_nav.planning.outlook import Outlook
from rusty_nav.planning.plan import NO_ACTION, Plan
from rusty_nav.planning.solver import solve
from rusty_nav.world.cells import Cells, make_cells
from rusty_nav.world.map_files import load_map


def run(given: Given) -> None:
    site = load_site(given)
    model = Model.pick(with_map_defaults({**given, 'level': 'grid'}))
    keepout = load_map(given['keepout']) if 'keepout' in given else None
    start = given.point('start') if 'start' in given else site.start
    if site.dock is None:
        raise InputError(f'{given["map"]} has no dock; give the goal with --goal X Y')
    with progress('Solving') as advance:
        began = time.perf_counter()
        cells = make_cells(site, model, keepout=keepout)
        plan = solve(cells, model, site.dock, progress=advance)
        seconds = time.perf_counter() - began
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
    if 'save' in given:
        _save(given, plan, cells)
    if 'plot' in given:
        from rusty_nav.cli.views.plots import plot_solution

        plot_solution(given['plot'], site, cells, plan, start)
    if 'animate' in given:
        from rusty_nav.cli.views.animations import film_value_iteration

        film_value_iteration(given['animate'], site, plan, model)
    show(result, given['json'])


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


def _save(given: Given, plan: Plan, cells: Cells) -> None:
    with given['save'].open('wb') as file:
        np.savez(
            file,
            value=plan.on_grid(plan.values, np.nan),
            action=plan.on_grid(plan.actions, NO_ACTION),
            unreachable=cells.free & ~plan.cells.free,
            cell_size=plan.grid.resolution,
            origin=plan.grid.origin,
        )
