import numpy as np
import pytest
from support.bayes import dense_update
from support.worlds import REFERENCE_MODEL

from rusty_nav.gridworld.cell_filter import CellFilter, CellTracker
from rusty_nav.gridworld.world import GridWorld
from rusty_nav.parameters import Episodes, Sensing
from rusty_nav.world.map_files import load_map


def wander(sensor, count, steps):
    """Robots that move at random. Yields them with their actions, readings and beliefs."""
    world = GridWorld(
        load_map(), REFERENCE_MODEL, Sensing(sensor=sensor), Episodes(start='uniform')
    )
    rng = np.random.default_rng(0)
    robots = world.robots(world.tasks.draw_dock(rng), count, rng)
    cell_filter = CellFilter(world.cells, world.model, world.sensor)
    beliefs = np.tile(cell_filter.uniform(robots.dock), (count, 1))
    for _ in range(steps):
        actions = rng.integers(4, size=count)
        robots.move(actions[robots.running])
        running, readings = robots.running, robots.sense(robots.running)
        beliefs[running] = cell_filter.update(
            beliefs[running], actions[running], readings, robots.dock
        ).belief
        yield cell_filter, robots, actions[running], readings, beliefs[running]


def test_the_belief_equals_a_dense_evaluation_of_the_formula():
    expected = None
    for _, _, actions, readings, beliefs in wander('lidar', 1, 12):
        expected = dense_update(expected, actions[0], readings[0])
        assert beliefs[0] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize('sensor', ['lidar', 'walls'])
def test_cells_given_80_percent_hold_the_robot_80_percent_of_the_time(sensor):
    given, held = [], []
    for _, robots, _, _, beliefs in wander(sensor, 3000, 10):
        robot, cell = np.nonzero(abs(beliefs - 0.8) < 0.05)
        given += beliefs[robot, cell].tolist()
        held += (robots.states[robots.running[robot]] == cell).tolist()
    assert len(held) > 500
    assert np.mean(held) == pytest.approx(np.mean(given), abs=0.04)


def test_the_default_lidar_takes_several_steps_to_narrow_the_belief():
    sharpness = [beliefs.max(axis=1).mean() for *_, beliefs in wander('lidar', 300, 5)]
    assert sharpness[0] < 0.45 < sharpness[1] < sharpness[2] < sharpness[4]


def test_a_step_counts_once_and_a_gap_starts_afresh():
    cell_filter, robots, actions, readings, beliefs = next(wander('lidar', 1, 1))
    tracker = CellTracker(cell_filter)
    for step in (0, 1):
        tracker.advance('a', step, robots.dock, False, actions[0], readings[0])
    assert not tracker.is_due('a', 1) and not tracker.is_due('a', 0) and tracker.is_due('b', 0)
    assert tracker.belief == pytest.approx(beliefs[0])
    tracker.advance('a', 5, robots.dock, False, actions[0], readings[0])
    assert tracker.belief == pytest.approx(beliefs[0])
