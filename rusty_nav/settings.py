"""How a parameter is declared and checked. The parameters themselves are in `parameters`."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from typing import Any, Self

from rusty_nav.errors import InputError

TRUTH = dict.fromkeys(('true', 'yes', 'on'), True) | dict.fromkeys(('false', 'no', 'off'), False)


@dataclass(frozen=True)
class Setting:
    """What ROS, the command line and the reference page need to know of one parameter."""

    default: Any
    description: str
    kind: type
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()

    @property
    def allowed(self) -> str:
        if self.choices:
            return 'one of ' + ', '.join(self.choices)
        if self.kind is tuple:
            return f'a list of {self.low:g} to {self.high:g} names'
        if self.kind in (bool, str):
            return 'true or false' if self.kind is bool else 'text'
        number = 'a whole number' if self.kind is int else 'a number'
        return f'{number} from {self.low:.10g} to {self.high:.10g}'

    def checked(self, name: str, value: Any) -> Any:
        """Return the value in this setting's type: 1 and '1' serve for 1.0, and 4.0 for 4."""
        if value is None and self.default is None:
            return None
        if getattr(value, 'shape', None) == ():  # one of numpy's numbers
            value = value.item()
        if self.kind is tuple:
            return self._names(name, value)
        if self.choices and isinstance(value, str):
            value = value.strip().lower()
        elif self.kind is bool and isinstance(value, str):
            value = TRUTH.get(value.lower(), value)
        elif self.kind in (int, float) and isinstance(value, str):
            with suppress(ValueError):
                value = float(value)
        if self.kind in (bool, str):
            fits = isinstance(value, self.kind) and (not self.choices or value in self.choices)
        else:
            is_number = isinstance(value, int | float) and not isinstance(value, bool)
            fits = is_number and self.low <= value <= self.high and self.kind(value) == value
        if not fits:
            raise InputError(f'{name} must be {self.allowed}, not {value!r}')
        return self.kind(value)

    def _names(self, name: str, value: Any) -> tuple[str, ...]:
        """One name serves for a list of it. ROS reads an empty list as no value at all."""
        listed = value if isinstance(value, list | tuple) else [] if value is None else [value]
        if all(isinstance(each, str) for each in listed):
            names = tuple(dict.fromkeys(filter(None, listed)))
            if self.low <= len(names) <= self.high:
                return names
        raise InputError(f'{name} must be {self.allowed}, not {value!r}')


def setting(default: Any, description: str, kind: type | None = None, **limits: Any) -> Any:
    """Declare a field of a parameter group. `kind` is needed only where the default is None."""
    declared = Setting(default, description, kind or type(default), **limits)
    return field(default=default, metadata={'setting': declared})


@dataclass(frozen=True)
class Group:
    """Parameters that belong together, checked when the group is made."""

    def __post_init__(self) -> None:
        for name, declared in self.settings().items():
            object.__setattr__(self, name, declared.checked(name, getattr(self, name)))

    @classmethod
    def settings(cls) -> dict[str, Setting]:
        return {each.name: each.metadata['setting'] for each in fields(cls)}

    @classmethod
    def pick(cls, values: Mapping[str, Any]) -> Self:
        """Make the group from those of the values that belong to it."""
        return cls(**{name: values[name] for name in cls.settings() if name in values})
