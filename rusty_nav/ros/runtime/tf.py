"""/tf and /tf_static, by TFMessage alone. A plain pip install lacks even that, and goes without."""

from collections.abc import Callable
from typing import Any

from rusty_nav.arrays import Floats
from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.transforms import IDENTITY, mount_matrix
from rusty_nav.parameters import LidarMount
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.polling import PolledGroup
from rusty_nav.ros.runtime.qos import ALL_STATIC, LATCHED, RELIABLE, SENSOR
from rusty_nav.sensing.frames import FrameTree

try:
    from tf2_msgs.msg import TFMessage
except ImportError:
    TFMessage = None

AVAILABLE = TFMessage is not None
ABSENCE = (
    "tf2_msgs is not installed: running without /tf, with the lidar's mount from the parameters"
)


def broadcaster(node: RustyNode, *, static: bool = False) -> Callable[[Any], None]:
    """A function that publishes a TransformStamped."""
    if not AVAILABLE:
        return lambda transform: None
    publisher = node.advertise(
        TFMessage, *(('/tf_static', LATCHED) if static else ('/tf', RELIABLE))
    )
    return lambda transform: publisher.publish(TFMessage(transforms=[transform]))


def listen(
    node: RustyNode,
    handler: Callable[[Any], None],
    polled: PolledGroup | None = None,
    *,
    static: bool = False,
) -> None:
    def each(message: Any) -> None:
        for transform in message.transforms:
            handler(transform)

    if AVAILABLE:
        node.listen(
            TFMessage,
            '/tf_static' if static else '/tf',
            each,
            ALL_STATIC if static else SENSOR,
            polled,
        )


class StaticFrames:
    """Where the robot's parts sit on its base."""

    def __init__(self, node: RustyNode) -> None:
        self._base = node.stack.base_frame
        self._tree = FrameTree()
        self._known = dict[str, Floats]()
        mount = LidarMount.pick(node.values)
        self._lidar = mount_matrix(
            Pose(mount.lidar_x, mount.lidar_y, mount.lidar_yaw), mount.lidar_upside_down
        )
        listen(node, self._add, static=True)

    def _add(self, transform: Any) -> None:
        self._tree.add(transform)
        self._known.clear()

    def on_base(self, frame: str) -> Floats:
        if AVAILABLE and frame not in self._known:
            self._known = {
                **dict(list(self._known.items())[-8:]),
                frame: self._tree.lookup(self._base, frame),
            }
        return self._known.get(frame, IDENTITY)

    def lidar(self, frame: str) -> Floats:
        return self.on_base(frame) if AVAILABLE else self._lidar
