"""The messages of our own design. They travel as JSON in std_msgs/String, so need no compiler."""

import dataclasses
import json
import reprlib
import types
import typing
from dataclasses import dataclass
from functools import cache
from typing import Any

from std_msgs.msg import String

from rusty_nav.errors import InputError
from rusty_nav.parameters import Limits
from rusty_nav.planning.goals import Goal
from rusty_nav.world.grid import Grid

LARGEST_NUMBER = 1e12
MAX_LENGTH = 10_000


@dataclass(frozen=True)
class PolicyLabel:
    """What the `policy` cloud with this stamp is for. The goal is '' for the map's own dock."""

    stamp: float
    goal: str
    grid: Grid
    error_bound: float


@dataclass(frozen=True)
class PlannerState:
    """On `goal`. It repeats, and so doubles as the planner's heartbeat."""

    goal: Goal | None
    policy: PolicyLabel | None
    limits: Limits | None = None


@dataclass(frozen=True)
class RobotSize:
    """On `robot_size`: what a node was told of it."""

    node: str
    robot_radius: float
    robot_height: float


def write(record: Any) -> String:
    return String(data=json.dumps(_plain(record)))


def _plain(value: Any) -> Any:
    kind: Any = type(value)
    if dataclasses.is_dataclass(kind) or isinstance(value, tuple):
        return {name: _plain(getattr(value, name)) for name in _field_types(kind)}
    return value


def read[Record](kind: type[Record], message: Any) -> Record:
    try:
        return typing.cast(Record, _typed(kind, json.loads(message.data[:MAX_LENGTH])))
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        raise InputError(f'{reprlib.repr(message.data)} is no {kind.__name__}') from None


@cache
def _field_types(kind: Any) -> dict[str, Any]:
    return typing.get_type_hints(kind)


def _typed(kind: Any, value: Any) -> Any:
    if isinstance(kind, types.UnionType):
        return None if value is None else _typed(typing.get_args(kind)[0], value)
    if not issubclass(kind, str | int | float):
        return kind(
            **{
                name: _typed(field, value[name])
                for name, field in _field_types(kind).items()
                if name != 'limits' or name in value
            }
        )
    if kind(value) != value or (not issubclass(kind, str) and not abs(value) < LARGEST_NUMBER):
        raise ValueError
    return kind(value)
