"""Ends the launch when any of its processes ends. Humble's XML has no way to say this."""

from launch.actions import RegisterEventHandler, Shutdown
from launch.event_handlers import OnProcessExit

from launch import LaunchDescription


def generate_launch_description():
    def end(_event, context):
        return None if context.is_shutdown else Shutdown(reason='a node ended')

    return LaunchDescription([RegisterEventHandler(OnProcessExit(on_exit=end))])
