"""Writing a drive through a site as a bag."""

import importlib
import math

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from rusty_nav.geometry.poses import Pose, wrap
from rusty_nav.parameters import Wheels
from rusty_nav.simulation.encoders import Encoders
from rusty_nav.simulation.scene import Scene
from support.drives import ANGLES

MOUNT = Pose(0.15, 0, math.pi / 2)


def write_bag(
    path,
    site,
    poses,
    *,
    storage='sqlite3',
    scans=('/scan',),
    encoders='/odom',
    lidar_frame='laser',
    skew=0.0,
    odometry_ends=math.inf,
    vendor_topic=False,
):
    """Scans come between odometry readings, from a lidar that hangs upside down and sideways."""
    ros1 = path.suffix == '.bag'
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
    if ros1:
        store.register(
            get_types_from_msg(
                'geometry_msgs/TransformStamped[] transforms', 'tf2_msgs/msg/TFMessage'
            )
        )

    def make(name, *fields):
        return store.types[name.replace('/', '/msg/')](*fields)

    def header(stamp, frame):
        time = make('builtin_interfaces/Time', *divmod(round(stamp * 1e9), 10**9))
        return make('std_msgs/Header', *[0] * ros1, time, frame)

    def odometry(stamp, pose):
        turn = make(
            'geometry_msgs/Quaternion', 0, 0, math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)
        )
        place = make('geometry_msgs/Pose', make('geometry_msgs/Point', pose.x, pose.y, 0), turn)
        still = make('geometry_msgs/Twist', *[make('geometry_msgs/Vector3', 0, 0, 0)] * 2)
        spread = np.zeros(36)
        return make(
            'nav_msgs/Odometry',
            header(stamp, 'odom'),
            'base_link',
            make('geometry_msgs/PoseWithCovariance', place, spread),
            make('geometry_msgs/TwistWithCovariance', still, spread),
        )

    flipped = make(
        'geometry_msgs/Quaternion', math.cos(MOUNT.yaw / 2), math.sin(MOUNT.yaw / 2), 0, 0
    )
    mount = make(
        'geometry_msgs/Transform', make('geometry_msgs/Vector3', MOUNT.x, MOUNT.y, 0.2), flipped
    )
    records = [
        (
            '/tf_static',
            100.0,
            make(
                'tf2_msgs/TFMessage',
                [make('geometry_msgs/TransformStamped', header(100, 'base_link'), 'laser', mount)],
            ),
        )
    ]
    scene, wheels, none = Scene(site), Encoders(Wheels(), np.random.default_rng(0)), np.zeros(0)
    for step, (before, pose) in enumerate(zip([poses[0], *poses], poses, strict=False)):
        stamp = 100 + 0.1 * step
        wheels.roll(abs(pose.position - before.position), wrap(pose.yaw - before.yaw))
        if step % 2:
            ranges = scene.ranges(
                pose.then(MOUNT).position, pose.yaw + MOUNT.yaw - ANGLES, 12
            ).astype(np.float32)
            scan = make(
                'sensor_msgs/LaserScan',
                header(stamp + skew, lidar_frame),
                ANGLES[0],
                ANGLES[-1],
                math.tau / 360,
                0,
                0,
                0.05,
                12,
                ranges,
                ranges[:0],
            )
            records += [(topic, stamp, scan) for topic in scans]
        elif stamp > odometry_ends:
            continue
        elif encoders == '/tf':
            reading = odometry(stamp, wheels.pose).pose.pose
            shift = make('geometry_msgs/Vector3', reading.position.x, reading.position.y, 0)
            moved = make('geometry_msgs/Transform', shift, reading.orientation)
            stamped = make(
                'geometry_msgs/TransformStamped', header(stamp, 'odom'), 'base_link', moved
            )
            records.append(('/tf', stamp, make('tf2_msgs/TFMessage', [stamped])))
        elif encoders.endswith('odom'):
            records.append((encoders, stamp, odometry(stamp, wheels.pose)))
        else:
            records.append(
                (
                    encoders,
                    stamp,
                    make(
                        'sensor_msgs/JointState',
                        header(stamp, ''),
                        ['left', 'right'],
                        wrap(np.array(wheels.angles)),
                        none,
                        none,
                    ),
                )
            )

    options = {'storage_plugin': rosbag2.StoragePlugin.MCAP} if storage == 'mcap' else {}
    with rosbag1.Writer(path) if ros1 else rosbag2.Writer(path, version=8, **options) as bag:
        kinds = {topic: message.__msgtype__ for topic, _, message in records}
        connections = {
            topic: bag.add_connection(topic, kind, typestore=store) for topic, kind in kinds.items()
        }
        if vendor_topic:
            digest = {'md5sum': '0' * 32} if ros1 else {'rihs01': 'RIHS01_' + '0' * 64}
            own = bag.add_connection('/vendor', 'vendor/msg/Own', msgdef='?? [[ no', **digest)
            bag.write(own, 100 * 10**9, b'\0\1\0\0junk')
        serialize = store.serialize_ros1 if ros1 else store.serialize_cdr
        for topic, stamp, message in records:
            bag.write(connections[topic], round(stamp * 1e9), serialize(message, kinds[topic]))
    return path


def live_messages(path):
    """A rosbag2's topics and messages, as rclpy's own types."""
    from rclpy.serialization import deserialize_message

    with rosbag2.Reader(path) as bag:
        for connection, _, data in bag.messages():
            package, _, name = connection.msgtype.split('/')
            kind = getattr(importlib.import_module(f'{package}.msg'), name)
            yield connection.topic, deserialize_message(bytes(data), kind)
