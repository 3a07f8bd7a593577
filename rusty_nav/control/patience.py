"""How long the robot has gone without getting nearer to its goal."""

import math

PROGRESS = 0.3  # m of cost to go; more than shuffling on the spot can gain
JUMP = 2.0  # m of cost between two scans: a corrected pose, which says nothing of progress
LONGEST_TICK = 1.0  # s; a clock that jumps uses up no more than this


class Patience:
    def __init__(self) -> None:
        self.spent, self._gained = 0.0, 0.0
        self._time, self._cost = math.inf, math.inf

    def spend(self, now: float, rate: float) -> None:
        self.spent += rate * min(max(now - self._time, 0), LONGEST_TICK)
        self._time = now

    def note_cost(self, cost: float) -> None:
        if abs(self._cost - cost) < JUMP:
            self._gained += self._cost - cost
        self._cost = cost
        if self._gained > PROGRESS:
            self.spent, self._gained = 0.0, 0.0

    def rebase(self) -> None:
        """A new plan has costs of its own, and is no progress by itself."""
        self._cost = math.inf
