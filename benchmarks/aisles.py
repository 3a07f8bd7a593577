"""Global starts in generated warehouses of identical aisles: is the doubt honest?

    python benchmarks/aisles.py [STARTS]

Each start drives to a random goal. The true pose counts as kept while some hypothesis lies
within 0.5 m and 15° of it, or within three of that hypothesis's own deviations.
"""

import math
import sys
from collections import Counter

import numpy as np

from rusty_nav.geometry.poses import wrap
from rusty_nav.simulation.closed_loop import ClosedLoop
from rusty_nav.world import generated

STARTS_PER_WAREHOUSE, SCANS, RESOLUTION = 10, 100, 0.05


def warehouse(seed):
    """Three in four have stock along one wall. The rest are the same turned half round."""
    rng = np.random.default_rng(seed)
    sizes = (rng.uniform([4, 0.8, 1.4], [14, 1.6, 3.0]) / RESOLUTION).astype(int)
    floor = generated.racks(rng.integers(4, 9), rng.integers(1, 4), *sizes)
    if seed % 4:
        for row, length in zip(
            rng.integers(0, len(floor) - 30, 4), rng.integers(12, 30, 4), strict=True
        ):
            floor[row : row + length, :16] = False
    values = {'seed': seed, 'lidar_range': rng.choice([6.0, 12.0]).item()}
    return ClosedLoop(generated.map_from_floor(floor, RESOLUTION), values)


def main(starts):
    tally = Counter()
    for seed in range(math.ceil(starts / STARTS_PER_WAREHOUSE)):
        loop = warehouse(seed)
        for _ in range(STARTS_PER_WAREHOUSE):
            kept, began = True, loop.base.time
            for _ in range(SCANS):
                for _ in range(loop.simulator.world.lidars.ticks_per_scan):
                    loop.tick()
                belief, truth = loop.belief, loop.base.pose
                # A belief takes a while to come, and is empty while the map is searched.
                if belief is None or belief.stamp < began or not len(belief.positions):
                    continue
                near = abs(belief.positions - truth.position) < np.maximum(
                    0.5, 3 * belief.deviations
                )
                right = near & (abs(wrap(belief.yaws - truth.yaw)) < math.radians(15))
                kept &= bool(right.any())
                tally.update(
                    scans=1,
                    certain=belief.certain,
                    certain_but_wrong=int(belief.certain and not right[0]),
                )
            loop.simulator.begin_episode()
            loop.tick()
            tally.update(starts=1, true_pose_dropped=int(not kept))
        print(dict(tally), flush=True)


if __name__ == '__main__':
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
