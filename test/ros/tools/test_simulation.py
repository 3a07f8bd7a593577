import pytest

pytest.importorskip('rclpy')

from support.network import COMMAND, summary_in


@pytest.mark.parametrize(
    'options',
    [
        '--episodes 30',
        'PAIR --episodes 5 --policy point-based --sensor walls --budget 0.5',
        'MAP --episodes 3 --level grid --cell-size 0.5 --policy voting',
        'MAP --episodes 2',
    ],
    ids=['reference', 'point-based', 'drawn docks', 'velocity'],
)
def test_the_sim_command_docks_every_time(network, workshop_file, tmp_path, options):
    (tmp_path / 'pair.txt').write_text('SD')  # so small that any budget gives the best policy
    options = options.replace('PAIR', str(tmp_path / 'pair.txt'))
    process = network.run(
        [
            *COMMAND,
            'sim',
            '--namespace',
            'test',
            '--fast',
            '--json',
            *options.replace('MAP', str(workshop_file)).split(),
        ]
    )
    assert network.exit_code(process) == 0, process.output
    assert (
        summary_in(process)['dock_rate'] == 1
        and f'--episodes {summary_in(process)["episodes"]}' in options
    )
