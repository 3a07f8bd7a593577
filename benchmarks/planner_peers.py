"""The same warehouse MDP, handed to Storm, QuantEcon and mdpsolver in their best settings.

Each function builds the peer's model, and yields its variants as calls that only solve.
"""

import mdpsolver
import numpy as np
import stormpy
from quantecon.markov import DiscreteDP
from scipy import sparse

NEARLY_ONE = 0.9999  # for the peers that refuse a discount of 1


def absorbing(mdp, order):
    """Transitions and rewards with the states in this order, and a dock that loops for free."""
    dock = int(np.flatnonzero(mdp.terminal)[0])
    loops = sparse.csr_matrix(
        (np.ones(4), (4 * dock + np.arange(4), [dock] * 4)), mdp.transitions.shape
    )
    pairs = (4 * order[:, None] + np.arange(4)).ravel()
    transitions = (mdp.transitions + loops)[pairs][:, order].tocsr()
    transitions.sort_indices()
    return transitions, mdp.rewards[order]


def storm(mdp, near_first, dock_reward, _start):
    """Gauss-Seidel value iteration, in both state orders, on costs made positive by a toll."""
    toll = dock_reward + 1
    ending = (mdp.transitions @ mdp.terminal.astype(float)).reshape(mdp.shape)
    formula = stormpy.parse_properties('Rmin=? [F "dock"]')[0]
    for label, order in (('far first', near_first[::-1]), ('near first', near_first)):
        transitions, rewards = absorbing(mdp, order)
        entries, count = transitions.tocoo(), len(order)
        builder = stormpy.datastructures.SparseMatrixBuilder(
            has_custom_row_grouping=True, force_dimensions=False
        )
        groups = list(range(0, 4 * count, 4))
        builder.add_next_values(
            entries.row.tolist(), entries.col.tolist(), entries.data.tolist(), groups
        )
        labels = stormpy.models.StateLabeling(count)
        for name in ('init', 'dock'):
            labels.add_label(name)
            labels.add_label_to_state(name, int(np.flatnonzero(mdp.terminal[order])[0]))
        costs = (toll * ending[order] - rewards).ravel().tolist()
        parts = stormpy.models.SparseModelComponents(
            builder.build(), labels, {'': stormpy.models.SparseRewardModel(None, costs)}
        )
        model = stormpy.models.SparseMdp(parts)
        for method in ('value_iteration', 'topological'):

            def solve(precision, model=model, order=order, method=method):
                environment = stormpy.Environment()
                solver = environment.solver().min_max()
                solver.method = getattr(stormpy.environments.MinMaxMethod, method.upper())
                solver.precision = stormpy.Rational(precision / 100)  # relative to values near 100
                result = stormpy.model_checking(model, formula, environment=environment)
                return lambda: (toll - np.array(result.get_value_vector()))[np.argsort(order)]

            yield f'{method}, {label}', solve


def quantecon(mdp, near_first, _dock_reward, start):
    """Modified policy iteration, from zero and from a guess by distance."""
    transitions, rewards = absorbing(mdp, np.arange(len(near_first)))
    problem = DiscreteDP(
        rewards.ravel(), transitions, NEARLY_ONE, *np.divmod(np.arange(rewards.size), 4)
    )
    for sweeps in (20, 80):

        def solve(precision, sweeps=sweeps):
            result = problem.modified_policy_iteration(start.copy(), precision, 10**6, k=sweeps)
            return lambda: result.v

        yield f'modified policy iteration, k = {sweeps}', solve


def mdp_solver(mdp, near_first, _dock_reward, start):
    """Its three algorithms' best updates, on one thread like everyone else."""
    transitions, rewards = absorbing(mdp, near_first)
    chances, columns = (
        [
            [
                flat[transitions.indptr[pair] : transitions.indptr[pair + 1]]
                for pair in range(first, first + 4)
            ]
            for first in range(0, rewards.size, 4)
        ]
        for flat in (transitions.data.tolist(), transitions.indices.tolist())
    )
    guess = start[near_first].tolist()
    for algorithm, update in (('vi', 'gs'), ('mpi', 'gs'), ('mpi', 'standard')):
        model = mdpsolver.model()
        model.mdp(NEARLY_ONE, rewards.tolist(), tranMatProbs=chances, tranMatColumns=columns)

        def solve(precision, model=model, algorithm=algorithm, update=update):
            model.solve(algorithm, precision, update, initValueVector=guess, parallel=False)
            return lambda: np.array(model.getValueVector())[np.argsort(near_first)]

        yield f'{algorithm}, {update}', solve


PEERS = {
    'Storm': (storm, 1.0),
    'QuantEcon': (quantecon, NEARLY_ONE),
    'mdpsolver': (mdp_solver, NEARLY_ONE),
}
