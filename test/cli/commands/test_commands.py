import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from support.command import answer, refusal, run
from support.worlds import REFERENCE, room, save_map, workshop


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / 'split.txt').write_text('S.#.D\n')
    save_map(workshop(), tmp_path / 'workshop.yaml')


def is_a_picture(name, frames=1):
    with Image.open(name) as image:
        return np.asarray(image.convert('L')).std() > 10 and getattr(image, 'n_frames', 1) >= frames


def test_solve_reports_saves_and_draws_the_reference_solution():
    result = answer('solve', '--save', 'plan.npz', '--animate', 'sweeps.gif', '--plot')
    for key in ('start_value', 'expected_steps', 'expected_bumps'):
        assert result[key] == pytest.approx(REFERENCE[key], abs=1e-6)
    assert (result['states'], result['discount'], result['dock_probability']) == (76, 0.95, 1)
    np.testing.assert_allclose(
        np.load('plan.npz')['value'], np.array(REFERENCE['optimal_value'][::-1], float), atol=1e-6
    )
    assert is_a_picture('solution.png') and is_a_picture('sweeps.gif', frames=20)


def test_a_named_map_is_undiscounted_and_unreachable_cells_are_marked():
    result = answer('solve', 'split.txt', '--goal', 1.5, 0.5, '--save', 'plan.npz')
    assert (result['discount'], result['states'], result['unreachable_cells']) == (1, 2, 2)
    assert np.load('plan.npz')['unreachable'].tolist() == [[False, False, False, True, True]]


def test_a_discount_that_loiters_is_named_with_its_remedy():
    result = run('solve', '--dock-reward', -500, '--json')
    assert 'set the discount to 1' in result.err and '"expected_steps": null' in result.out


def test_a_keepout_mask_takes_cells_away(tmp_path):
    save_map(room(8, 6, (3, 0, 4, 6)), tmp_path / 'mask.yaml')
    assert answer('solve', 'workshop.yaml', '--goal', 2, 2)['unreachable_cells'] == 0
    assert (
        answer('solve', 'workshop.yaml', '--goal', 2, 2, '--keepout', 'mask.yaml')[
            'unreachable_cells'
        ]
        > 1000
    )


def test_map_counts_and_draws():
    result = answer('map', 'split.txt', '--plot', 'read.png')
    assert [result[key] for key in ('width', 'height', 'free', 'occupied', 'unknown')] == [
        5,
        1,
        4,
        1,
        0,
    ]
    assert is_a_picture('read.png')


def test_evaluate_compares_policies():
    arguments = 'evaluate', '--policy', 'qmdp,oracle', '--policy', 'voting', '--episodes', 2000
    policies = answer(*arguments, '--plot')['policies']
    assert (
        policies['oracle']['gain'] > 0
        and policies['oracle']['gain_stderr'] < policies['oracle']['return_stderr']
    )
    assert [line.split()[0] for line in run(*arguments).out.splitlines()] == [
        'policy',
        'qmdp',
        'oracle',
        'voting',
    ]
    assert is_a_picture('evaluation.png')


def test_evaluate_drives_on_a_metric_map():
    result = answer(
        'evaluate',
        'workshop.yaml',
        '--episodes',
        1,
        '--floor-slip',
        0,
        '--walkers',
        1,
        '--pallets',
        1,
        '--animate',
        'drive.gif',
    )
    assert (result['dock_rate'], result['mean_bumps'], result['false_arrivals']) == (1, 0, 0)
    assert is_a_picture('drive.gif', frames=5)


@pytest.mark.parametrize(
    ('arguments', 'named'),
    [
        ('solve gone.txt', 'gone.txt: No such file'),
        ('solve split.txt', 'cannot be reached'),
        ('solve workshop.yaml', '--goal'),
        ('solve --goal 1.5 7.5', 'in an obstacle'),
        ('solve --goal 99 0', 'off the map'),
        ('solve --goal nan 0', '--goal'),
        ('solve --slip 1', '--slip'),
        ('solve --discount nan', '--discount'),
        ('solve --slip lots', '--slip'),
        ('solve --sleep 1', '--sleep'),
        ('solve --discount 1 --step-reward 0', 'step_reward'),
        ('solve --save nowhere/a.npz', 'folder'),
        ('solve --plot split.txt', '.png'),
        ('evaluate --pallets 2', '--level velocity'),
        ('localize . --map workshop.yaml', 'no metadata.yaml'),
        ('evaluate --policy best', '--policy'),
        ('evaluate --episodes 0', '--episodes'),
        ('evaluate workshop.yaml --policy voting', 'grid'),
        ('evaluate workshop.yaml --robot-radius 4', 'no room'),
        ('solve workshop.yaml --goal 2 2 --cell-size 50', 'cell_size'),
        ('localize a.bag --map workshop.yaml --output workshop.pgm', 'overwrite'),
        ('map \x1b[2Jx.txt', r'\x1b[2J'),
    ],
)
def test_bad_input_gets_one_message(arguments, named):
    assert named in refusal(*arguments.split())


def test_help_loads_no_numerical_library():
    script = (
        "import sys; from rusty_nav.cli.main import main; main(['solve', '--help']); "
        "print('numpy' in sys.modules)"
    )
    printed = subprocess.run(
        [sys.executable, '-c', script], capture_output=True, text=True, check=True
    ).stdout
    assert '--discount' in printed and printed.endswith('False\n')


@pytest.mark.skipif(sys.version_info < (3, 15), reason='rclpy is built for this Python')
@pytest.mark.parametrize('command', ['sim', 'doctor'])
def test_without_a_build_of_rclpy_the_right_python_is_named(command):
    assert 'Python 3.12 to 3.14' in refusal(command)


def test_a_robots_own_file_is_used_and_options_override_it(tmp_path):
    save_map(room(8, 6, (3, 0, 4, 6)), tmp_path / 'mask.yaml')
    (tmp_path / 'robot.yaml').write_text(
        '/**:\n  ros__parameters: {map: workshop.yaml, keepout: mask.yaml, robot_radius: 0.3,'
        ' max_speed: 0.6, scan_topics: [front, rear], flip: 0.2, start: uniform}'
    )
    goal, file = ('--goal', 2, 2), ('--params-file', 'robot.yaml')
    typed = 'solve', 'workshop.yaml', '--keepout', 'mask.yaml', *goal, '--robot-radius'
    assert answer('solve', *file, *goal)['states'] == answer(*typed, 0.3)['states']
    assert (
        answer('solve', *file, *goal, '--robot-radius', 0.2)['states']
        == answer(*typed, 0.2)['states']
    )
    result = run('evaluate', *file, '--episodes', 1, '--json')
    assert json.loads(result.out)['dock_rate'] == 1 and not result.err


@pytest.mark.parametrize(
    ('arguments', 'named'),
    [
        ('evaluate --flip 0.2', '--flip has no effect without --sensor walls'),
        ('evaluate --sensor walls --noise-cells 1', '--noise-cells'),
        ('evaluate --budget 1', '--budget'),
        ('solve --robot-radius 0.3', '--robot-radius'),
        ('map workshop.yaml --cell-size 0.2', '--cell-size'),
    ],
)
def test_an_option_that_has_no_effect_is_named(arguments, named):
    result = run(*arguments.split())
    assert result.code == 0 and named in result.err and result.err.count('\n') == 1
