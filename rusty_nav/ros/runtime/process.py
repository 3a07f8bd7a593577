"""Running nodes until a signal, and letting them say their last word before ROS closes."""

import os
import signal
import sys
from collections.abc import Callable, Mapping
from typing import Any, Self

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions

from rusty_nav.errors import InputError
from rusty_nav.parameter_files import check_parameter_file
from rusty_nav.ros.runtime.node import RustyNode

QUIET = ['--ros-args', '--log-level', 'error', '--']
THREAD_SWITCH_INTERVAL = 0.0005  # s; so that a solve or a search hardly delays a callback


def overrides(values: Mapping[str, Any]) -> list[Parameter]:
    return [Parameter(name, value=value) for name, value in values.items()]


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
        for flag, name in zip(self._arguments, self._arguments[1:], strict=False):
            if flag == '--params-file':
                check_parameter_file(name)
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
        self._executor.add_node(node)
        return node

    def spin(self, meanwhile: Callable[[], None] = lambda: None) -> None:
        while not self.interrupted and not any(node.finished for node in self._nodes):
            # Each node has a timer that ends the wait. A time-out would cost a new one each turn.
            self._executor.spin_once()
            meanwhile()
