"""Discounted returns."""

import math
from collections.abc import Sequence

from rusty_nav.mdp.dynamics import check_discount


def discounted_return(rewards: Sequence[float], discount: float) -> float:
    """G = r₁ + γ r₂ + γ² r₃ + …"""
    check_discount(discount)
    return math.fsum(discount**step * reward for step, reward in enumerate(rewards))


def return_bound(largest_reward: float, discount: float) -> float:
    """R_max / (1 − γ): no return is larger in size, if no reward is larger in size than R_max."""
    check_discount(discount)
    if discount == 1:
        return math.inf if largest_reward else 0.0
    return abs(largest_reward) / (1 - discount)
