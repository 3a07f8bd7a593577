"""Reading a rosbag2 or a ROS 1 bag, with no ROS installed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rusty_nav.errors import InputError

SCAN = 'sensor_msgs/msg/LaserScan'
ODOMETRY = 'nav_msgs/msg/Odometry'
JOINTS = 'sensor_msgs/msg/JointState'
TRANSFORMS = 'tf2_msgs/msg/TFMessage', 'tf/msg/tfMessage'

CUT_OFF = {
    '.mcap': 'if a power loss cut it off, `mcap recover IN.mcap -o OUT.mcap` saves what is there',
    '.bag': 'if a power loss cut it off, `rosbag reindex` saves what is there',
    '.db3': "if a power loss cut it off, sqlite3's `.recover` saves what is there",
}


def bag_root(path: Path) -> Path:
    return path.parent if path.name == 'metadata.yaml' else path


class Bag:
    """Only standard types are ever decoded, so a vendor's own topics cannot get in the way."""

    def __init__(self, path: Path) -> None:
        try:
            from rosbags import rosbag1, rosbag2
            from rosbags.typesys import Stores, get_types_from_msg, get_typestore
        except ModuleNotFoundError:
            raise InputError(
                'reading a bag needs the rosbags library: pip install rosbags'
            ) from None
        self._path = path = bag_root(path)
        if not path.exists():
            raise InputError('no such file or folder')
        if path.is_dir() and not (path / 'metadata.yaml').exists():
            inside = [each.parent.name for each in path.glob('*/metadata.yaml')]
            hint = (
                f'did you mean {inside[0]} inside it?' if inside else 'name its .db3 or .mcap file'
            )
            raise InputError(f'the folder has no metadata.yaml; {hint}')
        if path.is_file() and path.suffix not in CUT_OFF:
            raise InputError('a bag is a rosbag2 folder, an .mcap or .db3 file, or a ROS 1 .bag')
        self._reader: Any
        self._decode: Callable[[bytes, str], Any]
        with self._damage_named():
            if path.is_file() and path.suffix == '.bag':
                store = get_typestore(Stores.ROS1_NOETIC)
                for name in ('tf2_msgs/msg/TFMessage', 'tf/msg/tfMessage'):
                    store.register(
                        get_types_from_msg('geometry_msgs/TransformStamped[] transforms', name)
                    )
                self._reader, self._decode = rosbag1.Reader(path), store.deserialize_ros1
            else:  # these types are the same in every ROS 2 distribution
                store = get_typestore(Stores.ROS2_JAZZY)
                self._reader, self._decode = rosbag2.Reader(path), store.deserialize_cdr
            self._reader.open()

    @contextmanager
    def _damage_named(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception as error:  # rosbags lets each storage library's own errors through
            files = sorted(self._path.iterdir()) if self._path.is_dir() else [self._path]
            remedies = [CUT_OFF[file.suffix] for file in files if file.suffix in CUT_OFF]
            cause = f'the bag is damaged, or is no bag ({str(error)[:200] or type(error).__name__})'
            raise InputError('; '.join([cause, *remedies[:1]])) from None

    def close(self) -> None:
        self._reader.close()

    def topics(self, *kinds: str) -> list[str]:
        """The topics that hold messages of these types."""
        return sorted(
            {
                each.topic
                for each in self._reader.connections
                if each.msgcount and each.msgtype in kinds
            }
        )

    def count(self, topic: str) -> int:
        return sum(each.msgcount for each in self._reader.connections if each.topic == topic)

    def first(self, topic: str) -> Any:
        for _, _, message in self.messages([topic]):
            return message
        raise InputError(f'the bag is damaged: it lists messages on {topic}, but holds none')

    def messages(self, topics: list[str]) -> Iterator[tuple[str, float, Any]]:
        """Each message with its topic and the time that it was recorded."""
        connections = [each for each in self._reader.connections if each.topic in topics]
        if connections:
            with self._damage_named():
                for connection, nanoseconds, data in self._reader.messages(connections):
                    yield (
                        connection.topic,
                        nanoseconds * 1e-9,
                        self._decode(data, connection.msgtype),
                    )
