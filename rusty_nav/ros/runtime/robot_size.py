"""Nodes tell each other what size of robot they were given, so that a mismatch stops it."""

from collections.abc import Callable, Mapping
from typing import Any

from std_msgs.msg import String

from rusty_nav.parameters import robot_size
from rusty_nav.ros.convert import records
from rusty_nav.ros.convert.records import RobotSize
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.qos import ALL_LATCHED, LATCHED


def announce_size(node: RustyNode) -> None:
    size = RobotSize(node.role, **robot_size(node.values))
    node.advertise(String, 'robot_size', LATCHED).publish(records.write(size))


def listen_to_sizes(node: RustyNode, handler: Callable[[str, Mapping[str, float]], None]) -> None:
    def hand_on(message: Any) -> None:
        size = records.read(RobotSize, message)
        handler(size.node, vars(size))

    node.listen(String, 'robot_size', hand_on, ALL_LATCHED)
