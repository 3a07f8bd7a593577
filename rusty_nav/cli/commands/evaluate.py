"""`rusty-nav evaluate`."""

import functools
from collections.abc import Iterator
from typing import Any

from rusty_nav.cli.inputs import load_site, no_effect, simulation_values
from rusty_nav.cli.options import Given
from rusty_nav.cli.outputs import Outputs
from rusty_nav.cli.views.terminal import progress, show, warn
from rusty_nav.errors import InputError
from rusty_nav.parameters import (
    Acting,
    Episodes,
    Model,
    Sensing,
)
from rusty_nav.simulation.scores import Score, standard_error, summarize
from rusty_nav.world.occupancy import OccupancyMap

SMALL_MAP = 1000  # cells
COLUMNS = {'dock_rate': 'docked', 'mean_steps': 'steps', 'mean_bumps': 'bumps'}


def run(given: Given) -> None:
    listed = ','.join(given.get('policies', [given.get('policy', Acting.policy)])).split(',')
    policies = list(
        dict.fromkeys(Acting.settings()['policy'].checked('--policy', name) for name in listed)
    )
    site = load_site(given)
    outputs, values = Outputs(given), simulation_values(given, site, policies)
    no_effect(given, ['fast'], 'here, as evaluate always runs as fast as it can')
    on_grid = values['level'] == 'grid'
    values.setdefault(
        'episodes',
        1000 if on_grid and site.dock is not None and site.pixels.size <= SMALL_MAP else 10,
    )
    if not on_grid and not {*policies} <= {'qmdp', 'oracle'}:
        raise InputError(
            'at velocity level --policy is qmdp or oracle; the others need --level grid'
        )
    scores: dict[str, list[Score]] = {}
    results: dict[str, dict[str, Any]] = {}
    for policy in policies:
        scores[policy], extras = [], dict[str, float]()
        with progress(f'Running {policy}') as advance:
            for score in (_on_grid if on_grid else _driving)(
                site, {**values, 'policy': policy}, extras
            ):
                scores[policy].append(score)
                advance(len(scores[policy]) / values['episodes'])
        results[policy] = {'policy': policy, **summarize(scores[policy]), **extras}
    _report(results, scores, given['json'])
    with outputs:
        if 'plot' in given:
            from rusty_nav.cli.views.plots import plot_comparison

            outputs.write('plot', lambda path: plot_comparison(path, scores))
        if 'animate' in given:
            from rusty_nav.cli.views.animations import film_drive

            first = {**values, 'policy': policies[0], 'episodes': 1}
            outputs.write('animate', lambda path: film_drive(path, site, first))


def _on_grid(
    site: OccupancyMap, values: dict[str, Any], extras: dict[str, float]
) -> Iterator[Score]:
    from rusty_nav.gridworld.loop import run_grid
    from rusty_nav.gridworld.world import GridWorld
    from rusty_nav.planning.policy import Policy

    warn_once = functools.cache(warn)

    def report(policy: Policy) -> None:
        if policy.warning:
            warn_once(policy.warning)
        if solution := policy.in_belief_space:
            extras.update(lower_bound=solution.lower, upper_bound=solution.upper)

    world = GridWorld(site, Model.pick(values), Sensing.pick(values), Episodes.pick(values))
    return run_grid(world, Acting.pick(values), report)


def _driving(
    site: OccupancyMap, values: dict[str, Any], extras: dict[str, float]
) -> Iterator[Score]:
    from rusty_nav.simulation.closed_loop import ClosedLoop

    loop = ClosedLoop(site, values)
    yield from loop.run()
    extras['simulated_seconds'] = loop.base.time


def _report(
    results: dict[str, dict[str, Any]], scores: dict[str, list[Score]], as_json: bool
) -> None:
    first, *others = results
    if not others:
        show(results[first], as_json)
        return
    for policy, result in results.items():
        # Episodes share their luck, so differences are far less noisy than the returns are.
        gains = [
            own.discounted_return - base.discounted_return
            for own, base in zip(scores[policy], scores[first], strict=True)
        ]
        result.update(gain=sum(gains) / len(gains), gain_stderr=standard_error(gains))
    if as_json:
        show({**results[first], 'policies': results}, as_json)
        return
    print(
        f'{"policy":<12}{"return":>18}{"gain on " + first:>22}'
        + ''.join(f'{title:>9}' for title in COLUMNS.values())
    )
    for policy, result in results.items():
        mean, gain = (
            f'{result[key]:.2f} ± {result[error] or 0:.2f}'
            for key, error in (('mean_return', 'return_stderr'), ('gain', 'gain_stderr'))
        )
        print(
            f'{policy:<12}{mean:>18}{gain:>22}' + ''.join(f'{result[key]:9.3f}' for key in COLUMNS)
        )
