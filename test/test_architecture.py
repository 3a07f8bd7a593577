import ast

import pytest
from support.worlds import ROOT

PACKAGE = ROOT / 'rusty_nav'
SHARED = ''  # the modules beside the layers, which any layer may use
LAYERS = [
    SHARED, 'mdp', 'geometry', 'world', 'sensing', 'planning', 'localization', 'control',
    'simulation', 'gridworld', 'recordings', 'ros', 'cli',
]  # fmt: skip
ROS = ('rclpy', 'rcl_interfaces', 'builtin_interfaces', 'std_srvs')
HOME_OF = {'click': 'cli', 'rich': 'cli', 'matplotlib': 'cli', 'rosbags': 'recordings'}


def imports_in(paths):
    for path in paths:
        for node in ast.walk(ast.parse(path.read_text(encoding='utf-8'))):
            if isinstance(node, ast.Import):
                yield from (alias.name.split('.') for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, (
                    f'{path} has a relative import, which this test cannot follow'
                )
                yield from (f'{node.module}.{alias.name}'.split('.') for alias in node.names)


def imports_of(layer):
    return list(imports_in((PACKAGE / layer).rglob('*.py') if layer else PACKAGE.glob('*.py')))


def test_every_package_is_a_layer():
    assert {path.parent.name for path in PACKAGE.glob('*/__init__.py')} == {*LAYERS} - {SHARED}


@pytest.mark.parametrize('layer', LAYERS)
def test_imports_point_up_the_layers_only(layer):
    used = {parts[1] for parts in imports_of(layer) if parts[0] == 'rusty_nav'}
    assert not used & {*LAYERS[LAYERS.index(layer) + 1 :]}


@pytest.mark.parametrize('layer', LAYERS)
def test_ros_and_what_a_robot_may_lack_stay_in_their_layers(layer):
    packages = {parts[0] for parts in imports_of(layer)}
    assert any(name in ROS or name.endswith('_msgs') for name in packages) == (layer == 'ros')
    assert {HOME_OF[name] for name in packages & {*HOME_OF}} <= {layer}


def test_the_nodes_need_nothing_for_reading_bags():
    assert ['rusty_nav', 'recordings'] not in [parts[:2] for parts in imports_of('ros')]


def test_only_the_nav2_nodes_need_nav2_msgs():
    others = [path for path in PACKAGE.rglob('*.py') if path.parent.name != 'nav2']
    assert 'nav2_msgs' not in {parts[0] for parts in imports_in(others)}
