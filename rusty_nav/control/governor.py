"""The last word on a command: within the limits, and able to brake before what the lidar sees."""

import math

import numpy as np

from rusty_nav.control.arcs import along_arcs
from rusty_nav.control.surroundings import Surroundings
from rusty_nav.geometry.velocity import STILL, Velocity
from rusty_nav.parameters import Limits

REACTION_TIME = 0.45  # s; the longest that a command stands after a 10 Hz lidar falls silent
BRAKING_MARGIN = 0.012  # m
LONGEST_STEP = 0.2  # s of acceleration in one command
SAMPLE_SPACING = 0.04  # m


def braking_distance(speed: float, limits: Limits, reaction_time: float) -> float:
    return speed * reaction_time + speed**2 / (2 * limits.max_acceleration)


def speed_to_stop_within(distance: float, limits: Limits) -> float:
    """The inverse of `braking_distance`, at the usual reaction time."""
    lag = limits.max_acceleration * REACTION_TIME
    return math.sqrt(lag**2 + 2 * limits.max_acceleration * max(distance, 0)) - lag


class Governor:
    def __init__(self, limits: Limits) -> None:
        self.limits, self.velocity = limits, STILL
        self.reaction_time = REACTION_TIME
        self._time = self._stopped_at = self._rolls_for = 0.0

    def at_rest(self, now: float) -> bool:
        return self.velocity == STILL and not self._rolling(now)

    def _rolling(self, now: float) -> bool:
        return 0 <= now - self._stopped_at < self._rolls_for

    def stop(self, now: float) -> Velocity:
        """Zero at once. The base takes a while to follow, and gets no new command until it has."""
        if self.velocity != STILL:
            self._stopped_at = now
            self._rolls_for = self.velocity.speed / self.limits.max_acceleration
        self.velocity, self._time = STILL, now
        return STILL

    def towards(self, wanted: Velocity, around: Surroundings, now: float) -> Velocity:
        """The safe command nearest to the wanted one that the acceleration limits allow."""
        if self._rolling(now):
            return self.stop(now)
        limits, (speed, turn_rate) = self.limits, self.velocity
        elapsed = min(max(now - self._time, 0), LONGEST_STEP)
        speed_step = limits.max_acceleration * elapsed
        turn_step = limits.max_turn_acceleration * elapsed
        slowest = max(speed - speed_step, 0)
        fastest = min(max(min(wanted.speed, limits.max_speed), slowest), speed + speed_step)
        wanted_rate = min(max(wanted.turn_rate, -limits.max_turn_rate), limits.max_turn_rate)
        new_rate = min(max(wanted_rate, turn_rate - turn_step), turn_rate + turn_step)
        for candidate in dict.fromkeys([fastest, (fastest + slowest) / 2, slowest]):
            if self._can_brake(Velocity(candidate, new_rate), around):
                self.velocity, self._time = Velocity(candidate, new_rate), now
                return self.velocity
        return self.stop(now)

    def _can_brake(self, command: Velocity, around: Surroundings) -> bool:
        if command.speed == 0:
            return True
        distance = braking_distance(command.speed, self.limits, self.reaction_time)
        distances = np.linspace(0, distance, 4 + int(distance / SAMPLE_SPACING))[1:]
        # A base lags its command, and may stop turning before it stops rolling.
        curvatures = np.array([[1.0], [0.5]]) * command.turn_rate / command.speed
        path = along_arcs(distances, curvatures)
        return bool(
            distance < around.sight
            and around.gaps(path, BRAKING_MARGIN)[1].all()
            and around.seen(path).all()
        )
