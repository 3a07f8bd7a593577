"""Keeps the nodes that follow on this computer and inside /sim, so that they command no robot."""

from launch.actions import OpaqueFunction, SetEnvironmentVariable, UnsetEnvironmentVariable
from launch_ros.actions import PushROSNamespace, SetRemap

from launch import LaunchDescription
from rusty_nav.ros.runtime import isolation


def isolate(context):
    namespace = context.launch_configurations['namespace']
    return [
        *(SetEnvironmentVariable(*setting) for setting in isolation.LOCAL_DISCOVERY.items()),
        *(UnsetEnvironmentVariable(variable) for variable in isolation.WAYS_OUT),
        PushROSNamespace(isolation.inside(namespace)),
        *(SetRemap(*rule) for rule in isolation.remappings(namespace).items()),
    ]


def generate_launch_description():
    return LaunchDescription([OpaqueFunction(function=isolate)])
