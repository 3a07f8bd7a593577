"""Messages that no node may believe."""

import array
import copy
import math
import time

import numpy as np
from nav_msgs.msg import Odometry
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from rusty_nav.geometry.poses import Pose
from rusty_nav.ros.convert import clouds, messages
from rusty_nav.ros.runtime.qos import LATCHED, RELIABLE
from rusty_nav.sensing.readings import Transform
from rusty_nav.world.belief import Belief
from support.worlds import room


def changed(message, path, value):
    message = target = copy.deepcopy(message)
    *parents, name = path.split('.')
    for parent in parents:
        target = getattr(target, parent)
    setattr(target, name, value)
    return message


def spoiled_poses(message, at):
    yield changed(message, f'{at}.position.x', math.nan)
    yield changed(message, f'{at}.position.y', 1e300)
    yield changed(message, f'{at}.orientation.w', 0.0)
    yield changed(message, 'header.frame_id', '\x1b[2Jelsewhere')


def malformed_messages(robot):
    """Yields a topic, a message and the QoS to send it with."""
    now, somewhere = time.time(), Pose(3, 2, 0)
    head, scan = (
        messages.header(now, 'map'),
        changed(robot.scan, 'header.stamp.sec', round(now) + 60),
    )
    hint = messages.pose_with_covariance(head, somewhere, np.eye(3))
    odometry = Odometry(header=messages.header(now + 60, 'odom'), child_frame_id='base_link')
    site = messages.occupancy_grid(head, room(2, 2))
    belief = clouds.belief_cloud(head, Belief(now, *np.ones((4, 1))))
    link = messages.transform(Transform.in_plane(now + 60, 'odom', 'base_link', somewhere))
    bad_maps = [
        *spoiled_poses(site, 'info.origin'),
        changed(site, 'info.width', 7),
        changed(site, 'info.resolution', 0.0),
        changed(site, 'info.height', 2**31),
    ]
    bad_clouds = [
        PointCloud2(header=head),
        changed(belief, 'width', 9),
        changed(belief, 'data', array.array('B', [255] * 24)),
    ]
    bad_records = [
        String(data=text)
        for text in (
            '',
            '[]',
            '{"goal": 1}',
            '[' * 50_000,
            '{"goal": {"pose": {"x": NaN}}, "policy": null}',
        )
    ]
    bad_links = [
        TFMessage(transforms=[changed(link, path, value)])
        for path, value in (('transform.rotation.w', 0.0), ('transform.translation.x', math.inf))
    ]
    by_topic = {
        'goal_pose': [*spoiled_poses(messages.stamped_pose(head, somewhere), 'pose')][:-1],
        'initialpose': [
            *spoiled_poses(hint, 'pose.pose'),
            *(changed(hint, 'pose.covariance', np.full(36, value)) for value in (math.nan, -1.0)),
        ],
        'odom': [*spoiled_poses(odometry, 'pose.pose'), odometry],
        'scan': [
            changed(scan, 'angle_increment', math.nan),
            changed(scan, 'angle_increment', 0.0),
            changed(scan, 'range_max', -1.0),
            changed(scan, 'ranges', scan.ranges[:100]),
            changed(scan, 'ranges', []),
            changed(scan, 'ranges', [math.nan] * 360),
            changed(scan, 'header.frame_id', 'nowhere'),
            changed(scan, 'header.stamp.sec', -5),
            changed(scan, 'header.stamp.sec', 2**31 - 1),
        ],
        'map': bad_maps,
        'keepout_filter_mask': bad_maps[:1],
        'belief': bad_clouds,
        'policy': bad_clouds,
        'goal': bad_records,
        'status': bad_records,
        '/tf': bad_links,
        '/tf_static': bad_links,
    }
    for topic, bad in by_topic.items():
        yield from (
            (topic, message, LATCHED if topic in ('map', 'policy', '/tf_static') else RELIABLE)
            for message in bad
        )
