"""The nodes as real processes, on a robot that drives in real time.

python benchmarks/over_ros.py load MAP [--minutes 3] [--one-process] [--heavy]   CPU and latency
python benchmarks/over_ros.py replan MAP      from goal_pose until a subscriber has the policy
python benchmarks/over_ros.py kills MAP       50 times, kill a node at random and respawn it
python benchmarks/over_ros.py fleet MAP       four robots under namespaces, each with its goals
python benchmarks/over_ros.py bag MAP --bag BAG    play a recording into the localization node
"""

import argparse
import itertools
import signal
import statistics
import time
from collections import Counter
from pathlib import Path

from rig import NODES, arrived, cpu_seconds, megabytes, random_poses

# isort: split
import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from heavy_robot import PARAMETERS, HeavyRobot
from nav_msgs.msg import OccupancyGrid
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import PointCloud2
from support.network import HOME, Network
from support.robot import Robot

from rusty_nav.ros.convert import clouds, messages
from rusty_nav.ros.runtime.qos import LATCHED, NEWEST, RELIABLE
from rusty_nav.sensing.messages import stamp_of
from rusty_nav.world.map_files import load_map

REPORTS = 3
KILLS = 50


class Errands:
    """Keeps a robot busy with random goals, and counts how they end."""

    def __init__(self, network, site, seed=0, kind=Robot, **options):
        self._poses, self.tally = random_poses(site, seed), Counter()
        self.robot = kind(network, site, next(self._poses), **options)
        self.goal = None

    def keep_going(self):
        # A controller that has just restarted knows of no goal yet, which is no ending.
        if self.goal is None or self.robot.goal_state not in ('active', None):
            self.count()
            self.goal = next(self._poses)
            self.robot.go_to(self.goal)

    def count(self):
        if self.goal:
            self.tally[
                'reached' if arrived(self.robot, self.goal) else f'missed ({self.robot.goal_state})'
            ] += 1
        self.tally['contacts'] = self.robot.base.contacts


def load(network, site, arguments):
    nodes = [
        network.start(name, map=arguments.map, **(PARAMETERS if arguments.heavy else {}))
        for name in (['stack'] if arguments.one_process else NODES)
    ]
    errands = Errands(
        network, site, **({'kind': HeavyRobot} if arguments.heavy else {'beams': 720})
    )
    ages = network.collect(
        PointCloud2, 'belief', NEWEST, lambda belief: time.time() - stamp_of(belief)
    )
    errands.keep_going()
    for _ in range(REPORTS):
        began, used = time.monotonic(), sum(cpu_seconds(node.pid) for node in nodes)
        errands.robot.latencies.clear()
        ages.clear()
        said = len(errands.robot.statuses)
        while time.monotonic() - began < 60 * arguments.minutes / REPORTS:
            errands.robot.wait_ticks(10)
            errands.keep_going()
        share = (sum(cpu_seconds(node.pid) for node in nodes) - used) / (time.monotonic() - began)
        now, peak = (
            sum(megabytes(node.pid, kind) for node in nodes) for kind in ('VmRSS', 'VmHWM')
        )
        statuses = errands.robot.statuses[said:]
        waits = Counter(each['reason'] for each in statuses if each['activity'] == 'waiting')
        median, slow = np.percentile(errands.robot.latencies or [np.nan], [50, 99]) * 1e3
        print(
            f'{share:.1%} of a core, {now:.0f} MB (peak {peak:.0f}), scan to cmd_vel '
            f'{median:.1f} ms (99%: {slow:.1f}), beliefs {np.median(ages) * 1e3:.0f} ms old, '
            f'{dict(errands.tally)}, waited: {dict(waits)}',
            flush=True,
        )


def replan(network, site, arguments):
    planner, times = network.start('planner', map=arguments.map), []
    policies = network.collect(PointCloud2, 'policy', LATCHED, lambda message: time.perf_counter())
    network.until(
        lambda: (
            'waiting for a goal' in planner.output
            and network.node.count_publishers(f'{HOME}/policy')
        )
    )
    for count, goal in enumerate(itertools.islice(random_poses(site), 21)):
        began = time.perf_counter()
        network.send('goal_pose', messages.stamped_pose(messages.header(0, 'map'), goal))
        network.until(lambda: len(policies) > count)
        times.append(policies[-1] - began)
    print(
        f'median {statistics.median(times[1:]):.3f} s, worst {max(times[1:]):.3f} s, '
        f'first with discovery {times[0]:.3f} s'
    )


def kills(network, site, arguments):
    nodes = {name: network.start(name, map=arguments.map) for name in NODES}
    rng = np.random.default_rng(0)
    errands = Errands(network, site)
    robot = errands.robot
    for name in itertools.islice(itertools.cycle(NODES), KILLS):
        network.until(lambda: errands.keep_going() or robot.moving)
        robot.wait_ticks(rng.integers(20))
        nodes[name].stop(signal.SIGKILL)
        robot.wait_ticks(20)  # the launch file's respawn delay
        nodes[name] = network.start(name, map=arguments.map)
        network.until(
            lambda: (
                '[INFO]' in nodes[name].output
                and (robot.status['activity'] != 'waiting' and robot.status['goal'])
            )
        )
        robot.wait_ticks(10)
        errands.tally['kills'] += 1
        print(dict(errands.tally), flush=True)
    network.until(lambda: robot.goal_state not in ('active', None))
    errands.count()
    print(dict(errands.tally))


def fleet(network, site, arguments):
    names = [f'robot{number}' for number in range(1, 5)]
    for name in names:
        network.start('stack', namespace=name, map=arguments.map)
    robots = [
        Errands(network, site, seed, namespace=name, prefix=f'{name}/')
        for seed, name in enumerate(names)
    ]
    began = time.monotonic()
    while time.monotonic() - began < 60 * arguments.minutes:
        for errands in robots:
            errands.keep_going()
            errands.robot.wait_ticks(2)
            errands.tally['goals of others'] += (
                errands.robot.status['goal']['pose']['x'] != errands.goal.x
            )
    for name, errands in zip(names, robots, strict=True):
        print(name, dict(errands.tally))


def bag(network, site, arguments):
    from nav_msgs.msg import Odometry
    from rosbags.highlevel import AnyReader
    from rosbags.typesys import Stores, get_typestore
    from sensor_msgs.msg import LaserScan
    from tf2_msgs.msg import TFMessage

    from rusty_nav.ros.runtime.qos import ALL_LATCHED

    kinds = {'/scan': LaserScan, '/odom': Odometry, '/tf': TFMessage, '/tf_static': TFMessage}
    outputs = {
        topic: network.publisher(kind, HOME + topic, ALL_LATCHED if 'static' in topic else RELIABLE)
        for topic, kind in kinds.items()
    }
    network.publisher(OccupancyGrid, 'map', LATCHED).publish(
        messages.occupancy_grid(messages.header(0, 'map'), site)
    )
    node = network.start('localization')
    beliefs = network.collect(PointCloud2, 'belief', convert=clouds.read_belief)
    reports = network.collect(
        DiagnosticArray, '/diagnostics', convert=lambda message: message.status[0].message
    )
    network.until(lambda: f'waiting for {HOME}/scan' in node.output)
    with AnyReader(
        [Path(arguments.bag)], default_typestore=get_typestore(Stores.ROS2_HUMBLE)
    ) as reader:
        offset = time.monotonic() - reader.start_time * 1e-9
        for connection, recorded, data in reader.messages(
            [each for each in reader.connections if each.topic in kinds]
        ):
            network.until(lambda: time.monotonic() >= offset + recorded * 1e-9)
            outputs[connection.topic].publish(
                deserialize_message(bytes(data), kinds[connection.topic])
            )
    certain = sum(belief.certain for belief in beliefs)
    lost = sum(belief.lost for belief in beliefs)
    print(
        f'{len(beliefs)} beliefs, {certain} certain, {lost} searching or lost, ending at '
        f'{beliefs[-1].pose}',
        dict(Counter(reports)),
    )


if __name__ == '__main__':
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    benchmarks = {each.__name__: each for each in (load, replan, kills, fleet, bag)}
    parser.add_argument('what', choices=benchmarks)
    parser.add_argument('map')
    parser.add_argument('--minutes', type=float, default=3)
    parser.add_argument('--one-process', action='store_true')
    parser.add_argument('--heavy', action='store_true', help='with the sensors of heavy_robot.py')
    parser.add_argument('--bag')
    given = parser.parse_args()
    with Network() as own:
        benchmarks[given.what](own, load_map(given.map), given)
