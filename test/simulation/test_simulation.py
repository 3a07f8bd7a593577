import numpy as np
import pytest
from support.drives import make_loop
from support.worlds import REFERENCE, REFERENCE_MODEL, reference, room

from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose, wrap
from rusty_nav.geometry.velocity import STILL, Velocity
from rusty_nav.gridworld.loop import run_grid
from rusty_nav.gridworld.world import GridWorld
from rusty_nav.parameters import Acting, Episodes, Model, Sensing, Wheels
from rusty_nav.planning.belief_space import warehouse_pomdp
from rusty_nav.simulation.encoders import Encoders
from rusty_nav.simulation.scores import summarize
from rusty_nav.simulation.shortest import ShortestPaths
from rusty_nav.world.cells import make_cells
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


def test_planning_in_belief_space_beats_qmdp_where_doubt_lasts():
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


def test_bounded_encoder_drift_keeps_each_move_decodable():
    encoders = Encoders(Wheels(), np.random.default_rng(0), heading_limit=0.3)
    errors = [encoders.roll(1, 0) or abs(wrap(encoders.pose.yaw)) for _ in range(5000)]
    assert 0.1 < max(errors) <= 0.3 + 1e-9


def test_the_base_accelerates_within_limits_and_stops_when_commands_do():
    base = make_loop(room(6, 4)).world.base
    base.place(Pose(1, 2, 0))
    base.command(Velocity(0.4, 0))
    speeds = [base.tick() or base.velocity.speed for _ in range(25)]
    assert max(abs(np.diff(speeds))) == pytest.approx(0.8 * 0.05) and max(speeds) == pytest.approx(
        0.4
    )
    assert base.velocity == STILL


def test_the_floor_slides_a_fifth_of_the_way_and_the_encoders_do_not_see_it():
    base = make_loop(room(110, 12), floor_slip=0.2).world.base
    base.place(Pose(1, 6, 0))
    for _ in range(5000):
        base.command(Velocity(0.4, 0))
        base.tick()
    assert base.pose.x - 1 == pytest.approx(80, abs=4) and base.pose.y != 6
    assert np.mean(base.encoders.angles) * Wheels.wheel_radius == pytest.approx(100, abs=3)


def test_a_wall_or_pallet_stops_the_robot_and_counts_one_contact():
    base = make_loop(room(4, 4)).world.base
    for pallets, stop in (([], 3.75), ([Pose(3, 2, 0)], 2.2)):
        base.scene.pallets = pallets
        base.place(Pose(1, 2, 0))
        for _ in range(200):
            base.command(Velocity(0.4, 0))
            base.tick()
        assert (base.contacts, base.unmapped_contacts) == (1, len(pallets))
        assert base.pose.x == pytest.approx(stop, abs=0.021)
        assert base.scan(0).ranges[180] == pytest.approx(0.2, abs=0.05)


def test_the_yardstick_is_nearly_a_straight_line():
    path = ShortestPaths(make_cells(room(8, 6), Model())).between(1.05 + 1.05j, 7.05 + 2.55j)
    assert 1 <= abs(np.diff(path)).sum() / abs(6 + 1.5j) < 1.014


@pytest.mark.parametrize('partly_observed', [False, True])
def test_gymnasiums_checker_passes(partly_observed):
    checker = pytest.importorskip('gymnasium.utils.env_checker')
    from rusty_nav.simulation.gym_env import GymEnvironment

    site, cells, mdp = reference()
    environment = GymEnvironment(
        warehouse_pomdp(cells, REFERENCE_MODEL, 0.1, site.dock) if partly_observed else mdp
    )
    checker.check_env(environment, skip_render_check=True)
    environment.reset(seed=0)
    while not (step := environment.step(environment.action_space.sample()))[2]:
        assert step[1] in (-1, -10)
    assert step[:2] == (16 if partly_observed else cells.state_at(site.dock, 'dock'), 25)
