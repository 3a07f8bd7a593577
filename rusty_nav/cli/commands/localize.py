"""`rusty-nav localize`."""

import math
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from rusty_nav.cli.inputs import load_site, no_effect
from rusty_nav.cli.options import Given, flag
from rusty_nav.cli.outputs import Outputs
from rusty_nav.cli.views.terminal import progress, show, warn
from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose
from rusty_nav.localization.base import Estimate
from rusty_nav.parameters import Wheels
from rusty_nav.recordings.bags import SCAN, Bag, bag_root
from rusty_nav.recordings.replay import Replay
from rusty_nav.sensing.motion import OdometrySource
from rusty_nav.world.grid import OFF_GRID

INITIAL_COVARIANCE = np.diag([0.5, 0.5, math.radians(15)]) ** 2  # as RViz's tool gives it
RETURNS_DRAWN_PER_SCAN = 60
BAG_ENDINGS = ('.bag', '.db3', '.mcap', '.yaml')
CSV_COLUMNS = 'stamp,x,y,yaw,deviation,probability,state'


class Row(NamedTuple):
    """One scan's estimate. Without a pose, the map was still being searched."""

    stamp: float
    pose: Pose | None
    deviation: float
    probability: float
    state: str

    @classmethod
    def of(cls, estimate: Estimate) -> Self:
        belief = estimate.belief
        state = 'lost' if belief.lost else 'certain' if belief.certain else 'unsure'
        if estimate.pose is None:
            return cls(belief.stamp, None, math.nan, 0.0, state)
        return cls(
            belief.stamp, estimate.pose, belief.deviations[0], belief.probabilities[0], state
        )


def run(given: Given) -> None:
    if 'map' not in given:
        raise InputError('give the map that the bag was recorded in, with --map')
    site, path = load_site(given), bag_root(Path(given['bag']).expanduser())
    outputs = Outputs(given, path)
    for name in ('output', 'csv'):
        if name in given and given[name].suffix in BAG_ENDINGS:
            raise InputError(f'{flag(name)} {given[name]} could overwrite a bag; end it otherwise')
    initial_pose = Pose(*given['initial_pose']) if 'initial_pose' in given else None
    if initial_pose and site.grid.index_at(initial_pose.position) == OFF_GRID:
        raise InputError(f'--initial-pose ({initial_pose.x:g}, {initial_pose.y:g}) is off the map')
    rows, returns = list[Row](), [np.zeros(0, complex)]
    try:
        with closing(Bag(path)) as bag, progress('Localizing') as advance:
            replay = Replay(bag, given, _scan_topics(given, bag), given.get('odom_topic'))
            replay.localizer.set_map(site)
            if initial_pose:
                replay.localizer.set_initial_pose(initial_pose, INITIAL_COVARIANCE)
            for estimate in replay.estimates(advance):
                rows.append(Row.of(estimate))
                pose, seen = estimate.pose, estimate.observation
                if 'plot' in given and pose and seen and estimate.belief.certain:
                    returns.append(pose.to_parent(seen.thinned(RETURNS_DRAWN_PER_SCAN)))
        if not any(row.pose for row in rows):
            reasons = sorted(replay.unused, key=lambda reason: -len(replay.unused[reason]))
            causes = [*reasons[:1], *replay.warnings] if reasons else ['none has enough returns']
            raise InputError(f'no scan could be used: {"; ".join(causes[:2])}')
    except InputError as error:
        raise InputError(f'{given["bag"]}: {error}') from None
    rows.sort(key=lambda row: row.stamp)
    _report(given, replay, rows)
    poses = {row.stamp: row.pose for row in rows if row.pose}  # two lidars may share a stamp
    with outputs:
        outputs.write(
            'output', lambda file: file.write_text(''.join(map(_tum_line, poses, poses.values())))
        )
        outputs.write(
            'csv', lambda file: file.write_text(CSV_COLUMNS + '\n' + ''.join(map(_csv_line, rows)))
        )
        if 'plot' in given:
            from rusty_nav.cli.views.plots import plot_trajectory

            positions = np.array([row.pose.position for row in rows if row.pose])
            certain = np.array([row.state == 'certain' for row in rows if row.pose])
            drawn = positions, certain, np.concatenate(returns)
            outputs.write('plot', lambda file: plot_trajectory(file, site, *drawn))


def _scan_topics(given: Given, bag: Bag) -> list[str]:
    """A parameter file names topics within the robot's namespace, and a bag names them in full."""
    if 'scan_topic' in given:
        return list(given['scan_topic'])
    names = []
    for name in given.get('scan_topics', ()):
        endings = [topic for topic in bag.topics(SCAN) if topic.endswith('/' + name)]
        names.append(endings[0] if len(endings) == 1 else name)
    return names


def _report(given: Given, replay: Replay, rows: list[Row]) -> None:
    localizer, certain = replay.localizer, sum(row.state == 'certain' for row in rows)
    for warning, count in replay.warnings.items():
        warn(warning if count == 1 else f'{warning} ({count:,} times)')
    for reason, stamps in replay.unused.items():
        span = f'{stamps[0]:.3f}' + (f' to {stamps[-1]:.3f}' if stamps[1:] else '')
        warn(f'left out {len(stamps):,} of the scans, stamped {span}: {reason}')
    if certain < len(rows) / 2:
        warn('the pose was in doubt for most of the bag; is this its map?')
    if localizer.sensors.motion.source != OdometrySource.JOINTS:
        no_effect(given, Wheels.settings(), 'as the odometry does not come from joint states')
    median, slowest = (np.percentile(replay.update_seconds, [50, 99]) * 1e3).tolist()
    unused = [
        {'stamp': stamp, 'reason': reason}
        for reason, stamps in replay.unused.items()
        for stamp in stamps
    ]
    result = {
        'scans': len(rows),
        'certain_scans': certain,
        'searches': localizer.filter.searches if localizer.filter else 0,
        'update_ms_median': median,
        'update_ms_p99': slowest,
        'unused_scans': unused if given['json'] else len(unused),
    }
    show(result, given['json'])


def _tum_line(stamp: float, pose: Pose) -> str:
    qz, qw = math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)
    return f'{stamp:.6f} {pose.x:.4f} {pose.y:.4f} 0 0 0 {qz:.6f} {qw:.6f}\n'


def _csv_line(row: Row) -> str:
    numbers = (
        ','.join(f'{value:.4f}' for value in (*row.pose, row.deviation)) if row.pose else ',,,'
    )
    return f'{row.stamp:.6f},{numbers},{row.probability:.6f},{row.state}\n'
