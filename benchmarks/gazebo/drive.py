"""The three nodes drive a small robot in Gazebo to random goals, over standard topics.

Start it with benchmarks/gazebo/run. Physics, lidar, odometry, truth and contacts are Gazebo's.
The nodes get the map and the data sheet, and no initial pose.
"""

import argparse
import json
import os
import queue
import string
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent))

from rig import NODES, random_poses  # noqa: E402

# isort: split
import numpy as np  # noqa: E402
from geometry_msgs.msg import TwistStamped  # noqa: E402
from rosgraph_msgs.msg import Clock  # noqa: E402
from support.network import Network  # noqa: E402
from support.worlds import room, save_map  # noqa: E402
from tf2_msgs.msg import TFMessage  # noqa: E402

from rusty_nav.geometry.poses import Pose, wrap  # noqa: E402
from rusty_nav.ros.convert import messages  # noqa: E402
from rusty_nav.ros.runtime.qos import LATCHED, RELIABLE, SENSOR  # noqa: E402
from rusty_nav.sensing.readings import RawScan, Transform  # noqa: E402

# In metres. Boxes are west, south, east and north.
WIDTH, HEIGHT = 10, 7
RACKS = [
    (0, 0, 1.2, 0.8), (2, 2, 4.5, 2.6), (2, 3.8, 3.6, 4.4), (0, 5.2, 0.5, 6.2), (5.8, 0, 6.2, 1.6),
    (4.8, 5.6, 6.4, 7), (8.6, 4.4, 10, 5), (7.6, 2, 8, 2.4), (9.3, 0, 10, 1.2),
]  # fmt: skip
UNMAPPED = [(5.6, 3.2, 6, 3.8), (2.4, 5.6, 2.8, 5.9)]
START = Pose(1.2, 3, 0.3)
DATA_SHEET = {'robot_radius': 0.14, 'max_speed': 0.22, 'max_turn_rate': 2.84}
MOUNTS = [
    Transform(0, 'base_footprint', 'base_link', (0, 0, 0.01), (0, 0, 0, 1)),
    Transform(0, 'base_link', 'base_scan', (-0.032, 0, 0.17), (0, 0, 0, 1)),
]


def world_file(folder):
    walls = [(0, 0, WIDTH, 0.05), (0, HEIGHT - 0.05, WIDTH, HEIGHT)]
    walls += [(0, 0, 0.05, HEIGHT), (WIDTH - 0.05, 0, WIDTH, HEIGHT)]
    site = ''.join(
        f'<{kind} name="{kind}{number}"><pose>{(west + east) / 2} {(south + north) / 2} 0.3 0 0 0'
        f'</pose><geometry><box><size>{east - west} {north - south} 0.6</size></box></geometry>'
        f'</{kind}>'
        for number, (west, south, east, north) in enumerate(walls + RACKS + UNMAPPED)
        for kind in ('collision', 'visual')
    )
    template = string.Template((HERE / 'world.sdf').read_text())
    start = f'{START.x} {START.y} 0.001 0 0 {START.yaw}'
    (folder / 'world.sdf').write_text(template.substitute(site=site, start=start))
    return folder / 'world.sdf'


class GazeboRobot:
    """ROS's half of the bridge. Like a Burger's lidar, it writes 0 where there is no return."""

    def __init__(self, network, prefix, folder):
        self._network, self._lines = network, queue.SimpleQueue()
        self.time, self.truth, self.contacts, self.blank_shares = 0.0, START, [], []
        environment = {
            'PATH': f'{prefix}/bin:{os.defpath}',
            'HOME': str(folder),
            'GZ_IP': '127.0.0.1',
            'GZ_PARTITION': folder.name,
            'LIBGL_ALWAYS_SOFTWARE': '1',
            'LP_NUM_THREADS': '0',
            'OGRE2_RESOURCE_PATH': f'{prefix}/lib/OGRE-Next',
            '__EGL_VENDOR_LIBRARY_DIRS': '/usr/share/glvnd/egl_vendor.d',
        }
        server = [f'{prefix}/bin/gz', 'sim', '-s', '-r', '--headless-rendering', world_file(folder)]
        network.run(server, environment)
        self._bridge = subprocess.Popen(
            [f'{prefix}/bin/python', HERE / 'bridge.py'],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            text=True,
        )
        threading.Thread(target=self._read, daemon=True).start()
        mounts = TFMessage(transforms=[*map(messages.transform, MOUNTS)])
        network.publisher(TFMessage, '/tf_static', LATCHED).publish(mounts)
        network.node.create_subscription(
            TwistStamped,
            'cmd_vel',
            lambda message: self.command(message.twist.linear.x, message.twist.angular.z),
            RELIABLE,
        )
        network.node.create_timer(0.01, self._relay)

    def close(self):
        self._bridge.kill()

    def command(self, speed, turn_rate):
        print(json.dumps([speed, turn_rate]), file=self._bridge.stdin, flush=True)

    def _read(self):
        for line in self._bridge.stdout:
            self._lines.put(json.loads(line))

    def _publish(self, topic, message, qos=RELIABLE):
        self._network.publisher(type(message), topic, qos).publish(message)

    def _relay(self):
        while not self._lines.empty():
            match self._lines.get():
                case {'topic': 'odom', 'stamp': stamp, 'pose': pose}:
                    self.time = stamp
                    link = Transform.in_plane(stamp, 'odom', 'base_footprint', Pose(*pose))
                    self._publish('/clock', Clock(clock=messages.header(stamp, '').stamp))
                    self._publish('odom', messages.odometry(link))
                    self._publish('/tf', TFMessage(transforms=[messages.transform(link)]))
                case {'topic': 'scan', 'stamp': stamp} as scan:
                    ranges = np.nan_to_num(scan['ranges'], posinf=0, neginf=0)
                    self.blank_shares.append((ranges == 0).mean())
                    raw = RawScan(stamp, 'base_scan', *scan['angles'], ranges, *scan['limits'])
                    self._publish('scan', messages.laser_scan(raw), SENSOR)
                case {'topic': 'truth', 'pose': pose}:
                    self.truth = Pose(*pose)
                case {'topic': 'contact', 'stamp': stamp}:
                    self.contacts.append(stamp)


def drive_to(network, robot, statuses, goal):
    def state():
        known = (statuses[-1]['goal'] if statuses else None) or {}
        return known['state'] if abs(known.get('request', -1) - began) < 1e-3 else None

    began, touches = robot.time, len(robot.contacts)
    network.repeat('goal_pose', messages.stamped_pose(messages.header(began, 'map'), goal), state)
    network.until(lambda: state() != 'active', timeout=900)
    miss, turn = abs(robot.truth.position - goal.position), abs(wrap(robot.truth.yaw - goal.yaw))
    touched = len(robot.contacts) > touches
    print(
        f'{statuses[-1]["reason"]} after {robot.time - began:.0f} s, {miss:.3f} m and '
        f'{turn:.2f} rad off' + ', with contact' * touched,
        flush=True,
    )
    return state() == 'reached' and miss <= 0.15 and turn <= 0.1 and not touched


def main(network, robot, folder, arguments):
    site = save_map(room(WIDTH, HEIGHT, *RACKS), folder / 'map.yaml')
    for node in NODES:
        network.start(node, map=site, use_sim_time=True, **DATA_SHEET)
    statuses = network.records('status')
    goals = random_poses(room(WIDTH, HEIGHT, *RACKS, *UNMAPPED), arguments.seed)
    network.until(lambda: len(robot.blank_shares) > 5 and statuses)
    good = sum(drive_to(network, robot, statuses, next(goals)) for _ in range(arguments.goals))
    print(
        f'{good} of {arguments.goals} goals reached without contact; '
        f'{np.mean(robot.blank_shares):.0%} of the beams were 0'
    )
    # A judge that cannot feel a wall proves nothing, so the robot is now driven into one.
    touches = len(robot.contacts)
    network.until(lambda: robot.command(0.22, 0) or len(robot.contacts) > touches)
    return good == arguments.goals


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('prefix', help="Gazebo's environment")
    parser.add_argument('--goals', type=int, default=20)
    parser.add_argument('--seed', type=int, default=0)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Network() as own:
        gazebo = GazeboRobot(own, given.prefix, Path(scratch))
        try:
            sys.exit(not main(own, gazebo, Path(scratch), given))
        finally:
            gazebo.close()
