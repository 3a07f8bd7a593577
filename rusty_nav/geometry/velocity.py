"""The velocity of a differential drive, in m/s and rad/s."""

from typing import NamedTuple


class Velocity(NamedTuple):
    speed: float = 0.0
    turn_rate: float = 0.0


STILL = Velocity()
