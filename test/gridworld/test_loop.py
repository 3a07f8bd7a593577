import numpy as np
import pytest
from support.worlds import REFERENCE, REFERENCE_MODEL

from rusty_nav.errors import InputError
from rusty_nav.gridworld.loop import run_grid
from rusty_nav.gridworld.world import GridWorld
from rusty_nav.parameters import Acting, Episodes, Model, Sensing
from rusty_nav.simulation.scores import summarize
from rusty_nav.world.layouts import parse_layout
from rusty_nav.world.map_files import load_map

INTERIOR_DOCK = (
    '............\n.####..####.\n............\n.####..####.\n...D........\n.####..####.\n'
    '............\n.##......##.\nS...........'
)


def scores(policy, episodes, site=None, sensing=Sensing(), budget=1.0, **options):
    world = GridWorld(
        site or load_map(), REFERENCE_MODEL, sensing, Episodes(episodes=episodes, **options)
    )
    return list(run_grid(world, Acting(policy, budget)))


@pytest.mark.parametrize('floor_slip', [None, 0.5])
def test_moves_have_the_kernels_frequencies(floor_slip):
    world = GridWorld(
        parse_layout('D..\n.S.\n...'), Model(), Sensing(), Episodes(floor_slip=floor_slip)
    )
    robots, slip = world.robots(6, 20_000, np.random.default_rng(0)), floor_slip or 0.2
    robots.move(np.full(20_000, 1))
    assert np.bincount(robots.states, minlength=9) / 20_000 == pytest.approx(
        [0, slip / 2, 0, 0, 0, 1 - slip, 0, slip / 2, 0], abs=0.012
    )


def test_the_oracle_earns_the_starts_value():
    result = summarize(scores('oracle', 20_000))
    assert result['mean_return'] == pytest.approx(
        REFERENCE['start_value'], abs=4 * result['return_stderr']
    )
    assert (result['mean_steps'], result['mean_bumps']) == pytest.approx(
        (REFERENCE['expected_steps'], REFERENCE['expected_bumps']), rel=0.03
    )


@pytest.mark.parametrize(
    ('policy', 'independent'), [('most-likely', -6.73), ('voting', -5.67), ('qmdp', -2.55)]
)
def test_belief_policies_match_an_independent_implementation(policy, independent):
    result = summarize(scores(policy, 8000, sensing=Sensing(sensor='walls'), start='uniform'))
    assert result['mean_return'] == pytest.approx(
        independent, abs=1.0
    )  # three standard errors of the difference


def test_planning_in_belief_space_beats_qmdp_where_doubt_lasts(work_clock):
    options = {
        'site': parse_layout(INTERIOR_DOCK),
        'sensing': Sensing(sensor='walls', flip=0.25),
        'start': 'uniform',
        'budget': 4.0,
    }
    myopic, farsighted = (
        summarize(scores(policy, 3000, **options))['mean_return']
        for policy in ('qmdp', 'point-based')
    )
    assert farsighted > myopic + 1


@pytest.mark.parametrize(
    ('layout', 'sensor', 'reason'),
    [('D.', 'lidar', 'walls'), ('D' + '.' * 1200, 'walls', 'at most 1,000 cells')],
    ids=['lidar', 'large'],
)
def test_the_point_based_policy_is_refused_with_the_reason(layout, sensor, reason):
    with pytest.raises(InputError, match=reason):
        scores('point-based', 1, parse_layout(layout), Sensing(sensor=sensor))


def test_policies_share_their_luck():
    corridor = parse_layout('S......D')
    assert (
        scores('oracle', 50, corridor)
        == scores('qmdp', 50, corridor)
        != scores('qmdp', 50, corridor, seed=1)
    )


def test_starts_and_docks_are_drawn_so_that_they_connect():
    assert all(score.docked for score in scores('qmdp', 20, parse_layout('....#.\n....#.')))
    with pytest.raises(InputError, match='cannot be reached'):
        scores('qmdp', 1, parse_layout('S.#.D'))


def test_an_episode_fails_after_200_steps():
    (score,) = scores('oracle', 1, parse_layout('S..D'), floor_slip=1)
    assert (score.docked, score.steps) == (False, 200)
