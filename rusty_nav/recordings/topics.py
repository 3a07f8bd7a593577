"""Which of a bag's topics belong to the robot that is replayed."""

from collections.abc import Sequence
from typing import NamedTuple

from rusty_nav.errors import InputError
from rusty_nav.recordings.bags import JOINTS, ODOMETRY, SCAN, TRANSFORMS, Bag


class Topics(NamedTuple):
    scans: list[str]
    odometry: str | None
    static_transforms: list[str]
    transforms: list[str]


def choose_topics(bag: Bag, scans: Sequence[str], odometry: str | None) -> Topics:
    """Where none is named, all that fit are taken, if they are clearly one robot's."""
    lidars = bag.topics(SCAN)
    chosen = [_named(lidars, name, '--scan-topic', 'lidar') for name in scans] or _one_robots(
        bag, lidars
    )
    # Robots that each have their own tf topics use the same frame names.
    transforms = bag.topics(*TRANSFORMS)
    transforms = [t for t in transforms if chosen[0].startswith(_folder(t) + '/')] or transforms
    static = [topic for topic in transforms if topic.endswith('static')]
    moving = [topic for topic in transforms if topic not in static]
    if odometry:
        fitting = [*bag.topics(ODOMETRY, JOINTS), *moving]
        odometry = _named(fitting, odometry, '--odom-topic', 'odometry')
        return Topics(chosen, None if odometry in moving else odometry, static, moving)
    fitting = bag.topics(ODOMETRY) or bag.topics(JOINTS)
    fitting = [t for t in fitting if _folder(t) and _folder(t) == _folder(chosen[0])] or fitting
    if len(fitting) > 1:
        raise InputError(
            f'choose with --odom-topic among its odometry topics: {", ".join(fitting + moving)}'
        )
    if not fitting and not moving:
        raise InputError('it has no odometry topic, and no /tf')
    return Topics(chosen, fitting[0] if fitting else None, static, moving)


def _folder(name: str) -> str:
    return name.rpartition('/')[0]


def _named(fitting: list[str], wanted: str, option: str, what: str) -> str:
    for topic in fitting:
        if topic.lstrip('/') == wanted.lstrip('/'):
            return topic
    raise InputError(
        f'{option} {wanted} is not among its {what} topics: {", ".join(fitting) or "it has none"}'
    )


def _one_robots(bag: Bag, lidars: list[str]) -> list[str]:
    if not lidars:
        raise InputError('it has no lidar topic')
    frames = {bag.first(topic).header.frame_id.lstrip('/') for topic in lidars}
    # Two topics of one frame are a scan and its filtered copy, or two robots.
    if len(frames) < len(lidars) or len({_folder(frame) for frame in frames}) > 1:
        raise InputError(f'choose with --scan-topic among its lidar topics: {", ".join(lidars)}')
    return lidars
