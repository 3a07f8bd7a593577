"""Loading the map that the options name, and checking the options against each other."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from rusty_nav.cli.options import Given, flag
from rusty_nav.cli.views.terminal import warn
from rusty_nav.errors import InputError
from rusty_nav.parameters import (
    REFERENCE_MAP,
    Driving,
    LidarMount,
    Limits,
    Scenery,
    Sensing,
    with_map_defaults,
)
from rusty_nav.world.map_files import load_map
from rusty_nav.world.occupancy import OccupancyMap

ONLY_AT = {
    'grid': {*Sensing.settings(), 'budget'},
    'velocity': {
        *Scenery.settings(),
        *LidarMount.settings(),
        *Limits.settings(),
        *Driving.settings(),
        'animate',
    },
}


def load_site(given: Given) -> OccupancyMap:
    site = load_map(given.setdefault('map', REFERENCE_MAP))
    return replace(site, dock=given.point('goal')) if 'goal' in given else site


def no_effect(given: Given, names: Iterable[str], when: str) -> None:
    for name in names:
        if name in given.typed:
            warn(f'{flag(name)} has no effect {when}')


def check_cell_options(given: Given, site: OccupancyMap) -> None:
    """For a command that works on cells alone."""
    no_effect(given, ['slip_length'], 'on moves from cell to cell')
    if site.is_layout and not given.get('keepout'):
        no_effect(given, ['cell_size', 'robot_radius'], 'on a layout, whose squares are the cells')


def simulation_values(given: Given, site: OccupancyMap, policies: list[str]) -> dict[str, Any]:
    """The parameters for `sim` or `evaluate`. Options of the other level are refused."""
    values = with_map_defaults({'level': 'auto', **given})
    other = 'velocity' if values['level'] == 'grid' else 'grid'
    for name in given.typed:
        if name in ONLY_AT[other]:
            raise InputError(f'{flag(name)} needs --level {other}')
    if values['level'] == 'grid':
        check_cell_options(given, site)
    if Sensing.pick(values).sensor == 'walls':
        no_effect(given, ['beams_per_side', 'reach_cells', 'noise_cells'], 'with --sensor walls')
    else:
        no_effect(given, ['flip'], 'without --sensor walls')
    if 'point-based' not in policies:
        no_effect(given, ['budget'], 'without --policy point-based')
    if site.start is None and given.get('start') == 'map':
        no_effect(given, ['start'], 'on a map that has no start')
    if not values.get('episodes'):  # in a file, 0 runs on without end
        values.pop('episodes', None)
    # The simulated robot has topics of its own, and goals come from nowhere else.
    for name in ('scan_topics', 'cloud_topics', 'cmd_vel_type', 'send_goals'):
        values.pop(name, None)
    return values
