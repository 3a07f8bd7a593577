import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.worlds import REFERENCE, per_state, reference

from rusty_nav.errors import InputError
from rusty_nav.mdp.dynamics import FiniteMDP
from rusty_nav.mdp.environment import Environment
from rusty_nav.mdp.iteration import (
    NotConvergedError,
    iterative_policy_evaluation,
    policy_iteration,
    value_iteration,
    value_sweeps,
)
from rusty_nav.mdp.returns import discounted_return, return_bound
from rusty_nav.mdp.reward_process import EndlessPolicyError, RewardProcess
from rusty_nav.mdp.spaces import Space
from rusty_nav.mdp.values import (
    action_values,
    bellman_expectation,
    bellman_optimality,
    greedy_policy,
    induced_process,
    policy_values,
    uniform_policy,
)

seeds = st.integers(0, 2**32 - 1)
WAIT_OR_GO = {
    'here': {
        'wait': [(1, 'here', -1)],
        'go': [(0.5, 'end', 4), (0.25, 'here', -2), (0.25, 'here', 0)],
    },
    'end': {},
}


def random_mdp(seed, discount):
    """Four states with one to three actions each, all of which may end the episode."""
    rng = np.random.default_rng(seed)
    table = {
        state: {
            action: list(
                zip(
                    rng.dirichlet(np.ones(3)) * 0.9 + [0, 0, 0.1],
                    [*rng.integers(4, size=2), 4],
                    rng.normal(0, 3, 3),
                    strict=True,
                )
            )
            for action in rng.permutation(3)[: rng.integers(1, 4)]
        }
        for state in range(4)
    }
    return FiniteMDP.from_table({**table, 4: {}}, discount)


@pytest.mark.parametrize('method', [value_iteration, policy_iteration])
def test_the_reference_warehouse_has_its_known_solution(method):
    _, _, mdp = reference()
    solution, moving = method(mdp), ~mdp.terminal
    assert solution.values == pytest.approx(per_state('optimal_value'), abs=1e-6)
    assert solution.q[moving] == pytest.approx(per_state('optimal_q')[moving], abs=1e-6)
    assert [mdp.actions[action] for action in solution.policy[moving]] == list(
        per_state('policy')[moving]
    )
    assert solution.error_bound <= 1e-7


def test_the_uniform_policy_has_its_known_value():
    _, _, mdp = reference()
    expected = pytest.approx(per_state('uniform_policy_value'), abs=1e-6)
    assert policy_values(mdp, uniform_policy(mdp)) == expected
    assert iterative_policy_evaluation(mdp, uniform_policy(mdp)).values == expected


def test_transitions_and_rewards_are_derived_from_the_dynamics():
    mdp = FiniteMDP.from_table(WAIT_OR_GO, 0.9)
    assert mdp.transitions.toarray()[1].tolist() == [0.5, 0.5]
    assert mdp.rewards[0].tolist() == [-1, 1.5]
    assert (mdp.actions_in('here'), mdp.actions_in('end')) == (['wait', 'go'], [])


@pytest.mark.parametrize(
    'outcomes', [[(0.9, 'a', 0)], [(1.5, 'a', 0), (-0.5, 'a', 0)], [(1, 'a', np.nan)], []]
)
def test_dynamics_that_are_no_distribution_are_refused(outcomes):
    with pytest.raises(InputError):
        FiniteMDP.from_table({'a': {'x': outcomes}}, 0.9)


@given(seeds, st.sampled_from([0, 0.5, 0.95, 1]))
def test_both_iterations_find_the_best_of_all_policies(seed, discount):
    mdp = random_mdp(seed, discount)
    every_policy = itertools.product(*(np.flatnonzero(row) for row in mdp.offered[:4]), [0])
    best = np.max([policy_values(mdp, np.array(policy)) for policy in every_policy], axis=0)
    solution = value_iteration(mdp)
    assert abs(solution.values - best).max() <= solution.error_bound + 1e-11 <= 1.01e-7
    assert policy_iteration(mdp).values == pytest.approx(best)
    assert bellman_optimality(mdp, best) == pytest.approx(best)
    for sweep in itertools.islice(value_sweeps(mdp), 30):
        assert abs(sweep.values - best).max() <= sweep.error_bound + 1e-11


@given(seeds)
def test_a_policys_values_solve_its_bellman_equation(seed):
    mdp = random_mdp(seed, 0.9)
    policy = uniform_policy(mdp)
    values, process = policy_values(mdp, policy), induced_process(mdp, policy)
    assert bellman_expectation(mdp, policy, values) == pytest.approx(values)
    assert np.linalg.solve(
        np.eye(5) - 0.9 * process.transitions.toarray(), process.rewards
    ) == pytest.approx(values)
    assert abs(values).max() <= return_bound(abs(mdp.rewards).max(), 0.9)
    assert np.isneginf(action_values(mdp, values)[~mdp.offered]).all()


def test_ties_go_to_the_first_action_despite_rounding():
    mdp = FiniteMDP.from_table(
        {'a': {'x': [(1, 'b', 0.3)], 'y': [(1, 'b', 0.1 + 0.2)]}, 'b': {}}, 1
    )
    assert greedy_policy(mdp, np.zeros(2))[0] == 0


def test_a_policy_that_never_ends_is_a_named_case():
    with pytest.raises(EndlessPolicyError) as caught:
        policy_values(FiniteMDP.from_table(WAIT_OR_GO, 1), np.array([0, 0]))
    assert caught.value.states.tolist() == [0]


def test_a_policy_may_only_take_actions_on_offer():
    mdp = FiniteMDP.from_table({'a': {'x': [(1, 'b', 0)]}, 'b': {'y': [(1, 'a', 0)]}}, 0.5)
    with pytest.raises(InputError, match='on offer'):
        policy_values(mdp, np.array([0, 0]))


def test_value_iteration_never_stops_short_silently():
    with pytest.raises(NotConvergedError, match='after 5 sweeps'):
        value_iteration(reference()[2], max_sweeps=5)


def test_the_gambler_needs_policy_iteration_and_plays_boldly():
    bets = {
        capital: {
            stake: [(0.4, capital + stake, capital + stake == 8), (0.6, capital - stake, 0)]
            for stake in range(1, min(capital, 8 - capital) + 1)
        }
        for capital in range(9)
    }
    mdp = FiniteMDP.from_table(bets, 1)
    with pytest.raises(NotConvergedError, match='policy_iteration'):
        value_iteration(mdp)
    assert policy_iteration(mdp).values[[2, 4, 6]] == pytest.approx([0.16, 0.4, 0.64])


def test_rewards_on_entry_give_the_closed_form():
    transitions, rewards = np.array([[0.2, 0.8], [0.6, 0.4]]), np.array([1.0, -3.0])
    expected = np.linalg.inv(np.eye(2) - 0.7 * transitions) @ transitions @ rewards
    assert RewardProcess.rewarded_on_entry(transitions, rewards, 0.7).values() == pytest.approx(
        expected
    )


def test_returns():
    assert discounted_return([1, 2, 4], 0.5) == 3
    assert discounted_return([2] * 500, 0.9) == pytest.approx(return_bound(2, 0.9))


def test_the_black_box_is_seeded_and_earns_the_starts_value():
    site, cells, mdp = reference()
    policy = value_iteration(mdp).policy
    environment = Environment(mdp, np.eye(76)[cells.state_at(site.start, 'start')])

    def play(seed):
        state, done, rewards = environment.reset(seed), False, []
        while not done:
            state, reward, done = environment.step(mdp.actions[policy[state]])
            rewards.append(reward)
        return discounted_return(rewards, mdp.discount)

    returns = [play(seed) for seed in range(400)]
    assert play(7) == returns[7]
    assert np.mean(returns) == pytest.approx(REFERENCE['start_value'], abs=4 * np.std(returns) / 20)


def test_spaces_sample_their_members():
    space, rng = Space(['left', 'right']), np.random.default_rng(0)
    assert {space.sample(rng) for _ in range(30)} == {'left', 'right'}
    assert 'left' in space and 'up' not in space and [] not in space
