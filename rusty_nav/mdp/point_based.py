"""A point-based POMDP solver under a time budget, after Spaan and Vlassis's Perseus.

It samples the beliefs that its current policy meets, and backs up value vectors at them.

- Lower bound: each vector is at most the value of a plan that can really be followed.
- Upper bound: Hauskrecht's fast informed bound, tightened at a tree of beliefs (`upper_bound`).

"""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rusty_nav.arrays import Floats, Ints
from rusty_nav.errors import InputError
from rusty_nav.mdp.belief import correct, predict
from rusty_nav.mdp.pomdp import FinitePOMDP, VectorPolicy
from rusty_nav.mdp.upper_bound import informed_bound, search_upper_bound
from rusty_nav.mdp.values import policy_values, uniform_policy

MAX_ENTRIES = 2_000_000  # states × actions × observations
FIRST_BELIEFS, MOST_BELIEFS = 500, 10_000  # few at first, so that values spread quickly
STAGES_PER_SAMPLE = 20
BACKUPS_AT_ONCE = 32
EXPLORATION = 0.1
UPPER_BOUND_SHARE = 0.08


@dataclass(frozen=True, eq=False)
class PointBasedSolution:
    """The optimal value of the first belief lies from `lower` to `upper`."""

    policy: VectorPolicy
    lower: float
    upper: float


def solve_point_based(
    pomdp: FinitePOMDP,
    budget: float,
    *,
    gap: float = 1e-3,
    seed: int = 0,
    progress: Callable[[float], None] = lambda share: None,
) -> PointBasedSolution:
    """Improve the policy for `budget` seconds, or until the bounds are within `gap`."""
    if pomdp.likelihoods.size > MAX_ENTRIES:
        raise InputError(
            f'states × actions × observations is {pomdp.likelihoods.size:,}, '
            f"past the point-based solver's limit of {MAX_ENTRIES:,}"
        )
    began, rng = time.monotonic(), np.random.default_rng(seed)
    optimistic = informed_bound(pomdp, began + budget * UPPER_BOUND_SHARE)
    upper = search_upper_bound(pomdp, optimistic, began + budget * UPPER_BOUND_SHARE)
    policy, explorer, beliefs = _blind_policy(pomdp), optimistic, pomdp.start[None]
    deadline, count = began + budget * 0.98, FIRST_BELIEFS
    while time.monotonic() < deadline and upper - policy.value(pomdp.start) > gap:
        progress((time.monotonic() - began) / budget)
        kept = rng.permutation(beliefs)[: count // 2]
        beliefs = np.concatenate(
            [pomdp.start[None], kept, _sample_beliefs(pomdp, explorer, count, rng)]
        )
        for _ in range(STAGES_PER_SAMPLE):
            policy = _improve(pomdp, policy, beliefs, deadline, rng)
        explorer, count = policy, min(count + count // 2, MOST_BELIEFS)
    return PointBasedSolution(policy, float(policy.value(pomdp.start)), upper)


def _blind_policy(pomdp: FinitePOMDP) -> VectorPolicy:
    """Plans that ignore what they see: take one action, then act at random for ever."""
    mdp = pomdp.mdp
    q = mdp.rewards + mdp.discount * (
        mdp.transitions @ policy_values(mdp, uniform_policy(mdp))
    ).reshape(mdp.shape)
    return VectorPolicy(q.T, np.arange(len(mdp.actions)))


def _draw(weights: Floats, rng: np.random.Generator) -> Ints:
    totals = weights.cumsum(axis=1)
    return np.asarray((totals > rng.random((len(weights), 1)) * totals[:, -1:]).argmax(axis=1))


def _sample_beliefs(
    pomdp: FinitePOMDP, policy: VectorPolicy, count: int, rng: np.random.Generator
) -> Floats:
    """Beliefs that the policy meets, each about as often as it counts in the discounted return."""
    mdp, steps = pomdp.mdp, 50
    beliefs, met = np.tile(pomdp.start, (-(-count // steps), 1)), []
    for _ in range(steps):
        at_random = rng.integers(len(mdp.actions), size=len(beliefs))
        explores = rng.random(len(beliefs)) < EXPLORATION
        actions: Ints = np.where(explores, at_random, policy(beliefs))
        priors = predict(beliefs, mdp.transitions_by_action, actions)
        likelihoods = pomdp.likelihoods[actions]
        seen = _draw(np.einsum('bs,bso->bo', priors, likelihoods), rng)
        beliefs = correct(priors, likelihoods[np.arange(len(seen)), :, seen]).belief
        ended = rng.random(len(beliefs)) < beliefs @ mdp.terminal
        beliefs[ended] = pomdp.start
        met.append(beliefs.copy())
        beliefs[rng.random(len(beliefs)) > mdp.discount**0.5] = pomdp.start
    return np.unique(np.concatenate(met), axis=0)


def _improve(
    pomdp: FinitePOMDP,
    policy: VectorPolicy,
    beliefs: Floats,
    deadline: float,
    rng: np.random.Generator,
) -> VectorPolicy:
    """New vectors that are at least as good at each belief. One backup serves many beliefs."""
    if time.monotonic() >= deadline:
        return policy
    scores = beliefs @ policy.vectors.T
    best = scores.argmax(axis=1)
    old = scores[np.arange(len(beliefs)), best]
    waiting, vectors, actions = rng.permutation(len(beliefs)), [], []
    while len(waiting):
        if time.monotonic() >= deadline:
            vectors.append(policy.vectors)
            actions.append(policy.actions)
            break
        chosen, waiting = waiting[:BACKUPS_AT_ONCE], waiting[BACKUPS_AT_ONCE:]
        new = _backup(pomdp, policy, beliefs[chosen])
        worse = (new.vectors * beliefs[chosen]).sum(axis=1) < old[chosen]
        new.vectors[worse] = policy.vectors[best[chosen[worse]]]
        new.actions[worse] = policy.actions[best[chosen[worse]]]
        vectors.append(new.vectors)
        actions.append(new.actions)
        waiting = waiting[new.value(beliefs[waiting]) < old[waiting]]
    distinct, first = np.unique(np.concatenate(vectors), axis=0, return_index=True)
    return VectorPolicy(distinct, np.concatenate(actions)[first])


def _backup(pomdp: FinitePOMDP, policy: VectorPolicy, beliefs: Floats) -> VectorPolicy:
    """For each belief, the best plan that acts once and then follows one of the vectors."""
    mdp, rough = pomdp.mdp, policy.vectors.T.astype(np.float32)  # it only picks; values stay exact
    options = []
    for action, transitions in enumerate(mdp.transitions_by_action):
        likelihoods = pomdp.likelihoods[action].T
        joint = ((beliefs @ transitions)[:, None, :] * likelihoods).astype(np.float32)
        follow = (joint.reshape(-1, len(rough)) @ rough).argmax(axis=1).reshape(joint.shape[:2])
        later = np.einsum('bos,os->sb', policy.vectors[follow], likelihoods)
        options.append(mdp.rewards[:, action] + mdp.discount * (transitions @ later).T)
    actions = np.einsum('abs,bs->ba', options, beliefs).argmax(axis=1)
    return VectorPolicy(np.array(options)[actions, np.arange(len(beliefs))], actions)
