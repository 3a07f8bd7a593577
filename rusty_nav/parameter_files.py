"""Reading a ROS parameter file. ROS itself would ignore what it cannot place, and say nothing."""

import difflib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from rusty_nav.errors import InputError
from rusty_nav.parameters import KNOWN_NAMES, NODE_GROUPS, SETTINGS, names_of
from rusty_nav.yaml_files import read_mapping

ROS_OWN = ('use_sim_time', 'start_type_description_service', 'qos_overrides')
WILDCARDS = ('*', '**')
# Nav2, SLAM and the bases use these names too, so they do not mark a section as meant for us.
COMMON_NAMES = {
    'robot_radius', 'map_frame', 'odom_frame', 'base_frame', 'transform_tolerance', 'tf_broadcast',
    'wheel_radius', 'wheel_track', 'map', 'seed', 'goal_tolerance',
}  # fmt: skip
REMEDY = 'put our parameters under "/**:" and "ros__parameters:"'


class Section(NamedTuple):
    """The parameters under one name, which is a node's or holds wildcards."""

    name: str
    values: dict[str, Any]

    @property
    def node(self) -> str:
        return self.name.rpartition('/')[2]

    def is_for(self, node: str) -> bool:
        return self.node in (node, *WILDCARDS)

    def matches(self, full_name: str) -> bool:
        parts = {'**': '(/[^/]+)*', '*': '/[^/]+'}
        names = self.name.strip('/').split('/')
        return bool(
            re.fullmatch(''.join(parts.get(n, '/' + re.escape(n)) for n in names), full_name)
        )


def check_names(names: Iterable[str]) -> Iterator[str]:
    """Refuse a name that is close to a real one, and yield a warning for any other stranger."""
    for name in sorted(names):
        if name not in KNOWN_NAMES and not name.startswith(ROS_OWN):
            for meant in difflib.get_close_matches(name.lower(), KNOWN_NAMES, 1, cutoff=0.8):
                raise InputError(f'there is no parameter {name!r}; did you mean {meant!r}?')
            yield f'there is no parameter {name!r}, so it has no effect'


class ParameterFile:
    """Sections of other nodes may stand beside ours. An InputError names the file and the cause."""

    def __init__(self, name: str | Path) -> None:
        self.name = name
        with self._named():
            sections = list(_sections(read_mapping(Path(name).expanduser()), ''))
            self._ours = [s for s in sections if s.node in (*NODE_GROUPS, *WILDCARDS)]
            self._check([section for section in sections if section not in self._ours])

    @contextmanager
    def _named(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f'{self.name}: {error}') from None
        except OSError as error:
            raise InputError(f'{self.name}: {error.strerror}') from None

    def _check(self, others: list[Section]) -> None:
        heard = {
            name
            for section in self._ours
            for name in section.values
            if name in (KNOWN_NAMES if section.node in WILDCARDS else names_of(section.node))
        }
        for section in self._ours:
            if unheard := KNOWN_NAMES & {*section.values} - heard:
                raise InputError(f'{section.node} does not read {min(unheard)}; {REMEDY}')
        for section in others:
            for meant in difflib.get_close_matches(section.node, NODE_GROUPS, 1, 0.8):
                raise InputError(f'there is no node {section.name!r}; did you mean {meant!r}?')
            known = KNOWN_NAMES & {*section.values}
            mostly_ours = 2 * len(known) > len(section.values) and known - COMMON_NAMES - heard
            if mostly_ours or (known and 'rusty' in section.node):
                raise InputError(f'no node of ours reads the section {section.name!r}; {REMEDY}')
        if others and not heard:
            raise InputError(
                f"its sections, such as {others[0].name!r}, are for other nodes, as in Nav2's own "
                f'file; {REMEDY}, as config/robot.yaml does'
            )

    def check_reaches(self, node: str, full_name: str) -> None:
        """Refuse a file whose sections for this node miss it, because of its namespace."""
        meant = [s for s in self._ours if s.is_for(node) and names_of(node) & {*s.values}]
        missed = [section for section in meant if not section.matches(full_name)]
        for section in missed:
            if missed == meant or section.name.strip('/') == node:
                raise InputError(
                    f'{self.name}: the section {section.name!r} does not reach {full_name}; '
                    f'write "/**/{node}:", or "/**:" for all nodes'
                )

    def values(self, warn: Callable[[str], None]) -> dict[str, Any]:
        """Our parameters, for a command that stands for all nodes at once."""
        values: dict[str, Any] = {}
        with self._named():
            for shared in (True, False):
                alike = [s for s in self._ours if (s.node in WILDCARDS) == shared]
                merged: dict[str, Any] = {}
                for name, value in (item for section in alike for item in section.values.items()):
                    if merged.setdefault(name, value) != value:
                        raise InputError(f'{name} has different values in two sections')
                values |= merged
            for warning in check_names(values):
                warn(f'{self.name}: {warning}')
            return {
                name: SETTINGS[name].checked(name, value)
                for name, value in values.items()
                if name in SETTINGS
            }


def _sections(mapping: Mapping[str, Any], above: str) -> Iterator[Section]:
    for key, inner in mapping.items():
        if key == 'ros__parameters' and above and isinstance(inner, dict):
            if empty := [name for name, value in inner.items() if value is None]:
                raise InputError(f'{empty[0]} has no value')
            yield Section(above, inner)
        elif key != 'ros__parameters' and isinstance(inner, dict):
            yield from _sections(inner, f'{above}/{key}' if above else key)
        else:
            raise InputError(f'{key} stands in the wrong place, or is empty; {REMEDY}')
