"""Wall time of each command, on a small input and on a large one.

    python benchmarks/commands.py LARGE_MAP X Y BAG BAG_MAP

(X, Y) is a goal on the large map. The last line times a global search of that map.
"""

import os
import subprocess
import sys
import time

from rig import megabytes, random_poses

# isort: split
from support.drives import Tracker
from support.network import claim_domain

from rusty_nav.world.map_files import load_map


def run(*arguments, environment):
    began = time.perf_counter()
    subprocess.run(
        ['rusty-nav', *arguments], stdout=subprocess.DEVNULL, env=environment, check=True
    )
    print(f'{time.perf_counter() - began:6.2f} s:', *arguments, flush=True)


def main(large, x, y, bag, bag_map):
    domain, lock = claim_domain()
    with lock:
        for arguments in (
            ['--help'],
            ['map'],
            ['map', large],
            ['solve'],
            ['solve', large, '--goal', x, y],
            ['evaluate', '--episodes', '20000'],
            ['evaluate', large, '--episodes', '1'],
            ['sim', '--fast', '--episodes', '30'],
            ['sim', large, '--fast', '--episodes', '1'],
            ['localize', bag, '--map', bag_map],
        ):
            run(*arguments, environment={**os.environ, 'ROS_DOMAIN_ID': str(domain)})
    site = load_map(large)
    tracker, poses, times = Tracker(site), random_poses(site), []
    for _ in range(20):
        tracker.filter.forget()
        began = time.process_time()
        tracker.see(next(poses))
        times.append(time.process_time() - began)
    print(
        f'search: median {sorted(times)[10]:.2f} s, worst {max(times):.2f} s, '
        f'{megabytes(os.getpid(), "VmHWM"):.0f} MB'
    )


if __name__ == '__main__':
    main(*sys.argv[1:])
