"""Declaring parameter groups as ROS parameters, with their descriptions and ranges."""

from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node
from rclpy.parameter import Parameter

from rusty_nav.parameter_files import check_names
from rusty_nav.parameters import Episodes, Limits, with_map_defaults
from rusty_nav.ros.runtime.isolation import is_inside
from rusty_nav.settings import Group, Setting

LAUNCH = 'launch.'  # marks a launch argument, which overrides the parameter file unless it is empty


def declare(node: Node, groups: tuple[type[Group], ...]) -> dict[str, Any]:
    """The checked values. The node must have declared its overrides automatically."""
    declared = {name: each.value for name, each in node.get_parameters_by_prefix('').items()}
    given = {name: value for name, value in declared.items() if not name.startswith(LAUNCH)}
    for name, value in declared.items():
        if name.startswith(LAUNCH) and value:
            given[name.removeprefix(LAUNCH)] = value
    for warning in check_names(given):
        node.get_logger().warning(warning)
    _choose_clock(node, given)
    wanted = with_map_defaults(given)
    values = {}
    for group in groups:
        checked = group.pick(wanted)
        for name, setting in group.settings().items():
            values[name] = getattr(checked, name)
            if name in declared:
                node.undeclare_parameter(name)
            descriptor = _descriptor(setting, read_only=group is not Limits)
            node.declare_parameter(name, ros_value(values[name]), descriptor, ignore_override=True)
    return values


def ros_value(value: Any) -> Any:
    """A list of names needs an entry, for ROS to tell its type."""
    return [*value] or [''] if isinstance(value, tuple) else value


def _choose_clock(node: Node, given: dict[str, Any]) -> None:
    simulated = Setting(False, '', bool).checked('use_sim_time', given['use_sim_time'])
    if 'fast' in given and is_inside(node.get_namespace()):  # then the simulator makes the clock
        simulated = Episodes.pick(given).fast and node.get_name() != 'simulator'
    node.set_parameters([Parameter('use_sim_time', value=simulated)])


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
    elif setting.kind is float:
        descriptor.floating_point_range = [
            FloatingPointRange(from_value=float(setting.low), to_value=float(setting.high))
        ]
    return descriptor
