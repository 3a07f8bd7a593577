import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.worlds import REFERENCE, REFERENCE_MODEL, per_state, reference

from rusty_nav.errors import InputError
from rusty_nav.mdp.iteration import policy_iteration
from rusty_nav.mdp.values import policy_values
from rusty_nav.parameters import Model
from rusty_nav.planning.outlook import Outlook
from rusty_nav.planning.solver import solve
from rusty_nav.planning.warehouse import warehouse_mdp
from rusty_nav.world import generated
from rusty_nav.world.cells import make_cells
from rusty_nav.world.layouts import parse_layout

slips = st.sampled_from([0, 0.05, 0.2, 0.5, 0.9, 0.99])
undiscounted = st.builds(
    Model,
    slip=slips,
    step_reward=st.floats(-5, -0.1),
    bump_reward=st.floats(-100, -0.1),
    dock_reward=st.floats(-50, 50),
)
discounted = st.builds(
    Model,
    slip=slips,
    discount=st.sampled_from([0, 0.5, 0.95, 0.999]),
    step_reward=st.floats(-5, 5),
    bump_reward=st.floats(-50, 5),
    dock_reward=st.floats(-50, 50),
)


def solved(floor, model, goal=0.5 + 0.5j):
    return solve(make_cells(generated.map_from_floor(floor), model), model, goal)


def assert_equals_the_general_solver(plan, model, tolerance):
    mdp = warehouse_mdp(plan.cells, model, plan.goal)
    exact, moving = policy_iteration(mdp), ~mdp.terminal
    assert abs(plan.values - exact.values).max() <= plan.error_bound + exact.error_bound
    assert abs(plan.q - exact.q)[moving].max() <= plan.error_bound + exact.error_bound
    assert plan.error_bound <= tolerance
    assert policy_values(mdp, plan.actions) == pytest.approx(exact.values, abs=1e-3)


def test_the_reference_warehouse_has_its_known_solution():
    site, cells, _ = reference()
    plan, start = solve(cells, REFERENCE_MODEL, site.dock), cells.state_at(site.start, 'start')
    assert plan.values == pytest.approx(per_state('optimal_value'), abs=1e-6)
    assert plan.q == pytest.approx(per_state('optimal_q'), abs=1e-6)
    assert ['NESWD'[action] for action in plan.actions] == list(per_state('policy'))
    outlook = Outlook(plan, REFERENCE_MODEL)
    assert (outlook.steps[start], outlook.bumps[start]) == pytest.approx(
        (REFERENCE['expected_steps'], REFERENCE['expected_bumps']), abs=1e-6
    )
    assert outlook.dock_probability[start] == 1 and outlook.loitering() is None


@given(st.integers(0, 2**32 - 1), undiscounted | discounted)
def test_random_grids_agree_with_the_general_solver(seed, model):
    rng = np.random.default_rng(seed)
    floor = rng.random(rng.integers(2, 18, 2)) > 0.25
    floor[0, :2] = True
    assert_equals_the_general_solver(solved(floor, model), model, 1e-7)


@pytest.mark.parametrize(
    'floor',
    [generated.maze(20, 2, seed=1), generated.racks(12, 5, 10, 2, 1), np.ones((70, 70), bool)],
    ids=['maze', 'racks', 'open'],
)
@pytest.mark.parametrize(
    'model',
    [Model(), Model(slip=0.5), Model(bump_reward=-300), Model(discount=0.99)],
    ids=['default', 'slippery', 'fragile', 'discounted'],
)
def test_maps_wider_than_the_band_agree_too(floor, model):
    assert_equals_the_general_solver(solved(floor, model), model, 1e-3)


def test_a_corridor_has_its_closed_form():
    plan = solved(np.ones((1, 300), bool), Model())
    moves = np.arange(1, 300)
    assert plan.values[1:] == pytest.approx(26 - moves * (1 + 10 * 0.2 / 0.8), abs=1e-7)
    outlook = Outlook(plan, Model())
    assert outlook.steps[1:] == pytest.approx(moves / 0.8, abs=1e-6)
    assert outlook.bumps[1:] == pytest.approx(moves / 4, abs=1e-6)


def test_cells_that_cannot_reach_the_goal_are_left_out():
    site = parse_layout('D.#.')
    plan = solve(make_cells(site, Model()), Model(), site.dock)
    assert np.isnan(plan.on_grid(plan.values, np.nan)).tolist() == [[False, False, True, True]]


@pytest.mark.parametrize(
    ('goal', 'reason'),
    [(2.5 + 0.5j, 'obstacle'), (-1 + 0.5j, 'off the map'), (complex(np.nan, 0), 'off the map')],
)
def test_a_goal_that_is_no_state_is_refused(goal, reason):
    with pytest.raises(InputError, match=reason):
        solve(make_cells(parse_layout('..#.'), Model()), Model(), goal)


@pytest.mark.parametrize(
    ('rewards', 'named'),
    [
        ({'step_reward': 0}, 'step_reward'),
        ({'bump_reward': 0}, 'bump_reward'),
        ({'bump_reward': 9}, 'bump_reward'),
    ],
)
def test_a_problem_that_is_not_well_posed_is_refused(rewards, named):
    with pytest.raises(InputError, match=named):
        solved(np.ones((1, 4), bool), Model(**rewards))


def test_free_bumps_are_fine_where_the_robot_cannot_bump_for_ever():
    model = Model(bump_reward=0)
    assert_equals_the_general_solver(solved(np.ones((4, 4), bool), model), model, 1e-7)


def test_the_discount_trap_is_named_and_absent_by_default():
    floor = generated.racks(8, 8, 10, 2, 1)
    floor[:, -12:] = True
    myopic = Outlook(solved(floor, Model(discount=0.95)), Model(discount=0.95))
    assert 'set the discount to 1' in myopic.loitering()
    assert myopic.dock_probability.min() < 0.01
    assert np.isfinite(Outlook(solved(floor, Model()), Model()).steps).all()


def test_a_long_slippery_maze_is_proven_too():
    assert solved(generated.maze(130, 2, seed=0), Model(slip=0.5)).error_bound <= 1e-3
