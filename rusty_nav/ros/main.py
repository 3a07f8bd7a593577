"""The entry point of the node executables."""

import importlib
import os
import sys
from types import ModuleType

from rusty_nav.errors import InputError, printable
from rusty_nav.ros.runtime.isolation import isolate

NEWEST_PYTHON_OF_ROS = 3, 14
NODES = {
    'planner': ('planner.node', 'PlannerNode'),
    'localization': ('localization.node', 'LocalizationNode'),
    'controller': ('controller.node', 'ControllerNode'),
    'simulator': ('simulator.node', 'SimulatorNode'),
    'navigate_to_pose': ('nav2.navigate_to_pose', 'NavigateToPoseNode'),
}


def load(module: str) -> ModuleType:
    """A module of this package, or a message that names what ROS lacks for it."""
    try:
        return importlib.import_module(f'rusty_nav.ros.{module}')
    except ModuleNotFoundError as error:
        if sys.version_info[:2] > NEWEST_PYTHON_OF_ROS:
            raise InputError(
                'ROS needs Python 3.12 to 3.14, as rclpy has no build for a later one; '
                'scripts/sim sets that up in .venv'
            ) from None
        raise InputError(
            f'{error.name} is not installed: source a ROS 2 installation that has it, or '
            "pip install '.[all]'"
        ) from None


def _isolated(arguments: list[str]) -> list[str]:
    asked = (rule.partition('__ns:=')[2] for rule in arguments if '__ns:=' in rule)
    return [*isolate(next(asked, '')), *arguments]


def main(*names: str) -> None:
    """Run these nodes in this process, until it is interrupted."""
    # Our matrices are small, and idle BLAS threads spin. This must come before numpy loads.
    os.environ.setdefault('OPENBLAS_NUM_THREADS', '1')
    try:
        classes = [getattr(load(NODES[name][0]), NODES[name][1]) for name in names]
        arguments = _isolated(sys.argv[1:]) if 'simulator' in names else sys.argv[1:]
        with load('runtime.process').Runtime(arguments) as runtime:
            for make in classes:
                runtime.add(make())
            runtime.spin()
    except InputError as error:
        print(f'{", ".join(names)}: {printable(error)}', file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:  # while still loading
        pass
