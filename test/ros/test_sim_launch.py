"""The simulation launch file, under the real `launch`."""

import re
import unittest

import pytest

pytest.importorskip('launch_testing', reason='launch_testing comes with a ROS 2 installation')

import launch_testing
from ament_index_python import get_package_share_directory
from support.network import claim_domain

import launch


@pytest.mark.launch_test
def generate_test_description():
    domain, lock = claim_domain()
    source = launch.launch_description_sources.AnyLaunchDescriptionSource(
        f'{get_package_share_directory("rusty_nav")}/launch/sim.launch.xml'
    )
    arguments = {'fast': 'true', 'episodes': '40', 'namespace': 'trial', 'seed': '3'}
    actions = [
        launch.actions.SetEnvironmentVariable('ROS_DOMAIN_ID', str(domain)),
        launch.actions.IncludeLaunchDescription(source, launch_arguments=arguments.items()),
        launch_testing.actions.ReadyToTest(),
    ]
    return launch.LaunchDescription(actions), {'lock': lock}


class TestRunning(unittest.TestCase):
    def test_the_robot_docks(self, proc_output):
        proc_output.assertWaitFor('[sim.trial.simulator]: docked after', timeout=90)


@launch_testing.post_shutdown_test()
class TestEnded(unittest.TestCase):
    def test_four_nodes_ended_cleanly(self, proc_info):
        self.assertEqual(len(proc_info.processes()), 4)
        launch_testing.asserts.assertExitCodes(proc_info)

    def test_no_episode_failed(self, proc_output):
        self.assertFalse(
            [
                event.text
                for event in proc_output
                if re.search(b'failed after|Traceback', event.text)
            ]
        )
