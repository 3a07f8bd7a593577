"""Publishing `cmd_vel` in the type that the base takes, which differs from base to base."""

import time
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped

from rusty_nav.geometry.velocity import STILL, Velocity
from rusty_nav.parameters import Commanding
from rusty_nav.ros.convert import messages
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.qos import RELIABLE

TYPES = {'stamped': TwistStamped, 'twist': Twist}
LAST_WORDS, LAST_WORD_GAP = 3, 0.03  # zeros sent on closing, and the seconds between them


def subscribed_types(node: RustyNode) -> dict[str, list[Any]]:
    """The subscriptions to `cmd_vel`, by the name of their type."""
    subscriptions: dict[str, list[Any]] = {}
    for info in node.get_subscriptions_info_by_topic(node.resolve_topic_name('cmd_vel')):
        subscriptions.setdefault(info.topic_type.rpartition('/')[2], []).append(info)
    return subscriptions


class CmdVelOutput:
    def __init__(self, node: RustyNode) -> None:
        self._node, self._wanted = node, Commanding.pick(node.values).cmd_vel_type
        self._publisher: Any = None
        self.match_subscriber()

    @property
    def connected(self) -> bool:
        return self._publisher is not None and self._publisher.get_subscription_count() > 0

    def match_subscriber(self) -> None:
        subscribed = subscribed_types(self._node)
        fitting = [
            kind
            for name, kind in TYPES.items()
            if name == self._wanted or (self._wanted == 'auto' and kind.__name__ in subscribed)
        ]
        if len(fitting) > 1:
            self._node.complain(
                'cmd_vel',
                'cmd_vel has subscribers of both types; set cmd_vel_type to that of the base',
            )
        if fitting and (self._publisher is None or self._publisher.msg_type not in fitting):
            if self._publisher is not None:
                self._node.destroy_publisher(self._publisher)
            self._publisher = self._node.create_publisher(fitting[0], 'cmd_vel', RELIABLE)

    def send(self, velocity: Velocity) -> None:
        if self._publisher is None:
            return
        message = Twist()
        message.linear.x = float(velocity.speed)
        message.angular.z = float(velocity.turn_rate)
        if self._publisher.msg_type is TwistStamped:
            message = TwistStamped(
                header=messages.header(self._node.ros_time(), self._node.stack.base_frame),
                twist=message,
            )
        self._publisher.publish(message)

    def send_last_zero(self) -> None:
        for _ in range(LAST_WORDS):
            self.send(STILL)
            time.sleep(LAST_WORD_GAP)
