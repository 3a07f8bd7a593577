"""Whether the base can take our commands."""

from rclpy.qos import DurabilityPolicy

from rusty_nav.ros.controller.cmd_vel import TYPES, subscribed_types
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.tools.doctor.findings import Finding


def check_cmd_vel(node: RustyNode) -> Finding:
    name = node.resolve_topic_name('cmd_vel')
    subscribed = subscribed_types(node)
    kinds = ' and '.join(subscribed)
    if not subscribed:
        return Finding(
            'cmd_vel',
            f'nothing subscribes to {name}',
            'start the base, or remap cmd_vel to its topic',
        )
    if len(subscribed) > 1 or kinds not in (kind.__name__ for kind in TYPES.values()):
        return Finding(
            'cmd_vel',
            f'its subscribers take {kinds}',
            'set cmd_vel_type to that of the base: twist or stamped',
        )
    for info in node.get_publishers_info_by_topic(name):
        if not info.topic_type.endswith(f'/{kinds}'):
            return Finding(
                'cmd_vel',
                f'{info.node_name} sends {info.topic_type}, but the base takes {kinds}',
                'set cmd_vel_type to auto, or change that node',
            )
    for info in subscribed[kinds]:
        if info.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL:
            return Finding(
                'cmd_vel',
                f'the QoS of {info.node_name} asks for latched commands, so it gets none',
                'make its subscription volatile',
            )
    return Finding('cmd_vel', f'the base takes {kinds}')
