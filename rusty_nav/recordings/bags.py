"""Reading a rosbag2 or a ROS 1 bag, with no ROS installed."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rusty_nav.errors import InputError

SCAN, ODOMETRY, JOINTS = 'LaserScan', 'Odometry', 'JointState'
TRANSFORMS = 'TFMessage', 'tfMessage'


@contextmanager
def _damage_named() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # rosbags lets each storage library's own errors through
        raise InputError(
            f'the bag is damaged, or is no bag ({str(error)[:200] or type(error).__name__})'
        ) from None


class Bag:
    def __init__(self, path: Path) -> None:
        try:
            from rosbags.highlevel import AnyReader
            from rosbags.typesys import Stores, get_typestore
        except ModuleNotFoundError:
            raise InputError(
                'reading a bag needs the rosbags library: pip install rosbags'
            ) from None
        if not path.exists():
            raise InputError('no such file or folder')
        if path.is_dir() and not (path / 'metadata.yaml').exists():
            inside = [each.parent.name for each in path.glob('*/metadata.yaml')]
            hint = (
                f'; did you mean {inside[0]} inside it?'
                if inside
                else '; name its .db3 or .mcap file'
            )
            raise InputError(f'the folder has no metadata.yaml{hint}')
        with _damage_named():
            folder_or_file = path.parent if path.name == 'metadata.yaml' else path
            # Bags from Humble and earlier hold no definitions of their messages.
            self._reader = AnyReader(
                [folder_or_file], default_typestore=get_typestore(Stores.ROS2_HUMBLE)
            )
            self._reader.open()

    def close(self) -> None:
        self._reader.close()

    def topics(self, *kinds: str) -> list[str]:
        """The topics that hold messages of these types."""
        return sorted(
            {
                each.topic
                for each in self._reader.connections
                if each.msgcount and each.msgtype.rpartition('/')[2] in kinds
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
            with _damage_named():
                for connection, nanoseconds, data in self._reader.messages(connections):
                    yield (
                        connection.topic,
                        nanoseconds * 1e-9,
                        self._reader.deserialize(data, connection.msgtype),
                    )
