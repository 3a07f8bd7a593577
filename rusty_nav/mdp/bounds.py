"""How far values can lie from the exact ones, given their Bellman residual."""

import math


def contraction_bound(residual: float, discount: float) -> float:
    """‖v − v*‖ ≤ ‖Tv − v‖ / (1 − γ), because T contracts by γ."""
    return residual / (1 - discount) if discount < 1 else math.inf


def residual_bound(residual: float, least_cost: float, largest_cost_to_go: float) -> float:
    """The bound that still holds at discount 1, where every move costs at least c > 0.

    In costs to go J, a residual ε < c means that J is exact for a problem whose costs lie within
    a factor 1 ± ε/c of the true ones. So J/(1 + ε/c) ≤ J* ≤ J/(1 − ε/c).
    """
    if residual >= least_cost:
        return math.inf
    return residual * largest_cost_to_go / (least_cost - residual)


def default_tolerance(states: int) -> float:
    return 1e-7 if states <= 1000 else 1e-3
