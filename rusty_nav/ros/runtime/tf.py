"""/tf and /tf_static, by TFMessage alone. A plain pip install lacks even that, and goes without."""

from collections.abc import Callable, Sequence
from typing import Any

from rusty_nav.ros.convert import messages
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.polling import PolledGroup
from rusty_nav.ros.runtime.qos import ALL_LATCHED, LATCHED, RELIABLE, SHARED_SENSOR
from rusty_nav.sensing.messages import read_transforms
from rusty_nav.sensing.readings import Transform
from rusty_nav.sensing.sensors import Sensors

try:
    from tf2_msgs.msg import TFMessage
except ImportError:
    TFMessage = None

AVAILABLE = TFMessage is not None
ABSENCE = (
    "tf2_msgs is not installed: running without /tf, with the lidar's mount from the parameters"
)


def broadcaster(node: RustyNode, *, static: bool = False) -> Callable[[Sequence[Transform]], None]:
    """A function that publishes transforms."""
    if not AVAILABLE:
        return lambda links: None
    publisher = node.advertise(
        TFMessage, *(('/tf_static', LATCHED) if static else ('/tf', RELIABLE))
    )
    return lambda links: publisher.publish(TFMessage(transforms=[*map(messages.transform, links)]))


def listen(
    node: RustyNode, sensors: Sensors, then: Callable[[], None], polled: PolledGroup | None
) -> None:
    def add(message: Any, static: bool = False) -> None:
        sensors.add_transforms(read_transforms(message), node.now(), static)
        then()

    if AVAILABLE:
        node.listen(TFMessage, '/tf_static', lambda message: add(message, True), ALL_LATCHED)
        node.listen(TFMessage, '/tf', add, SHARED_SENSOR, polled)
