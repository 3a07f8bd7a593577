"""Time the planner beside Storm, QuantEcon and mdpsolver, and show how it scales.

    python benchmarks/planner.py peers MAP...     (needs: pip install stormpy quantecon mdpsolver)
    python benchmarks/planner.py shapes
    python benchmarks/planner.py scale

A MAP is a file, or racks-N, open-N or maze-N for a generated map of about N states.
"""

import argparse
import math
import time
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.sparse import csgraph

from rusty_nav.parameters import Model
from rusty_nav.planning.solver import solve
from rusty_nav.planning.warehouse import warehouse_mdp
from rusty_nav.world import generated
from rusty_nav.world.cells import Cells, make_cells
from rusty_nav.world.map_files import load_map

ACCURACY = 1e-3
GENERATORS = {
    'racks': lambda states: generated.racks(
        round((states / 9.33) ** 0.5), round((states / 84) ** 0.5), 10, 2, 2
    ),
    'open': lambda states: np.ones((math.isqrt(states),) * 2, bool),
    'maze': lambda states: generated.maze(math.isqrt(states // 6), 2, seed=0),
}


def largest_room(name):
    kind, _, states = name.partition('-')
    site = (
        generated.map_from_floor(GENERATORS[kind](int(states)))
        if kind in GENERATORS
        else load_map(name)
    )
    cells = make_cells(site, Model())
    rooms = cells.rooms()
    return Cells(cells.grid, rooms == np.bincount(rooms[cells.free]).argmax())


def goal_in(cells, place):
    row, column = np.divmod(cells.indices, cells.grid.columns)
    off_centre = abs(row - cells.grid.rows / 2) + abs(column - cells.grid.columns / 2)
    nearest = (row - column if place == 'corner' else off_centre).argmin()
    return complex(cells.grid.centres(cells.indices[nearest]))


def timed(call):
    """The least CPU time of up to five calls within about a second, and the result."""
    times = []
    while len(times) < 5 and sum(times) < 1:
        began = time.process_time()
        result = call()
        times.append(time.process_time() - began)
    return min(times), result


def best_time(peer, discount, cells, model, goal):
    """The peer's fastest variant, at the loosest stopping rule that is accurate enough."""
    model = replace(model, discount=discount)
    exact, mdp = solve(cells, model, goal, tolerance=1e-5).values, warehouse_mdp(cells, model, goal)
    links = sum(mdp.transitions_by_action).T
    hops = csgraph.dijkstra(links, indices=cells.state_at(goal, 'goal'), unweighted=True)
    guess = np.where(mdp.terminal, 0, model.dock_reward - 3 * hops)
    best = math.inf, 'never accurate enough'
    for variant, run in peer(mdp, np.argsort(hops, kind='stable'), model.dock_reward, guess):
        for precision in (1e-1, 1e-2, 1e-3, 1e-4, 1e-5):
            seconds, values = timed(lambda: run(precision))
            if seconds > best[0]:
                break
            if abs(values() - exact)[~mdp.terminal].max() <= ACCURACY:
                best = seconds, variant
                break
    return best


def peers(names, model, place, only):
    from planner_peers import PEERS

    for name in names:
        cells = largest_room(name)
        goal = goal_in(cells, place)
        ours, _ = timed(lambda: solve(cells, model, goal, tolerance=ACCURACY))
        theirs = {peer: best_time(*PEERS[peer], cells, model, goal) for peer in only or PEERS}
        print(
            f'{Path(name).stem}, {len(cells.indices):,} states: {ours:.4f} s, ratio '
            f'{min(theirs.values())[0] / ours:.1f}'
        )
        for peer, (seconds, variant) in theirs.items():
            print(f'    {peer} {seconds:.4f} s ({variant})', flush=True)


def shapes():
    for kind in GENERATORS:
        cells = largest_room(f'{kind}-250000')
        for place in ('corner', 'middle'):
            goal = goal_in(cells, place)
            times = {
                slip: timed(lambda: solve(cells, Model(slip=slip), goal))[0]
                for slip in (0, 0.05, 0.2, 0.5)
            }
            print(
                kind,
                place,
                {slip: round(seconds, 2) for slip, seconds in times.items()},
                flush=True,
            )


def scale():
    for states in (10**5, 10**6, 10**7):
        cells = largest_room(f'racks-{states}')
        goal = goal_in(cells, 'corner')
        seconds, _ = timed(lambda: solve(cells, Model(), goal))
        tracemalloc.start()
        solve(cells, Model(), goal)
        megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f'{len(cells.indices):,} states: {seconds:.2f} s, {megabytes:.0f} MB', flush=True)


if __name__ == '__main__':
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument('what', choices=['peers', 'shapes', 'scale'])
    parser.add_argument('maps', nargs='*')
    parser.add_argument('--slip', type=float, default=Model.slip)
    parser.add_argument('--goal', choices=['corner', 'middle'], default='corner')
    parser.add_argument('--peer', action='append', help='time only this peer')
    arguments = parser.parse_args()
    if arguments.what == 'peers':
        peers(arguments.maps, Model(slip=arguments.slip), arguments.goal, arguments.peer)
    else:
        {'shapes': shapes, 'scale': scale}[arguments.what]()
