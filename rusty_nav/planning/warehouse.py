"""The warehouse as a general FiniteMDP, for study and as the fast solver's reference."""

import numpy as np

from rusty_nav.arrays import Floats, Ints
from rusty_nav.mdp.dynamics import FiniteMDP, Outcomes
from rusty_nav.mdp.spaces import Space
from rusty_nav.parameters import Model
from rusty_nav.world.cells import NO_STATE, Cells
from rusty_nav.world.slip import ACTIONS, slip_kernel


def move_rewards(model: Model, states: Ints, next_states: Ints, dock: int) -> Floats:
    """A move earns exactly one reward: for a bump, for docking, or for a step."""
    moved = np.where(next_states == dock, model.dock_reward, model.step_reward)
    return np.where(next_states == states, model.bump_reward, moved)


def warehouse_mdp(cells: Cells, model: Model, goal: complex | None) -> FiniteMDP:
    """One state per free cell. Without a goal, no state is terminal."""
    dock = NO_STATE if goal is None else cells.state_at(goal, 'goal')
    kernel, count = slip_kernel(model.slip), len(cells.indices)
    actions, directions = np.nonzero(kernel)
    movers = np.flatnonzero(np.arange(count) != dock)
    states = movers.repeat(len(actions))
    next_states = cells.successors[movers][:, directions].ravel()
    outcomes = Outcomes(
        state=states,
        action=np.tile(actions, len(movers)),
        next_state=next_states,
        reward=move_rewards(model, states, next_states, dock),
        probability=np.tile(kernel[actions, directions], len(movers)),
    )
    return FiniteMDP(Space(range(count)), Space(ACTIONS), outcomes, model.discount)
