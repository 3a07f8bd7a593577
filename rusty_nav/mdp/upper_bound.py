"""Upper bounds on a POMDP's optimal value. Each is valid whenever its time runs out."""

import time

import numpy as np

from rusty_nav.arrays import Floats
from rusty_nav.mdp.iteration import policy_iteration
from rusty_nav.mdp.pomdp import FinitePOMDP, VectorPolicy

SETTLED = 1e-7
MAX_TREE_ENTRIES = 20_000_000
EXPANSIONS_AT_ONCE = 32
BELIEF_DIGITS = 12


def informed_bound(pomdp: FinitePOMDP, deadline: float) -> VectorPolicy:
    """Hauskrecht's fast informed bound: the agent learns each state one step late.

    It descends from the MDP's Q values, so every iterate is a bound.
    """
    mdp = pomdp.mdp
    q = np.where(mdp.offered, policy_iteration(mdp).q, 0)
    while time.monotonic() < deadline:
        lowered = mdp.rewards.copy()
        for action, transitions in enumerate(mdp.transitions_by_action):
            weighted = pomdp.likelihoods[action][:, :, None] * q[:, None, :]
            later = (transitions @ weighted.reshape(len(q), -1)).reshape(weighted.shape)
            lowered[:, action] += mdp.discount * later.max(axis=2).sum(axis=1)
        change, q = abs(lowered - q).max(), lowered
        if change < SETTLED:
            break
    return VectorPolicy(q.T, np.arange(len(mdp.actions)))


def search_upper_bound(pomdp: FinitePOMDP, optimistic: VectorPolicy, deadline: float) -> float:
    """Look ahead from the first belief, where an optimistic agent is likeliest to go.

    Beliefs not yet expanded keep their optimistic value. Equal beliefs share a node.
    """
    graph = _BeliefGraph(pomdp, optimistic)
    while time.monotonic() < deadline and graph.expand_likeliest():
        graph.back_up()
    while time.monotonic() < deadline and graph.back_up() > SETTLED:
        pass
    return float(graph.values[0])


class _BeliefGraph:
    def __init__(self, pomdp: FinitePOMDP, optimistic: VectorPolicy) -> None:
        self._pomdp, self._optimistic = pomdp, optimistic
        actions, _, observations = pomdp.likelihoods.shape
        self._beliefs, self._node_of = [pomdp.start], {self._key(pomdp.start): 0}
        self.values = optimistic.value(pomdp.start[None])
        self._expanded = np.zeros(0, int)
        self._rewards = np.zeros((0, actions))
        self._chances = np.zeros((0, actions, observations))
        self._children = np.zeros((0, actions, observations), int)

    @staticmethod
    def _key(belief: Floats) -> bytes:
        return belief.round(BELIEF_DIGITS).tobytes()

    def _q(self) -> Floats:
        later = (self._chances * self.values[self._children]).sum(axis=2)
        return np.asarray(self._rewards + self._pomdp.mdp.discount * later)

    def back_up(self, sweeps: int = 10) -> float:
        before = self.values.copy()
        for _ in range(sweeps):
            self.values[self._expanded] = np.minimum(
                self._q().max(axis=1), self.values[self._expanded]
            )
        return float((before - self.values).max())

    def _leaf_weights(self, depth: int = 40) -> Floats:
        """The discounted chance that the optimistic policy leaves the graph at each node."""
        best = np.arange(len(self._expanded)), self._q().argmax(axis=1)
        children = self._children[best].ravel()
        chances = self._pomdp.mdp.discount * self._chances[best]
        arriving = np.eye(1, len(self.values))[0]
        weights = np.zeros(len(self.values))
        for _ in range(depth):
            weights += arriving
            flow = arriving[self._expanded, None] * chances
            arriving = np.bincount(children, flow.ravel(), len(weights))
        weights[self._expanded] = 0
        return weights

    def expand_likeliest(self) -> bool:
        weights, mdp = self._leaf_weights(), self._pomdp.mdp
        nodes = np.argsort(-weights)[:EXPANSIONS_AT_ONCE]
        nodes = nodes[weights[nodes] > SETTLED]
        if not len(nodes) or len(self._beliefs) * len(mdp.states) > MAX_TREE_ENTRIES:
            return False
        beliefs = np.array([self._beliefs[node] for node in nodes])
        priors = np.stack(
            [beliefs @ transitions for transitions in mdp.transitions_by_action], axis=1
        )
        joint = priors[:, :, None, :] * self._pomdp.likelihoods.transpose(0, 2, 1)
        chances = joint.sum(axis=3)
        posteriors = (joint / np.maximum(chances, 1e-300)[..., None]).reshape(-1, len(mdp.states))
        known = len(self._beliefs)
        children = np.reshape([self._node(posterior) for posterior in posteriors], chances.shape)
        fresh = np.reshape(self._beliefs[known:], (-1, len(mdp.states)))
        self.values = np.concatenate([self.values, self._optimistic.value(fresh)])
        self._expanded = np.concatenate([self._expanded, nodes])
        self._rewards = np.concatenate([self._rewards, beliefs @ mdp.rewards])
        self._chances = np.concatenate([self._chances, chances])
        self._children = np.concatenate([self._children, children])
        return True

    def _node(self, belief: Floats) -> int:
        node = self._node_of.setdefault(self._key(belief), len(self._beliefs))
        if node == len(self._beliefs):
            self._beliefs.append(belief)
        return node
