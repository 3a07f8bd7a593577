from glob import glob

from setuptools import find_packages, setup

# Community builds of the real rclpy, for machines without ROS. They exist only for these.
WHEEL_PLATFORM = (
    'sys_platform == "linux" and platform_machine == "x86_64" and python_version < "3.15"'
)
MESSAGES = ['nav-msgs', 'sensor-msgs', 'visualization-msgs', 'diagnostic-msgs', 'std-srvs']


def ros_wheels(prefix, rclpy_version):
    names = [f'rclpy[fastrtps]=={rclpy_version}', *MESSAGES]
    return [f'{prefix}{name}; {WHEEL_PLATFORM}' for name in names]


EXTRAS = {
    'bags': ['rosbags>=0.11'],
    'gym': ['gymnasium>=1.0'],
    'kilted': ros_wheels('ros-', '9.1.2'),
    'jazzy': ros_wheels('ros-jazzy-', '7.1.6'),
    'test': ['pytest', 'hypothesis'],
    'lint': ['ruff', 'mypy', 'types-PyYAML'],
}

setup(
    name='rusty_nav',
    version='0.2.0',
    description='Navigation for a warehouse robot that slips and never knows exactly where it is.',
    license='Apache-2.0',
    python_requires='>=3.12',
    packages=find_packages(include=['rusty_nav*']),
    package_data={'rusty_nav': ['py.typed'], 'rusty_nav.world': ['*.txt']},
    data_files=[
        ('share/ament_index/resource_index/packages', ['resource/rusty_nav']),
        ('share/rusty_nav', ['package.xml']),
        ('share/rusty_nav/launch', glob('launch/*.launch.*')),
        ('share/rusty_nav/config', glob('config/*')),
        ('lib/rusty_nav', glob('scripts/nodes/*')),
    ],
    install_requires=['numpy', 'scipy', 'PyYAML', 'Pillow', 'click', 'rich', 'matplotlib'],
    extras_require={**EXTRAS, 'all': EXTRAS['bags'] + EXTRAS['gym'] + EXTRAS['kilted']},
    entry_points={'console_scripts': ['rusty-nav = rusty_nav.cli.main:main']},
)
