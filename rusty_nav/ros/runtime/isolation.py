"""Keeping a simulation, a test or a benchmark away from any real robot. It loads no ROS.

Discovery stays on this computer. The robot may be this computer, so topics stay inside /sim too.
"""

import os
from collections.abc import Mapping

SIM = '/sim'
GLOBAL_TOPICS = ('/tf', '/tf_static', '/clock')
LOCAL_DISCOVERY = {'ROS_AUTOMATIC_DISCOVERY_RANGE': 'LOCALHOST'}
# Each of these can name other computers, whatever the range of discovery.
WAYS_OUT = (
    'ROS_STATIC_PEERS',
    'ROS_DISCOVERY_SERVER',
    'FASTDDS_DEFAULT_PROFILES_FILE',
    'FASTRTPS_DEFAULT_PROFILES_FILE',
    'CYCLONEDDS_URI',
)


def is_inside(name: str) -> bool:
    return f'{name}/'.startswith(f'{SIM}/')


def inside(namespace: str) -> str:
    """The namespace if it lies inside /sim, or else its like there."""
    return (namespace if is_inside(namespace) else f'{SIM}/{namespace.lstrip("/")}').rstrip('/')


def remappings(namespace: str) -> dict[str, str]:
    return {topic: inside(namespace) + topic for topic in GLOBAL_TOPICS}


def isolate(namespace: str = '') -> list[str]:
    """Keep this process and its children to this computer, and return a node's ROS arguments.

    Of two rules for one name ROS takes the first, so put these before any others.
    """
    for variable in WAYS_OUT:
        os.environ.pop(variable, None)
    os.environ.update(LOCAL_DISCOVERY)
    return remap_arguments({'__ns': inside(namespace), **remappings(namespace)})


def remap_arguments(rules: Mapping[str, str]) -> list[str]:
    parts = [part for name, new in rules.items() for part in ('-r', f'{name}:={new}')]
    return ['--ros-args', *parts, '--']
