import pytest

pytest.importorskip('rclpy')

from rcl_interfaces.srv import DescribeParameters, GetParameters

GRID = {'map': 'reference', 'level': 'grid'}


@pytest.mark.parametrize(
    ('executable', 'parameters', 'named'),
    [
        ('planner', {'map': 'gone.yaml'}, 'gone.yaml: No such file'),
        ('planner', {'slip': 1.5}, 'slip must be'),
        ('controller', {'max_sped': 0.1}, "did you mean 'max_speed'"),
        ('controller', {'max_speed': 'quick'}, 'max_speed must be'),
        ('planner', {**GRID, 'discount': 1, 'step_reward': 0}, 'step_reward'),
        ('simulator', {}, 'needs the parameter map'),
    ],
)
def test_a_bad_parameter_gets_one_message(network, executable, parameters, named):
    process = network.start(executable, **parameters)
    assert network.exit_code(process) == 2
    (message,) = (line for line in process.output.splitlines() if ': started with ' not in line)
    assert named in message


def test_a_parameter_file_as_people_save_it(network, tmp_path):
    path = tmp_path / 'mes paramètres.yml'
    path.write_bytes(
        (
            '\ufeff/**:  \r\n  ros__parameters:\r\n    slip: 5e-2\r\n    discount: "1"\r\n    '
            'level: Grid\r\n    colour: red\r\n'
        ).encode()
    )
    planner = network.start('planner', '--params-file', path)
    slip, discount, level = network.call(
        GetParameters,
        'planner/get_parameters',
        GetParameters.Request(names=['slip', 'discount', 'level']),
    ).values
    assert (slip.double_value, discount.double_value, level.string_value) == (0.05, 1, 'grid')
    (described,) = network.call(
        DescribeParameters,
        'planner/describe_parameters',
        DescribeParameters.Request(names=['discount']),
    ).descriptors
    assert described.description and described.floating_point_range[0].to_value == 1
    assert "no parameter 'colour'" in planner.output


@pytest.mark.parametrize(
    ('text', 'named'),
    [
        ('', 'empty'),
        ('max_speed: 0.1', 'ros__parameters'),
        ('controler:\n  ros__parameters:\n    slip: 0', "mean 'controller'"),
        (
            '/**:\n  ros__parameters:\n    max_speed: 0.1\n    max_speed: 1',
            'max_speed is given twice',
        ),
    ],
    ids=['empty', 'flat', 'misspelled node', 'twice'],
)
def test_a_bad_parameter_file_is_refused_by_name_and_cause(network, tmp_path, text, named):
    (tmp_path / 'robot.yaml').write_text(text)
    process = network.start('controller', '--params-file', tmp_path / 'robot.yaml')
    assert network.exit_code(process) == 2
    assert 'robot.yaml' in process.output and named in process.output


def test_only_a_launch_argument_that_was_given_overrides_the_file(network, tmp_path, workshop_file):
    file = tmp_path / 'robot.yaml'
    file.write_text(
        f'/**:\n  ros__parameters: {{map: gone.yaml, keepout: {workshop_file}, robot_radius: 0.3}}'
    )
    given = {'launch.map': workshop_file, 'launch.keepout': "''"}
    planner = network.start('planner', '--params-file', file, **given)
    network.until(lambda: 'started with' in planner.output)
    assert f"{file}: map '{workshop_file}', keepout '{workshop_file}'" in planner.output
    assert 'robot_radius 0.3' in planner.output


def test_a_section_that_misses_the_namespace_stops_the_node(network, tmp_path):
    (tmp_path / 'robot.yaml').write_text('controller:\n  ros__parameters: {max_speed: 0.1}')
    process = network.start('controller', '--params-file', tmp_path / 'robot.yaml')
    assert network.exit_code(process) == 2 and '"/**/controller:"' in process.output
