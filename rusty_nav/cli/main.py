"""The `rusty-nav` command. Each command loads its work only when it runs, so help is quick."""

import os
import sys
from typing import Any

import click

from rusty_nav.cli import options
from rusty_nav.cli.views.terminal import tell
from rusty_nav.errors import InputError
from rusty_nav.parameters import (
    Acting,
    Driving,
    LidarMount,
    Limits,
    Localizing,
    Model,
    Scenery,
    Sensing,
    Sources,
    Stack,
    Wheels,
)

FILTER_OPTIONS = ('robot_radius', 'slip', 'slip_length', 'drive_noise', 'turn_noise')


@click.group(context_settings={'help_option_names': ['-h', '--help'], 'max_content_width': 100})
@click.version_option(package_name='rusty_nav')
def command() -> None:
    """Navigation for a warehouse robot that slips and never knows exactly where it is.

    A MAP is a .txt layout, a MovingAI .map or a map_server .yaml. Without one, a command uses
    the reference warehouse.
    """


@command.command()
@options.simulation(episodes='3')
@options.groups(Acting, Model, Sensing, Limits, Driving, Scenery, LidarMount)
@click.option('--namespace', default='', help='Run under /sim/NAME, beside another simulation.')
def sim(**given: Any) -> None:
    """Run the four nodes over ROS 2, with a live view."""
    from rusty_nav.cli.commands.sim import run

    run(options.Given(given))


@command.command()
@options.simulation(episodes='1000 on a small layout with a dock, else 10')
@click.option(
    '--policy',
    'policies',
    multiple=True,
    help=f'Repeat to compare: {Acting.settings()["policy"].allowed}.',
)
@options.groups(Acting, Model, Sensing, Limits, Driving, Scenery, LidarMount, without=('policy',))
@options.plot('evaluation.png')
@options.output('--animate', ('.gif',), 'Film the first episode, at velocity level.')
def evaluate(**given: Any) -> None:
    """Run the same loop without ROS, and score it."""
    from rusty_nav.cli.commands.evaluate import run

    run(options.Given(given))


@command.command()
@options.map_and_goal
@click.option(
    '--start', nargs=2, type=float, metavar='X Y', help="In metres, in place of the map's start."
)
@click.option('--keepout', metavar='MASK', help="A keep-out mask in Nav2's format.")
@options.groups(Model)
@options.output('--save', ('.npz',), 'Write the values and actions as arrays over the grid.')
@options.plot('solution.png')
@options.output('--animate', ('.gif',), 'Film value iteration, with its error bound.')
def solve(**given: Any) -> None:
    """Solve the MDP, and prove how exact the answer is."""
    from rusty_nav.cli.commands.solve import run

    run(options.Given(given))


@command.command('map')
@options.map_argument
@options.groups(Model, only=('cell_size', 'robot_radius'))
@options.plot('map_as_read.png')
def show_map(**given: Any) -> None:
    """Show how a map is read."""
    from rusty_nav.cli.commands.show_map import run

    run(options.Given(given))


@command.command()
@click.argument('bag')
@options.params_file
@click.option('--map', metavar='MAP', help='The map that the bag was recorded in.')
@click.option('--initial-pose', nargs=3, type=float, metavar='X Y YAW', help='In m and rad.')
@click.option('--scan-topic', multiple=True, help="Repeat for several. [all of the robot's]")
@click.option('--odom-topic', help='Odometry, JointState or /tf. [as a node would choose]')
@options.output('--output', (), "Write the base's trajectory in TUM format.")
@options.output('--csv', (), 'Write the pose, and how sure it is, at each scan.')
@options.groups(Stack, Model, Localizing, only=('odom_frame', 'base_frame', *FILTER_OPTIONS))
@options.groups(Wheels)
@options.plot('trajectory.png')
@options.as_json
def localize(**given: Any) -> None:
    """Replay a rosbag2 or ROS 1 bag through the pose filter."""
    from rusty_nav.cli.commands.localize import run

    run(options.Given(given))


@command.command()
@click.option('--namespace', default='/', help="The robot's namespace.")
@options.params_file
@click.option('--map', metavar='MAP', help='Check the scans against this, not the map topic.')
@click.option('--seconds', default=5.0, type=click.FloatRange(1, 600), help='How long to listen.')
@click.option('--own-tf', is_flag=True, help="The robot's tf topics are inside its namespace.")
@options.groups(Stack, Sources, Wheels, LidarMount, without=('level',))
@options.groups(Model, Localizing, only=FILTER_OPTIONS)
@options.as_json
def doctor(**given: Any) -> None:
    """Listen to a live robot, and name what would stop it. Exits 1 if anything would."""
    from rusty_nav.cli.commands.doctor import run

    run(options.Given(given))


def main(arguments: list[str] | None = None) -> None:
    # Our matrices are small, and idle BLAS threads spin. This must come before numpy loads.
    os.environ.setdefault('OPENBLAS_NUM_THREADS', '1')
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        command.main(arguments or ['--help'], 'rusty-nav', standalone_mode=False)
    except click.ClickException as error:
        _refuse(error.format_message())
    except InputError as error:
        _refuse(error)
    except OSError as error:
        _refuse(f'{error.filename}: {error.strerror}' if error.filename else error)
    except MemoryError:
        _refuse(
            'the map needs more memory than there is; use a larger --cell-size, or a smaller map'
        )
    except click.Abort:
        sys.exit(130)


def _refuse(reason: object) -> None:
    tell(reason)
    sys.exit(2)
