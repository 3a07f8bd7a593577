import pytest
import yaml
from support.worlds import ROOT

pytest.importorskip('rclpy')

from rclpy.qos import DurabilityPolicy, ReliabilityPolicy
from support.network import HOME

MESSAGE_OF = {
    'Map': 'OccupancyGrid',
    'Pose': 'PoseStamped',
    'SetGoal': 'PoseStamped',
    'PoseWithCovariance': 'PoseWithCovarianceStamped',
    'SetInitialPose': 'PoseWithCovarianceStamped',
}


def test_every_display_and_tool_fits_a_live_topic(network):
    config = yaml.safe_load((ROOT / 'config' / 'rusty_nav.rviz').read_text())[
        'Visualization Manager'
    ]
    for name in ('simulator', 'planner', 'localization'):
        network.start(name, map='reference', level='grid')
    wired = [entry for entry in config['Displays'] + config['Tools'] if 'Topic' in entry]
    assert len(wired) == 10
    for entry in wired:
        kind, topic = entry['Class'].removeprefix('rviz_default_plugins/'), entry['Topic']
        find = (
            network.node.get_subscriptions_info_by_topic
            if entry in config['Tools']
            else network.node.get_publishers_info_by_topic
        )
        ours, *_ = network.until(lambda: find(f'{HOME}/{topic["Value"]}'))
        assert ours.topic_type.endswith(f'/{MESSAGE_OF.get(kind, kind)}')
        assert (topic['Durability Policy'] == 'Transient Local') == (
            ours.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
        )
        if entry in config['Displays']:
            assert ours.qos_profile.reliability == ReliabilityPolicy.RELIABLE
            assert (topic['Reliability Policy'] == 'Best Effort') == (kind == 'LaserScan')
