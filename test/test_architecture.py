import ast

import pytest
from support.worlds import ROOT

LAYERS = ['mdp', 'world', 'planning', 'localization', 'control', 'simulation', 'ros', 'cli']
ROS = ('rclpy', 'rcl_interfaces', 'builtin_interfaces', 'std_srvs')
NOT_FOR_NODES = ('click', 'rich', 'matplotlib', 'rosbags')


def imports_of(layer):
    for path in (ROOT / 'rusty_nav' / layer).glob('*.py'):
        for node in ast.walk(ast.parse(path.read_text(encoding='utf-8'))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f'{node.module}.{alias.name}' for alias in node.names)


@pytest.mark.parametrize('layer', LAYERS)
def test_imports_point_up_the_layers_only(layer):
    imported = [name.split('.') for name in imports_of(layer)]
    assert not {parts[1] for parts in imported if parts[0] == 'rusty_nav'} & {
        *LAYERS[LAYERS.index(layer) + 1 :]
    }
    packages = {parts[0] for parts in imported}
    assert any(name in ROS or name.endswith('_msgs') for name in packages) == (layer == 'ros')
    assert bool(packages & {*NOT_FOR_NODES}) == (layer == 'cli')
