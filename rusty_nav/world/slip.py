"""The slip kernel, which the planner, both filters and both simulated robots share."""

import numpy as np

from rusty_nav.arrays import Floats, Ints

ACTIONS = 'NESW'
HEADINGS = np.array([1j, 1, -1j, -1])  # of each action, in the grid's own axes


def slip_kernel(slip: float) -> Floats:
    """Row a holds the chance of moving N, E, S and W when action a is intended."""
    by_quarter_turns = np.array([1 - slip, slip / 2, 0, slip / 2])
    return by_quarter_turns[np.arange(4) - np.arange(4)[:, None]]


def draw_directions(slip: float, actions: Ints, uniforms: Floats) -> Ints:
    """The directions really taken. A given draw slips to the same side for every action."""
    quarter_turns = np.searchsorted(slip_kernel(slip)[0].cumsum()[:-1], uniforms, side='right')
    return (actions + quarter_turns) % 4


def slip_moments(slip: float) -> tuple[float, float]:
    """For a unit move: the mean advance, and the variance across the move."""
    chances, outcomes = slip_kernel(slip)[0], HEADINGS / HEADINGS[0]
    return float(chances @ outcomes.real), float(chances @ outcomes.imag**2)


def nearest_action(yaw: float) -> int:
    """The action that points most nearly along a heading."""
    return int(np.argmax((HEADINGS * np.exp(-1j * yaw)).real))
