"""/tf and /tf_static, by TFMessage alone. A plain pip install lacks even that, and goes without."""

from collections.abc import Callable
from typing import Any

from rusty_nav.ros.convert import messages
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.polling import PolledGroup
from rusty_nav.ros.runtime.qos import ALL_STATIC, LATCHED, RELIABLE, SENSOR
from rusty_nav.sensing.messages import read_transforms
from rusty_nav.sensing.readings import Transform

try:
    from tf2_msgs.msg import TFMessage
except ImportError:
    TFMessage = None

AVAILABLE = TFMessage is not None
ABSENCE = (
    "tf2_msgs is not installed: running without /tf, with the lidar's mount from the parameters"
)


def broadcaster(node: RustyNode, *, static: bool = False) -> Callable[[Transform], None]:
    """A function that publishes a transform."""
    if not AVAILABLE:
        return lambda transform: None
    publisher = node.advertise(
        TFMessage, *(('/tf_static', LATCHED) if static else ('/tf', RELIABLE))
    )
    return lambda transform: publisher.publish(
        TFMessage(transforms=[messages.transform(transform)])
    )


def listen(
    node: RustyNode,
    handler: Callable[[Transform], None],
    polled: PolledGroup | None = None,
    *,
    static: bool = False,
) -> None:
    def each(message: Any) -> None:
        for transform in read_transforms(message):
            handler(transform)

    if AVAILABLE:
        node.listen(
            TFMessage,
            '/tf_static' if static else '/tf',
            each,
            ALL_STATIC if static else SENSOR,
            polled,
        )
