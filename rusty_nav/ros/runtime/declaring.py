"""Declaring parameter groups as ROS parameters, with their descriptions and ranges."""

import difflib
import math
from collections.abc import Iterator
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node

from rusty_nav.errors import InputError
from rusty_nav.parameters import KNOWN_NAMES, Limits, with_map_defaults
from rusty_nav.settings import Group, Setting

ROS_OWN = ('use_sim_time', 'start_type_description_service', 'qos_overrides.')


def declare(node: Node, groups: tuple[type[Group], ...]) -> dict[str, Any]:
    """The checked values. The node must have declared its overrides automatically."""
    given = {name: parameter.value for name, parameter in node.get_parameters_by_prefix('').items()}
    for warning in _strangers(given):
        node.get_logger().warning(warning)
    wanted = with_map_defaults(given)
    values = {}
    for group in groups:
        checked = group.pick(wanted)
        for name, setting in group.settings().items():
            values[name] = getattr(checked, name)
            if name in given:
                node.undeclare_parameter(name)
            descriptor = _descriptor(setting, read_only=group is not Limits)
            node.declare_parameter(name, values[name], descriptor, ignore_override=True)
    return values


def _strangers(given: dict[str, Any]) -> Iterator[str]:
    for name in sorted(given):
        if name not in KNOWN_NAMES and not name.startswith(ROS_OWN):
            for meant in difflib.get_close_matches(name.lower(), KNOWN_NAMES, 1, cutoff=0.8):
                raise InputError(f'there is no parameter {name!r}; did you mean {meant!r}?')
            yield f'there is no parameter {name!r}, so it has no effect'


def _descriptor(setting: Setting, read_only: bool) -> ParameterDescriptor:
    # Dynamic typing lets 1 stand for 1.0.
    descriptor = ParameterDescriptor(
        description=setting.description,
        additional_constraints=setting.allowed,
        read_only=read_only,
        dynamic_typing=True,
    )
    if setting.kind is int:
        descriptor.integer_range = [
            IntegerRange(from_value=int(setting.low), to_value=int(setting.high))
        ]
    elif math.isfinite(setting.low):
        descriptor.floating_point_range = [
            FloatingPointRange(from_value=float(setting.low), to_value=float(setting.high))
        ]
    return descriptor
