import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from rusty_nav.errors import InputError
from rusty_nav.mdp.belief import correct, predict
from rusty_nav.mdp.dynamics import FiniteMDP
from rusty_nav.mdp.point_based import solve_point_based
from rusty_nav.mdp.pomdp import FinitePOMDP
from rusty_nav.mdp.spaces import Space

TIGER_VALUE = 19.3714  # from even odds, at discount 0.95


def tiger(hearing=0.85):
    def actions(side):
        doors = {
            door: [(0.5, next_side, -100 if door == side else 10) for next_side in 'LR']
            for door in 'LR'
        }
        return {'listen': [(1, side, -1)], **doors}

    mdp = FiniteMDP.from_table({side: actions(side) for side in 'LR'}, 0.95)
    heard = [[hearing, 1 - hearing], [1 - hearing, hearing]]
    return FinitePOMDP(
        mdp, Space('LR'), np.array([heard, *np.full((2, 2, 2), 0.5)]), np.full(2, 0.5)
    )


@given(st.integers(0, 2**32 - 1))
def test_a_batch_of_updates_equals_the_formula(seed):
    rng = np.random.default_rng(seed)
    transitions, beliefs = rng.dirichlet(np.ones(5), (3, 5)), rng.dirichlet(np.ones(5), 4)
    actions, likelihoods = rng.integers(3, size=4), rng.random((4, 5))
    updated = correct(
        predict(beliefs, [sparse.csr_matrix(each) for each in transitions], actions), likelihoods
    )
    for row, (belief, action, likelihood) in enumerate(
        zip(beliefs, actions, likelihoods, strict=True)
    ):
        weights = [
            likelihood[to] * sum(transitions[action, at, to] * belief[at] for at in range(5))
            for to in range(5)
        ]
        assert updated.belief[row] == pytest.approx(np.divide(weights, sum(weights)))
    assert not updated.impossible.any()


def test_an_impossible_observation_restarts_the_belief_or_is_ignored():
    updated = correct(np.array([[1.0, 0, 0]] * 3), np.array([[0, 0.1, 0.3], [0, 0, 0], [1, 1, 1]]))
    assert updated.belief == pytest.approx(np.array([[0, 0.25, 0.75], [1, 0, 0], [1, 0, 0]]))
    assert updated.impossible.tolist() == [True, True, False]


def test_the_bounds_close_on_the_tigers_known_value(work_clock):
    pomdp = tiger()
    solution = solve_point_based(pomdp, budget=60, gap=0.005)
    assert TIGER_VALUE - 0.01 < solution.lower <= TIGER_VALUE + 1e-4
    assert TIGER_VALUE - 1e-4 <= solution.upper < TIGER_VALUE + 0.01
    once = pomdp.update(pomdp.start, 'listen', 'L')
    choices = solution.policy(np.array([pomdp.start, once, pomdp.update(once, 'listen', 'L')]))
    assert [pomdp.mdp.actions[choice] for choice in choices] == ['listen', 'listen', 'R']


def test_the_bounds_hold_however_short_the_budget():
    solution = solve_point_based(tiger(), budget=1e-4)
    assert solution.lower <= TIGER_VALUE <= solution.upper


def test_likelihoods_must_be_distributions():
    with pytest.raises(InputError, match='likelihoods'):
        tiger(hearing=1.2)
