"""The paths that the robot chooses among: turn along an arc to some heading, then go straight."""

import math

import numpy as np

from rusty_nav.arrays import Floats, Points
from rusty_nav.parameters import Limits

LOOKAHEAD_TIME, MIN_LOOKAHEAD = 2.0, 0.8  # s and m
SHARES_OF_LOOKAHEAD = np.array([0.03, 0.07, 0.13, 0.2, 0.28, 0.38, 0.5, 0.65, 0.82, 1.0])
FIRST_DISTANCE = 0.024  # m; a first step that is short enough for the last few centimetres
STOPPING_TIME = 0.3  # s lost by coming to rest for a turn on the spot


def along_arcs(distances: Floats, curvatures: Floats) -> Points:
    """Where a robot gets to, in its own frame, after each distance at each curvature."""
    turns = distances * curvatures
    return distances * np.sinc(turns / math.tau) * np.exp(0.5j * turns)


class Arcs:
    """Arrays have a row per path. `places` has a column per entry of `distances`."""

    def __init__(self, limits: Limits) -> None:
        self.lookahead = max(MIN_LOOKAHEAD, LOOKAHEAD_TIME * limits.max_speed)
        self.distances = np.r_[FIRST_DISTANCE, SHARES_OF_LOOKAHEAD[1:] * self.lookahead]
        self.stretches = np.diff(self.distances, prepend=0)
        widest = limits.max_speed / limits.max_turn_rate  # the tightest turn at full speed
        degrees_by_radius = {
            widest: np.array([2, 5, 9, 14, 20, 28, 38, 50, 65, 85]),
            widest * 0.4: np.array([8, 16, 28, 42, 60, 80, 105]),
            0.0: np.arange(5, 181, 6),
        }
        paths = [(widest, 0.0)] + [
            (radius, side * math.radians(degrees))
            for radius, all_degrees in degrees_by_radius.items()
            for degrees in all_degrees
            for side in (1, -1)
        ]
        radii, self.turns = np.array(paths).T
        self.speeds = radii * limits.max_turn_rate
        self.on_the_spot = radii == 0
        turning_time = abs(self.turns) / limits.max_turn_rate
        self.time_lost = turning_time * (1 - radii / widest) + STOPPING_TIME * (1 - radii / widest)
        bend = np.minimum(self.distances, (radii * abs(self.turns))[:, None])
        curvatures = np.sign(self.turns) / np.where(self.on_the_spot, 1, radii)
        self.places = (
            along_arcs(bend, curvatures[:, None])
            + (self.distances - bend) * np.exp(1j * self.turns)[:, None]
        )
