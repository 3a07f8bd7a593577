"""Command options, made from the parameter groups so that they are spelled alike everywhere."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from rusty_nav.cli.views.terminal import warn
from rusty_nav.errors import InputError
from rusty_nav.parameters import LEVELS, Episodes
from rusty_nav.settings import Group, Setting

type Decorator = Callable[[Any], Any]
PICTURES = ('.png', '.pdf', '.svg')

as_json = click.option('--json', is_flag=True, help='Print one JSON object and nothing else.')
params_file = click.option(
    '--params-file', metavar='FILE', help="The robot's parameter file. Options override it."
)


class Given(dict[str, Any]):
    """The options that were `typed`, over the parameter file. The rest take their defaults."""

    def __init__(self, options: dict[str, Any]) -> None:
        self.typed = {name: value for name, value in options.items() if value not in (None, ())}
        super().__init__()
        if 'params_file' in self.typed:
            from rusty_nav.parameter_files import ParameterFile  # YAML would slow the help down

            from_file = ParameterFile(self.typed['params_file']).values(warn)
            self.update({name: value for name, value in from_file.items() if value != ''})
        self.update(self.typed)
        for name, value in self.items():
            if isinstance(value, tuple) and not all(
                isinstance(part, str) or math.isfinite(part) for part in value
            ):
                raise InputError(f'{flag(name)} must be finite numbers')

    def point(self, name: str) -> complex | None:
        return complex(*self[name]) if name in self else None


def flag(name: str) -> str:
    return '--' + name.replace('_', '-')


def _together(*decorators: Decorator) -> Decorator:
    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def _option(name: str, setting: Setting) -> Decorator:
    def check(_context: Any, _option: Any, value: Any) -> Any:
        return None if value is None else setting.checked(flag(name), value)

    if setting.kind is tuple:
        return click.option(flag(name), multiple=True, metavar='TOPIC', help=setting.description)
    if setting.kind is bool and setting.default:
        both = f'{flag(name)}/{flag(f"no_{name}")}'
        return click.option(both, default=None, help=setting.description)
    if setting.kind is bool:
        return click.option(flag(name), is_flag=True, default=None, help=setting.description)
    default = '' if setting.default is None else f' [{setting.default}]'
    return click.option(
        flag(name),
        type=setting.kind,
        callback=check,
        metavar='|'.join(setting.choices) or None,
        help=setting.description + default,
    )


def groups(
    *chosen: type[Group], only: tuple[str, ...] = (), without: tuple[str, ...] = ()
) -> Decorator:
    settings = {name: setting for group in chosen for name, setting in group.settings().items()}
    return _together(
        *(_option(name, settings[name]) for name in only or settings if name not in without)
    )


def output(name: str, endings: tuple[str, ...], description: str, **more: Any) -> Decorator:
    """A file to write. It is checked first, so that no long run is lost to a typing error."""

    def check(_context: Any, _option: Any, value: str | None) -> Path | None:
        if value is None:
            return None
        path = Path(value).expanduser()
        if endings and path.suffix.lower() not in endings:
            raise InputError(f'{name} {value}: the name must end in {" or ".join(endings)}')
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(
                f'{name} {value}: '
                + ('it is a folder' if path.is_dir() else 'its folder does not exist')
            )
        return path

    return click.option(name, metavar='FILE', callback=check, help=description, **more)


def plot(default: str) -> Decorator:
    return output(
        '--plot', PICTURES, f'Draw it, into FILE or {default}.', is_flag=False, flag_value=default
    )


map_argument = _together(click.argument('map', required=False, metavar='[MAP]'), as_json)
map_and_goal = _together(
    map_argument,
    params_file,
    click.option(
        '--goal', nargs=2, type=float, metavar='X Y', help="In metres, in place of the map's dock."
    ),
)


def simulation(episodes: str) -> Decorator:
    return _together(
        map_and_goal,
        click.option(
            '--level',
            type=click.Choice([*LEVELS, 'auto']),
            help='[grid on text and MovingAI maps, else velocity]',
        ),
        click.option(
            '--episodes', type=click.IntRange(1, 10**7), help=f'How many to run. [{episodes}]'
        ),
        groups(Episodes, without=('episodes',)),
    )
