import csv
import json
import re

import numpy as np
import pytest
from support.command import answer, refusal, run
from support.drives import circuit
from support.worlds import save_map, workshop

from rusty_nav.geometry.poses import Pose

bags = pytest.importorskip('support.bags')
PATH = circuit(Pose(3, 1.5, 0), 60, distance=0.04, turn=0.04)


@pytest.fixture
def record(tmp_path):
    def make(name='drive', **options):
        bag = bags.write_bag(tmp_path / name, workshop(), PATH, **options)
        return 'localize', bag, '--map', save_map(workshop(), tmp_path / 'site.yaml')

    return make


@pytest.mark.parametrize(
    'options',
    [
        {},
        {'storage': 'mcap'},
        {'name': 'old.bag'},
        {'encoders': '/joint_states'},
        {'encoders': '/tf'},
        {'storage': 'mcap', 'vendor_topic': True},
        {'name': 'old.bag', 'vendor_topic': True},
        {'scans': ['/r1/lidar'], 'encoders': '/r1/base/odom'},
    ],
    ids=['sqlite3', 'mcap', 'ros1', 'joint states', 'tf', 'vendor', 'ros1 vendor', 'namespaced'],
)
def test_the_trajectory_is_the_bases_true_one(record, tmp_path, options):
    result = answer(
        *record(**options), '--output', tmp_path / 'poses.tum', '--plot', tmp_path / 'poses.png'
    )
    stamps, x, y, _, _, _, qz, qw = np.loadtxt(tmp_path / 'poses.tum').T
    truth = np.array(PATH[1::2])
    assert (result['scans'], result['searches']) == (30, 1)
    assert stamps == pytest.approx(100.1 + 0.2 * np.arange(30))
    assert np.c_[x, y, 2 * np.arctan2(qz, qw)] == pytest.approx(truth, abs=0.04)
    assert (tmp_path / 'poses.png').stat().st_size > 10_000


def test_an_initial_pose_spares_the_search(record):
    assert answer(*record(), '--initial-pose', 3.2, 1.4, -0.1)['searches'] == 0


def test_it_asks_only_where_several_topics_fit(record):
    command = record(scans=['/front', '/rear'])
    assert '--scan-topic among its lidar topics: /front, /rear' in refusal(*command)
    assert answer(*command, '--scan-topic', 'rear')['scans'] == 30
    assert answer(*command, '--scan-topic', 'rear', '--scan-topic', 'front')['scans'] == 60


@pytest.mark.parametrize(
    ('options', 'named'),
    [
        ({'skew': 4.5}, '4.6 s ahead'),
        ({'lidar_frame': 'sick'}, "'sick'"),
        ({'scans': []}, 'no lidar topic'),
    ],
)
def test_what_is_wrong_with_a_recording_is_named(record, options, named):
    assert named in refusal(*record(**options))


@pytest.mark.parametrize(
    'options', [{}, {'storage': 'mcap'}, {'name': 'old.bag'}], ids=['sqlite3', 'mcap', 'ros1']
)
def test_a_damaged_bag_gets_a_clear_message(record, options):
    command = record(**options)
    file = (
        command[1]
        if command[1].is_file()
        else max(command[1].iterdir(), key=lambda path: path.stat().st_size)
    )
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    message = refusal(*command)
    assert 'damaged' in message and 'saves what is there' in message


@pytest.mark.parametrize('storage', ['sqlite3', 'mcap'])
def test_a_bare_file_and_a_folder_of_any_name_replay(record, storage):
    command, folder, *rest = record(storage=storage)
    folder = folder.rename(folder.with_suffix('.bag'))
    (file,) = (path for path in folder.iterdir() if path.suffix != '.yaml')
    assert answer(command, folder, *rest)['scans'] == answer(command, file, *rest)['scans'] == 30
    assert 'overwrite' in refusal(command, folder, *rest, '--csv', file)


def test_each_scan_is_in_the_csv_or_reported_with_the_reason(record, tmp_path):
    result = run(*record(odometry_ends=103.05), '--csv', tmp_path / 'a.csv', '--json')
    rows = list(csv.DictReader((tmp_path / 'a.csv').read_text().splitlines()))
    unused = json.loads(result.out)['unused_scans']
    stamps = [float(each['stamp']) for each in rows + unused]
    assert sorted(stamps) == pytest.approx(100.1 + 0.2 * np.arange(30))
    assert {each['reason'] for each in unused} == {'no odometry came with it'}
    assert 'left out 15 of the scans' in result.err
    assert [*rows[0]] == ['stamp', 'x', 'y', 'yaw', 'deviation', 'probability', 'state']
    assert (rows[0]['state'], rows[-1]['state']) == ('unsure', 'certain')
    assert [float(rows[-1][name]) for name in ('x', 'y', 'yaw')] == pytest.approx(
        PATH[29], abs=0.04
    )


def test_wrong_wheel_sizes_are_noticed_from_the_scans(record):
    command = record(encoders='/joint_states')
    assert not run(*command).err
    said = run(*command, '--wheel-radius', 0.075, '--wheel-track', 0.55).err
    assert [float(size) for size in re.findall(r'of ([\d.]+) m', said)] == pytest.approx(
        [0.05, 0.3], rel=0.1
    )
