"""Running nodes until a signal, and letting them say their last word before ROS closes."""

import itertools
import os
import signal
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions

from rusty_nav.errors import InputError
from rusty_nav.parameter_files import ParameterFile
from rusty_nav.ros.runtime.declaring import ros_value
from rusty_nav.ros.runtime.node import RustyNode

MADE_BY_LAUNCH = 'launch_params_'
QUIET = ['--ros-args', '--log-level', 'error', '--']
THREAD_SWITCH_INTERVAL = 0.0005  # s; so that a solve or a search hardly delays a callback


def overrides(values: Mapping[str, Any]) -> list[Parameter]:
    return [Parameter(name, value=ros_value(value)) for name, value in values.items()]


class Runtime:
    def __init__(self, arguments: list[str]) -> None:
        self._arguments = arguments
        self._nodes = list[RustyNode]()
        self.interrupted = False

    def __enter__(self) -> Self:
        os.environ.setdefault('AMENT_PREFIX_PATH', sys.prefix)  # the wheels do not set it
        sys.setswitchinterval(THREAD_SWITCH_INTERVAL)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, self._interrupt)
        self._files = [
            ParameterFile(name)
            for flag, name in itertools.pairwise(self._arguments)
            if flag == '--params-file' and not Path(name).name.startswith(MADE_BY_LAUNCH)
        ]
        try:
            # rclpy's own handlers would close the context before the controller could send zero.
            rclpy.init(
                args=['rusty_nav', *self._arguments], signal_handler_options=SignalHandlerOptions.NO
            )
        except RuntimeError as error:
            raise InputError(f'ROS cannot start: {str(error).split(", at ")[0]}') from None
        self._executor = SingleThreadedExecutor()
        return self

    def __exit__(self, *_: Any) -> None:
        for node in reversed(self._nodes):
            node.close()
        self._executor.shutdown()
        for node in self._nodes:
            node.destroy_node()
        rclpy.shutdown()
        for number in (signal.SIGINT, signal.SIGTERM):  # Python is about to restore the defaults
            signal.signal(number, signal.SIG_IGN)

    def _interrupt(self, *_: Any) -> None:
        self.interrupted = True

    def add[AnyNode: RustyNode](self, node: AnyNode) -> AnyNode:
        self._nodes.append(node)
        for file in self._files:
            file.check_reaches(node.role, node.get_fully_qualified_name())
        node.log_settings([str(file.name) for file in self._files])
        self._executor.add_node(node)
        return node

    def spin(self, meanwhile: Callable[[], None] = lambda: None) -> None:
        while not self.interrupted and not any(node.finished for node in self._nodes):
            # Each node has a timer that ends the wait. A time-out would cost a new one each turn.
            self._executor.spin_once()
            meanwhile()
