"""Checking the options against each other, and loading their map."""

from dataclasses import replace
from pathlib import Path

from rusty_nav.cli.options import Given, flag
from rusty_nav.errors import InputError
from rusty_nav.parameters import Driving, Limits, Scenery, Sensing
from rusty_nav.world.map_files import files_of, load_map
from rusty_nav.world.occupancy import OccupancyMap

ONLY_AT = {
    'grid': {*Sensing.settings(), 'budget'},
    'velocity': {*Scenery.settings(), *Limits.settings(), *Driving.settings(), 'animate'},
}


def load_site(given: Given) -> OccupancyMap:
    site = load_map(given['map'])
    sources = [path.resolve() for path in files_of(given['map'])]
    for name, value in given.items():
        if isinstance(value, Path) and value.resolve() in sources:
            raise InputError(f'{flag(name)} {value} would overwrite the map')
    return replace(site, dock=given.point('goal')) if 'goal' in given else site


def check_level(given: Given, level: str) -> None:
    """Refuse an option that would have no effect at this level."""
    other = 'velocity' if level == 'grid' else 'grid'
    for name in given:
        if name in ONLY_AT[other]:
            raise InputError(f'{flag(name)} needs --level {other}')
