"""Subscriptions that are polled when the node is awake anyway.

Each wake-up costs rclpy more than most of our callbacks do, and odometry comes far more often
than it is needed.
"""

from collections.abc import Callable
from typing import Any

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.node import Node


class PolledGroup(MutuallyExclusiveCallbackGroup):
    """Its subscriptions wake the node only while `is_urgent` says so."""

    def __init__(self, node: Node, is_urgent: Callable[[], bool] = lambda: False) -> None:
        super().__init__()
        self._node = node
        self._is_urgent = is_urgent

    def can_execute(self, entity: Any) -> bool:
        return self._is_urgent() and bool(super().can_execute(entity))

    def poll(self) -> None:
        """Hand each waiting message to its callback, in the order that they were sent."""
        # No more than a queue holds, or a fast publisher could keep the node here for ever.
        room = {
            each: each.qos_profile.depth
            for each in self._node.subscriptions
            if each.callback_group is self
        }
        waiting, found = [], True
        while found:  # an earlier message may have reached a queue just after we looked there
            found = False
            for subscription in room:
                while room[subscription] and (taken := _take(subscription)):
                    message, info = taken
                    waiting.append((info['source_timestamp'], subscription.callback, message))
                    room[subscription] -= 1
                    found = True
        for _, callback, message in sorted(waiting, key=lambda entry: entry[0]):
            callback(message)


def _take(subscription: Any) -> Any:
    with subscription.handle:
        return subscription.handle.take_message(subscription.msg_type, False)
