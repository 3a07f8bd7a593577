"""Generate the packages in test/interfaces into this virtual environment. Needs a C++ compiler.

PyPI has no wheels of tf2_msgs or nav2_msgs, and the tests need their real type support.
"""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

INTERFACES = Path(__file__).parent.parent / 'test' / 'interfaces'
MANIFEST = """<package format="3">
  <name>{name}</name><version>0.0.0</version><license>Apache-2.0</license>
  <description>For the tests of rusty_nav</description>
  <maintainer email="maintainers@example.org">The rusty_nav developers</maintainer>
  <member_of_group>rosidl_interface_packages</member_of_group>
  <export><build_type>ament_cmake</build_type></export>
</package>"""
CMAKE = """cmake_minimum_required(VERSION 3.20)
project({name})
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
rosidl_generate_interfaces({name} {files} DEPENDENCIES geometry_msgs builtin_interfaces)
ament_package()
"""


def point_at_our_headers():
    """The wheels' CMake files name the Python and numpy headers of the machine that built them."""
    import numpy

    for path in Path(sys.prefix, 'share').glob('*/cmake/*generator_py*.cmake'):
        text = re.sub(
            r'/[^";]*/include/python3[.\d]*', sysconfig.get_path('include'), path.read_text()
        )
        path.write_text(re.sub(r'/[^";]*/numpy/_?core/include', numpy.get_include(), text))


def generate(package):
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(shutil.copytree(package, Path(scratch, package.name)))
        files = ' '.join(str(path.relative_to(package)) for path in package.glob('*/*'))
        (source / 'package.xml').write_text(MANIFEST.format(name=package.name))
        (source / 'CMakeLists.txt').write_text(CMAKE.format(name=package.name, files=files))
        path = f'{sys.prefix}/bin{os.pathsep}{os.environ["PATH"]}'
        environment = {**os.environ, 'AMENT_PREFIX_PATH': sys.prefix, 'PATH': path}
        settings = {
            'CMAKE_INSTALL_PREFIX': sys.prefix,
            'CMAKE_PREFIX_PATH': sys.prefix,
            'Python3_EXECUTABLE': sys.executable,
            'BUILD_TESTING': 'OFF',
        }
        for arguments in (
            ['-S', source, '-B', 'build', *(f'-D{key}={value}' for key, value in settings.items())],
            ['--build', 'build', '--parallel', '2', '--target', 'install'],
        ):
            done = subprocess.run(
                ['cmake', *arguments], cwd=scratch, env=environment, capture_output=True, text=True
            )
            if done.returncode:
                sys.exit(done.stdout + done.stderr)


if __name__ == '__main__':
    if sys.prefix == sys.base_prefix:
        sys.exit('Run this with the Python of a virtual environment, which it installs into.')
    for package in sorted(INTERFACES.iterdir()):
        if not importlib.util.find_spec(package.name):
            print(f'Generating {package.name}.', file=sys.stderr)
            point_at_our_headers()
            generate(package)
