import contextlib

import numpy as np
import pytest
from support.worlds import ROOT

from rusty_nav.errors import InputError
from rusty_nav.parameter_files import ParameterFile
from rusty_nav.parameters import Episodes

NAV2 = """
amcl:
  ros__parameters: {base_frame_id: base_link, tf_broadcast: false}
local_costmap:
  local_costmap:
    ros__parameters: {robot_radius: 0.45}
"""


def section(name, text='max_speed: 0.1'):
    return f'{name}:\n  ros__parameters:\n    {text}\n'


@pytest.fixture
def read(tmp_path):
    def save_and_read(text):
        (tmp_path / 'robot.yaml').write_text(text)
        return ParameterFile(tmp_path / 'robot.yaml')

    return save_and_read


@pytest.mark.parametrize(
    ('text', 'named'),
    [
        (NAV2, "'amcl', are for other nodes"),
        (NAV2 + section('/**', 'use_sim_time: true'), 'are for other nodes'),
        (section('rusty_nav'), "section 'rusty_nav'"),
        (section('/**', 'slip: 0') + section('my_robot'), "section 'my_robot'"),
        (section('planner'), 'planner does not read max_speed'),
    ],
)
def test_a_file_that_would_leave_the_defaults_is_refused_with_what_to_write(read, text, named):
    with pytest.raises(InputError, match=rf'robot\.yaml: .*{named}.*"/\*\*:"'):
        read(text)


def test_a_key_without_a_value_is_not_taken_for_the_default(read):
    with pytest.raises(InputError, match='keepout has no value'):
        read(section('/**', 'keepout:'))
    assert read(section('/**', 'keepout: ""')).values(pytest.fail) == {'keepout': ''}


def test_other_nodes_sections_may_stand_beside_ours_and_a_nodes_own_wins(read):
    text = NAV2 + section('controller') + section('/**', 'max_speed: 1\n    scan_topics: [a, b]')
    assert read(text).values(pytest.fail) == {'max_speed': 0.1, 'scan_topics': ('a', 'b')}


@pytest.mark.parametrize(
    ('name', 'reaches'),
    [
        ('/**', True),
        ('/**/controller', True),
        ('/r1/*', True),
        ('controller', False),
        ('/r2/**', False),
    ],
)
def test_a_section_that_misses_the_nodes_namespace_is_refused(read, name, reaches):
    with contextlib.nullcontext() if reaches else pytest.raises(InputError, match='does not reach'):
        read(section(name)).check_reaches('controller', '/r1/controller')


def test_the_files_that_we_ship_are_read(tmp_path):
    for name in ('robot', 'sim'):
        assert ParameterFile(ROOT / 'config' / f'{name}.yaml').values(pytest.fail)


def test_the_python_api_takes_numpys_numbers():
    given = Episodes(seed=np.int64(3), fast=np.True_, floor_slip=np.float32(0.5))
    assert given == Episodes(seed=3, fast=True, floor_slip=0.5) and type(given.seed) is int
