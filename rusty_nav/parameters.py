"""Every default, range and description, for ROS parameters, command options and the docs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rusty_nav.settings import Group, setting

REFERENCE_MAP, REFERENCE_DISCOUNT = 'reference', 0.95
YAML_ENDINGS = ('.yaml', '.yml')
LEVELS = ('grid', 'velocity')
POLICIES = ('qmdp', 'most-likely', 'voting', 'point-based', 'oracle')


@dataclass(frozen=True)
class Stack(Group):
    """What all nodes agree on."""

    level: str = setting(
        'velocity',
        'Cell by cell, or under cmd_vel; auto goes by the ending of map.',
        choices=(*LEVELS, 'auto'),
    )
    map_frame: str = setting('map', 'The frame of the map.')
    odom_frame: str = setting('odom', 'The frame of the odometry.')
    base_frame: str = setting('base_link', 'The frame of the robot, between its wheels.')


@dataclass(frozen=True)
class MapFiles(Group):
    """Where the map comes from."""

    map: str = setting('', 'A map file, or "reference". Empty takes the map from its topic.')
    keepout: str = setting('', "A keep-out mask in Nav2's format. Empty takes it from its topic.")


@dataclass(frozen=True)
class Model(Group):
    """The warehouse MDP."""

    slip: float = setting(0.2, 'Chance that a move goes sideways.', low=0, high=1 - 1e-9)
    discount: float = setting(1.0, 'Discount per move; 0.95 on the reference map.', low=0, high=1)
    step_reward: float = setting(-1.0, 'Reward for an ordinary move.', low=-1e9, high=1e9)
    bump_reward: float = setting(-10.0, 'Reward for a blocked move.', low=-1e9, high=1e9)
    dock_reward: float = setting(25.0, 'Reward for entering the dock.', low=-1e9, high=1e9)
    cell_size: float = setting(0.1, 'Width of a cell on a metric map, m.', low=0.01, high=100)
    robot_radius: float = setting(0.2, 'Radius of a circle around the robot, m.', low=0, high=5)
    slip_length: float = setting(0.1, 'Distance driven per draw of the slip, m.', low=0.01, high=1)


@dataclass(frozen=True)
class Sensing(Group):
    """The sensor at grid level."""

    sensor: str = setting('lidar', 'A weak lidar, or four wall bits.', choices=('lidar', 'walls'))
    flip: float = setting(0.1, 'Chance that a wall bit is wrong.', low=0, high=0.5)
    beams_per_side: int = setting(3, 'Beams of the weak lidar per quarter turn.', low=1, high=90)
    reach_cells: float = setting(20.0, 'Range of the weak lidar, in cells.', low=1, high=1000)
    noise_cells: float = setting(2.5, 'Noise of the weak lidar, in cells.', low=0.01, high=100)


@dataclass(frozen=True)
class Acting(Group):
    """How a belief becomes an action at grid level."""

    policy: str = setting('qmdp', 'The oracle needs `evaluate`.', choices=POLICIES)
    budget: float = setting(8.0, 'Time for the point-based solver, s.', low=0.01, high=3600)


@dataclass(frozen=True)
class Wheels(Group):
    """The differential drive, for reading `joint_states`."""

    wheel_radius: float = setting(0.05, 'Radius of a wheel, m.', low=0.005, high=2)
    wheel_track: float = setting(0.3, 'Distance between the wheels, m.', low=0.02, high=5)
    left_joint: str = setting('left', "Part of the left wheel's name in joint_states.")
    right_joint: str = setting('right', "Part of the right wheel's name in joint_states.")


@dataclass(frozen=True)
class Sources(Group):
    """The robot's sensors at velocity level."""

    scan_topics: tuple[str, ...] = setting(
        ('scan',), 'LaserScans, for localization and obstacles.', low=1, high=8
    )
    cloud_topics: tuple[str, ...] = setting((), 'PointCloud2s, for obstacles.', low=0, high=8)
    robot_height: float = setting(
        1.0, 'Higher points of a cloud are passed under, m.', low=0.1, high=5
    )


@dataclass(frozen=True)
class LidarMount(Group):
    """Where the lidar sits: in a simulation, and on a robot without `tf2_msgs`."""

    lidar_x: float = setting(0.0, 'Ahead of the base frame, m.', low=-5, high=5)
    lidar_y: float = setting(0.0, 'Left of the base frame, m.', low=-5, high=5)
    lidar_yaw: float = setting(0.0, 'Turned to the left, rad.', low=-7, high=7)
    lidar_upside_down: bool = setting(False, 'Whether it hangs upside down.')


@dataclass(frozen=True)
class Localizing(Group):
    """The pose filter."""

    drive_noise: float = setting(0.1, 'Odometry error per metre driven, m.', low=0.001, high=1)
    turn_noise: float = setting(0.1, 'Odometry error per radian turned, rad.', low=0.001, high=1)
    transform_tolerance: float = setting(1.0, 'How far map → odom is post-dated, s.', low=0, high=9)
    tf_broadcast: bool = setting(True, 'Whether to publish map → odom.')


@dataclass(frozen=True)
class Limits(Group):
    """How fast the robot may move. These can change while it runs."""

    max_speed: float = setting(0.4, 'Top speed, m/s.', low=0.01, high=3)
    max_turn_rate: float = setting(1.0, 'Top rate of turn, rad/s.', low=0.05, high=6)
    max_acceleration: float = setting(0.8, 'Speeding up and braking, m/s².', low=0.05, high=10)
    max_turn_acceleration: float = setting(3.0, 'The same for turning, rad/s².', low=0.1, high=30)


@dataclass(frozen=True)
class Driving(Group):
    """When the robot has arrived, and when it stops trying."""

    goal_tolerance: float = setting(0.15, 'How near the goal it stops, m.', low=0.08, high=5)
    heading_tolerance: float = setting(0.1, "How near the goal's heading, rad.", low=0.02, high=4)
    patience: float = setting(
        60.0, 'It gives up after this long without progress, s.', low=1, high=1e6
    )


@dataclass(frozen=True)
class Episodes(Group):
    """The simulated runs."""

    episodes: int = setting(0, 'How many episodes to run; 0 runs on without end.', low=0, high=1e7)
    seed: int = setting(0, 'Seed of the random numbers.', low=0, high=2**32 - 1)
    start: str = setting('map', "The map's own start, or any cell.", choices=('map', 'uniform'))
    fast: bool = setting(False, 'Run as fast as the nodes answer, not in real time.')
    floor_slip: float | None = setting(
        None, "Slip of the simulated floor; the model's if unset.", float, low=0, high=1
    )


@dataclass(frozen=True)
class Scenery(Group):
    """The simulated lidar and unmapped obstacles at velocity level."""

    lidar_beams: int = setting(360, 'Beams per scan.', low=16, high=4096)
    lidar_range: float = setting(12.0, 'Range of the lidar, m.', low=1, high=100)
    lidar_rate: float = setting(
        10.0, 'Sweeps per second, to the nearest 0.05 s each.', low=2, high=20
    )
    lidar_fov: float = setting(360.0, 'Field of view, in degrees.', low=30, high=360)
    lidar_sweeps: bool = setting(True, 'Whether the robot moves on while the beam goes round.')
    lidar_delay: float = setting(0.05, 'From the end of a sweep to its message, s.', low=0, high=2)
    lidar_blank: str = setting(
        'inf', 'What no return is written as.', choices=('inf', 'zero', 'nan')
    )
    lidars: int = setting(
        1, 'A second one sits opposite the first, on the same topic.', low=1, high=2
    )
    posts: int = setting(0, "Posts of the robot's own frame that are in view.", low=0, high=8)
    pallets: int = setting(0, 'Standing obstacles that the map lacks.', low=0, high=100)
    walkers: int = setting(0, 'Walking obstacles.', low=0, high=100)


@dataclass(frozen=True)
class Commanding(Group):
    """What the base takes."""

    cmd_vel_type: str = setting(
        'auto', "By default, its subscriber's.", choices=('auto', 'twist', 'stamped')
    )


@dataclass(frozen=True)
class GoalSource(Group):
    """Who gives the simulated robot its goals."""

    send_goals: bool = setting(True, 'At velocity level, whether the simulator sends goals itself.')


NODE_GROUPS: dict[str, tuple[type[Group], ...]] = {
    'planner': (Stack, MapFiles, Model, Sensing, Acting, Sources, Wheels, LidarMount),
    'localization': (Stack, Model, Sensing, Localizing, Sources, Wheels, LidarMount),
    'controller': (Stack, Model, Acting, Limits, Driving, Commanding, Sources, Wheels, LidarMount),
    'simulator': (
        Stack,
        MapFiles,
        Model,
        Sensing,
        Limits,
        Driving,
        Wheels,
        LidarMount,
        Episodes,
        Scenery,
        GoalSource,
    ),
    'navigate_to_pose': (Stack, Limits),
    'doctor': (Stack, Model, Localizing, Sources, Wheels, LidarMount),
}
SETTINGS = {
    name: declared
    for groups in NODE_GROUPS.values()
    for group in groups
    for name, declared in group.settings().items()
}
# Nodes share one parameter file, so a name that is for another of them is no mistake.
KNOWN_NAMES = {*SETTINGS}
# The nodes must agree on these, and the robot stands if they do not.
ROBOT_SIZE = ('robot_radius', 'robot_height')


def names_of(node: str) -> set[str]:
    return {name for group in NODE_GROUPS[node] for name in group.settings()}


def with_map_defaults(given: Mapping[str, Any]) -> dict[str, Any]:
    """The given values, and the defaults that follow from which map they name."""
    name, level = MapFiles.pick(given).map, Stack.pick(given).level
    if level == 'auto':
        level = 'velocity' if not name or name.lower().endswith(YAML_ENDINGS) else 'grid'
    # On 0.1 m cells, the reference discount would make the robot loiter.
    preset = {'discount': REFERENCE_DISCOUNT} if name == REFERENCE_MAP and level == 'grid' else {}
    return {**preset, **given, 'level': level}


def robot_size(values: Mapping[str, Any]) -> dict[str, float]:
    return {name: values.get(name, SETTINGS[name].default) for name in ROBOT_SIZE}
