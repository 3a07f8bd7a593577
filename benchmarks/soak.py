"""Hours of simulated driving, goal after goal, with one planner, localizer and controller.

python benchmarks/soak.py MAP [HOURS]
"""

import os
import sys
import time
from collections import Counter

from rig import megabytes, random_poses

# isort: split
import numpy as np

from rusty_nav.simulation.closed_loop import ClosedLoop
from rusty_nav.world.map_files import load_map

SCANS_PER_HOUR = 36_000


def main(name, hours=8):
    site, tally = load_map(name), Counter()
    loop = ClosedLoop(site, {'send_goals': False, 'walkers': 1, 'lidar_beams': 180})
    goals = random_poses(site)
    times = np.zeros(SCANS_PER_HOUR)
    loop.request_goal(next(goals))
    ended = None
    for hour in range(1, int(hours) + 1):
        for scan in range(SCANS_PER_HOUR):
            began = time.process_time()
            for _ in range(loop.simulator.world.lidars.ticks_per_scan):
                loop.tick()
            times[scan] = time.process_time() - began
            goal = loop.planner.goal
            if goal and not goal.active and goal != ended:
                tally[goal.state.value] += 1
                ended = goal
                loop.request_goal(next(goals))
        median, slow = np.percentile(times, [50, 99]) * 1e3
        print(
            f'hour {hour}: {megabytes(os.getpid()):.0f} MB, {median:.2f} ms a scan (99%: '
            f'{slow:.1f}), {dict(tally)}',
            flush=True,
        )


if __name__ == '__main__':
    main(*sys.argv[1:])
