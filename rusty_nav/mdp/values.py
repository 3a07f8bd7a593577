"""Values of policies, the Bellman operators and the greedy policy (Sutton and Barto, chapter 3).

A policy is an action index per state, or a row of probabilities per state. Terminal states'
entries are ignored.
"""

import numpy as np
from scipy import sparse

from rusty_nav.arrays import Floats, Ints
from rusty_nav.errors import InputError
from rusty_nav.mdp.dynamics import FiniteMDP, check_distributions
from rusty_nav.mdp.reward_process import RewardProcess
from rusty_nav.mdp.ties import first_best


def uniform_policy(mdp: FiniteMDP) -> Floats:
    return mdp.offered / np.maximum(mdp.offered.sum(axis=1, keepdims=True), 1)


def action_chances(mdp: FiniteMDP, policy: Ints | Floats) -> Floats:
    """π(a | s) for either form of policy, checked."""
    policy = np.asarray(policy)
    chances = policy[:, None] == np.arange(len(mdp.actions)) if policy.ndim == 1 else policy
    if chances.shape != mdp.shape:
        raise InputError(f'a policy has shape {mdp.shape[:1]} or {mdp.shape}, not {policy.shape}')
    chances = np.where(mdp.offered, chances, 0.0)
    check_distributions(chances[~mdp.terminal], "a policy's chances of the actions on offer")
    return chances


def induced_process(mdp: FiniteMDP, policy: Ints | Floats) -> RewardProcess:
    """The Markov reward process of an agent that follows the policy."""
    chances = action_chances(mdp, policy)
    pairs = np.flatnonzero(chances)
    entries = chances.flat[pairs], (pairs // len(mdp.actions), pairs)
    mix = sparse.csr_matrix(entries, shape=(len(mdp.states), chances.size))
    return RewardProcess(mix @ mdp.transitions, mix @ mdp.rewards.ravel(), mdp.discount)


def policy_values(mdp: FiniteMDP, policy: Ints | Floats) -> Floats:
    """v_π = (I − γP_π)⁻¹r_π. `action_values` of the result is q_π."""
    return induced_process(mdp, policy).values()


def action_values(mdp: FiniteMDP, values: Floats) -> Floats:
    """q(s, a) = r(s, a) + γ Σ p(s′ | s, a) v(s′); −inf where the action is not on offer."""
    q = mdp.rewards + mdp.discount * (mdp.transitions @ values).reshape(mdp.shape)
    return np.where(mdp.offered, q, -np.inf)


def bellman_expectation(mdp: FiniteMDP, policy: Ints | Floats, values: Floats) -> Floats:
    """(T_π v)(s) = Σ π(a | s) q(s, a)."""
    q = np.where(mdp.offered, action_values(mdp, values), 0)
    return np.asarray((action_chances(mdp, policy) * q).sum(axis=1))


def bellman_optimality(mdp: FiniteMDP, values: Floats) -> Floats:
    """(T v)(s) = max q(s, a)."""
    return np.where(mdp.terminal, 0, action_values(mdp, values).max(axis=1))


def greedy_policy(mdp: FiniteMDP, values: Floats) -> Ints:
    """The best action in each state; of equals, the first."""
    return first_best(action_values(mdp, values))
