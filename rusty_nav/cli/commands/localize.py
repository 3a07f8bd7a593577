"""`rusty-nav localize`."""

import math
from contextlib import closing
from pathlib import Path

import numpy as np

from rusty_nav.arrays import Points
from rusty_nav.cli.inputs import load_site
from rusty_nav.cli.options import Given
from rusty_nav.cli.views.terminal import progress, show, warn
from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose
from rusty_nav.recordings.bags import Bag
from rusty_nav.recordings.replay import Replay
from rusty_nav.world.grid import OFF_GRID

INITIAL_COVARIANCE = np.diag([0.5, 0.5, math.radians(15)]) ** 2  # as RViz's tool gives it
RETURNS_DRAWN_PER_SCAN = 60
BAG_ENDINGS = ('.bag', '.db3', '.mcap', '.yaml')


def run(given: Given) -> None:
    site, path = load_site(given), Path(given['bag']).expanduser()
    if 'output' in given and given['output'].suffix in BAG_ENDINGS:
        raise InputError(f'--output {given["output"]} could overwrite a bag; end it in .tum')
    initial_pose = Pose(*given['initial_pose']) if 'initial_pose' in given else None
    if initial_pose and site.grid.index_at(initial_pose.position) == OFF_GRID:
        raise InputError(f'--initial-pose ({initial_pose.x:g}, {initial_pose.y:g}) is off the map')
    scans = 0
    poses = list[tuple[float, Pose]]()
    certain = list[bool]()
    returns = list[Points]()
    try:
        with closing(Bag(path)) as bag, progress('Localizing') as advance:
            replay = Replay(bag, given, given.get('scan_topic'), given.get('odom_topic'))
            replay.localizer.set_map(site)
            if initial_pose:
                replay.localizer.set_initial_pose(initial_pose, INITIAL_COVARIANCE)
            for estimate in replay.estimates(advance):
                scans += 1
                pose, belief = estimate.pose, estimate.belief
                if pose:
                    poses.append((belief.stamp, pose))
                    certain.append(belief.certain)
                if 'plot' in given and pose and estimate.scan and belief.certain:
                    returns.append(pose.to_parent(estimate.scan.thinned(RETURNS_DRAWN_PER_SCAN)))
        if not poses:
            notes = [note for note, _ in replay.notes.most_common(1)]
            raise InputError(notes[0] if notes else 'it has no scan with both returns and odometry')
    except InputError as error:
        raise InputError(f'{given["bag"]}: {error}') from None
    for note, count in replay.notes.items():
        warn(note if count == 1 else f'{note} ({count:,} times)')
    if sum(certain) < len(certain) / 2:
        warn('the pose was in doubt for most of the bag; is this its map?')
    if 'output' in given:
        given['output'].write_text(''.join(_tum_line(*stamped) for stamped in poses))
    if 'plot' in given:
        from rusty_nav.cli.views.plots import plot_trajectory

        positions = np.array([pose.position for _, pose in poses])
        plot_trajectory(
            given['plot'],
            site,
            positions,
            np.array(certain),
            np.concatenate([positions[:0], *returns]),
        )
    median, slowest = (np.percentile(replay.update_seconds, [50, 99]) * 1e3).tolist()
    counts = {
        'scans': scans,
        'certain_scans': sum(certain),
        'searches': replay.localizer.filter.searches if replay.localizer.filter else 0,
    }
    show({**counts, 'update_ms_median': median, 'update_ms_p99': slowest}, given['json'])


def _tum_line(stamp: float, pose: Pose) -> str:
    qz, qw = math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)
    return f'{stamp:.6f} {pose.x:.4f} {pose.y:.4f} 0 0 0 {qz:.6f} {qw:.6f}\n'
