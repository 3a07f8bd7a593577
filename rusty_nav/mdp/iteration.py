"""Dynamic programming for any finite MDP (Sutton and Barto, chapter 4).

Each iterative answer carries a proven bound on its error. A method that cannot reach the
tolerance raises NotConvergedError: it never hands back less than was asked for.
"""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csgraph

from rusty_nav.arrays import Floats, Ints
from rusty_nav.errors import InputError
from rusty_nav.mdp.bounds import contraction_bound, default_tolerance, residual_bound
from rusty_nav.mdp.dynamics import FiniteMDP
from rusty_nav.mdp.reward_process import EndlessPolicyError, can_reach
from rusty_nav.mdp.ties import first_best
from rusty_nav.mdp.values import (
    action_values,
    bellman_optimality,
    greedy_policy,
    induced_process,
    policy_values,
    uniform_policy,
)

MAX_SWEEPS = 100_000


class NotConvergedError(InputError):
    """The error could not be proven to be within the tolerance."""


@dataclass(frozen=True, eq=False)
class Sweep:
    number: int
    values: Floats
    error_bound: float


@dataclass(frozen=True, eq=False)
class Solution:
    values: Floats
    q: Floats
    policy: Ints
    error_bound: float
    iterations: int


def value_sweeps(mdp: FiniteMDP) -> Iterator[Sweep]:
    """v ← Tv from zero, without end, with the bound after each sweep."""
    return _sweeps(mdp, uniform_policy(mdp), lambda values: bellman_optimality(mdp, values))


def value_iteration(
    mdp: FiniteMDP, tolerance: float | None = None, max_sweeps: int = MAX_SWEEPS
) -> Solution:
    last = _first_within(value_sweeps(mdp), tolerance, max_sweeps)
    q = action_values(mdp, last.values)
    return Solution(last.values, q, first_best(q), last.error_bound, last.number)


def iterative_policy_evaluation(
    mdp: FiniteMDP,
    policy: Ints | Floats,
    tolerance: float | None = None,
    max_sweeps: int = MAX_SWEEPS,
) -> Sweep:
    """v ← T_π v until v is proven to be within the tolerance of v_π."""
    process = induced_process(mdp, policy)
    sweeps = _sweeps(
        mdp, policy, lambda v: process.rewards + mdp.discount * (process.transitions @ v)
    )
    return _first_within(sweeps, tolerance, max_sweeps)


def policy_iteration(mdp: FiniteMDP) -> Solution:
    """Evaluate exactly and improve, until no action is better. The bound shows rounding only."""
    policy = (
        _ending_policy(mdp) if mdp.discount == 1 else greedy_policy(mdp, np.zeros(mdp.shape[0]))
    )
    for iterations in itertools.count(1):  # noqa: B007
        values = policy_values(mdp, policy)
        q = action_values(mdp, values)
        # Switching between equals could cycle, or trade a policy that ends for one that does not.
        better = q.max(axis=1) > values + 1e-12 * (1 + abs(values).max())
        if not better.any():
            break
        policy = np.where(better, q.argmax(axis=1), policy)
    residual = abs(bellman_optimality(mdp, values) - values).max()
    return Solution(values, q, policy, _error_bound(mdp)(values, residual), iterations)


def _ending_policy(mdp: FiniteMDP) -> Ints:
    """In each state, the first action that may lead closer to a terminal state."""
    _require_ending(mdp, uniform_policy(mdp))
    links = induced_process(mdp, uniform_policy(mdp)).transitions
    hops = csgraph.dijkstra(links.T > 0, indices=np.flatnonzero(mdp.terminal), min_only=True)
    pairs, next_states = mdp.transitions.nonzero()
    closer = hops[next_states] < hops[pairs // len(mdp.actions)]
    weights = mdp.transitions.data * closer
    return first_best(np.bincount(pairs, weights, mdp.offered.size).reshape(mdp.shape), tie=0)


def _require_ending(mdp: FiniteMDP, policy: Ints | Floats) -> None:
    ends = can_reach(induced_process(mdp, policy).transitions, mdp.terminal)
    if not ends.all():
        raise EndlessPolicyError(np.flatnonzero(~ends))


def _sweeps(
    mdp: FiniteMDP, policy: Ints | Floats, update: Callable[[Floats], Floats]
) -> Iterator[Sweep]:
    bound, values = _error_bound(mdp), np.zeros(len(mdp.states))
    if mdp.discount == 1:
        _require_ending(mdp, policy)
        if bound(values, 0.0) > 0:
            raise NotConvergedError(
                'at discount 1, sweeps have an error bound only if each action that cannot end the '
                'episode has a negative reward; use policy_iteration or policy_values instead'
            )
    for number in itertools.count(1):
        updated = update(values)
        # A sweep shrinks the error by γ at least.
        yield Sweep(number, updated, mdp.discount * bound(values, abs(updated - values).max()))
        values = updated


def _first_within(sweeps: Iterator[Sweep], tolerance: float | None, max_sweeps: int) -> Sweep:
    while True:
        sweep = next(sweeps)
        wanted = default_tolerance(len(sweep.values)) if tolerance is None else tolerance
        if sweep.error_bound <= wanted:
            return sweep
        if sweep.number >= max_sweeps:
            raise NotConvergedError(
                f'after {sweep.number} sweeps the error bound is {sweep.error_bound:.3g}, '
                f'not {wanted:g}'
            )


def _error_bound(mdp: FiniteMDP) -> Callable[[Floats, float], float]:
    """The function from values and their residual to a bound on their error."""
    if mdp.discount < 1:
        return lambda _, residual: contraction_bound(residual, mdp.discount)
    ending = (mdp.transitions @ mdp.terminal.astype(float)).reshape(mdp.shape)[mdp.offered]
    rewards, may_end = mdp.rewards[mdp.offered], ending > 0
    least_cost = 1.0 if may_end.all() else -rewards[~may_end].max()
    # A toll on ending shifts all values alike, and makes moves that may end as dear as the rest.
    toll = np.max((least_cost + rewards[may_end]) / ending[may_end])
    return lambda values, residual: residual_bound(
        residual, least_cost, abs(toll - values[~mdp.terminal]).max()
    )
