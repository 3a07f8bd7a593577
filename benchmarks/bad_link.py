"""The planner on a second host, over a link that loses 20% of its packets and is then cut.

    sudo python benchmarks/bad_link.py MAP        (needs unshare, nsenter, ip and nft)

Both hosts are network namespaces made here, so no packet leaves this computer.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

from rig import arrived, random_poses

# isort: split
from support.network import Network
from support.robot import Robot

from rusty_nav.world.map_files import load_map

TRANSPORT = 'UDPv4?max_msg_size=1400B&sockets_size=4MB'  # as docs/deployment.md advises
CUTS = (5, 15, 30)  # s; DDS gives a silent host up after 20


def shell(script, prefix=()):
    subprocess.run([*prefix, 'sh', '-ec', script], check=True)


def lose(percent, prefix):
    """Drop packets as they arrive, before fragments are put together."""
    rule = 'drop' if percent == 100 else f'numgen random mod 100 lt {percent} drop'
    chain = f'type filter hook prerouting priority -450; iifname wire {rule}'
    for host in ((), prefix):
        shell(f"nft 'flush ruleset; table ip link {{ chain in {{ {chain}; }}; }}'", host)


def connect(host):
    """Wire up the second host, and return the prefix that runs a command on it."""
    host.stdout.readline()  # it has its namespace now
    prefix = ('nsenter', '--target', str(host.pid), '--net')
    shell(f'ip link add wire type veth peer name wire netns {host.pid}')
    for number, where in enumerate(((), prefix), 1):
        shell(
            f'ip address add 192.0.2.{number}/24 dev wire; ip link set wire up; ip link set lo up',
            where,
        )
    return prefix


def main(name):
    os.environ['FASTDDS_BUILTIN_TRANSPORTS'] = TRANSPORT  # no shared memory
    site = load_map(name)
    poses = random_poses(site)
    host = subprocess.Popen(
        ['unshare', '--net', 'sh', '-c', 'echo; cat'], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    prefix = connect(host)
    with host, Network(discovery='SUBNET') as network:
        network.start('planner', prefix=prefix, map=name)
        for node in ('localization', 'controller'):
            network.start(node)
        robot = Robot(network, site, next(poses))
        for cut in (0, *CUTS):
            lose(20 if cut else 0, prefix)
            goal = next(pose for pose in poses if abs(pose.position - robot.base.pose.position) > 5)
            began = time.monotonic()
            robot.go_to(goal)
            network.until(lambda: robot.moving or robot.goal_state != 'active')
            report = f'moving {time.monotonic() - began:.1f} s after the goal'
            if cut:
                lose(100, prefix)
                began = time.monotonic()
                network.until(lambda: 'planner is silent' in robot.status['reason'])
                report += f', stopped {time.monotonic() - began:.1f} s into a cut of {cut} s'
                network.until(lambda: time.monotonic() - began > cut)
                lose(20, prefix)
                network.until(lambda: robot.moving or robot.goal_state != 'active')
                report += f', moving {time.monotonic() - began - cut:.1f} s after it'
            network.until(lambda: robot.goal_state != 'active', timeout=300)
            print(
                f'{report}; arrived: {arrived(robot, goal)}, contacts: {robot.base.contacts}',
                robot.status['reason'],
                flush=True,
            )


if __name__ == '__main__':
    if sys.argv[2:] == ['--unshared'] and not Path('/proc/self/ns/net').samefile(
        f'/proc/{os.getppid()}/ns/net'
    ):
        main(sys.argv[1])
    else:
        subprocess.run(
            ['unshare', '--net', sys.executable, __file__, sys.argv[1], '--unshared'], check=True
        )
