"""How often a source speaks, and so how long its silence may last."""

import math
import statistics
from collections import deque
from typing import NamedTuple


class Fault(NamedTuple):
    """Why an input cannot be acted on. `silent` is the topic that is missed, if that is why."""

    reason: str
    silent: str | None = None


class Cadence:
    """One message may be lost. Times are in seconds, and `now` is any steady clock."""

    def __init__(self, least_timeout: float, longest_period: float) -> None:
        self._least = least_timeout
        self.longest_period = longest_period
        self._gaps = deque[float](maxlen=7)
        self._longest_silence = 0.0
        self._heard = self._stamp = -math.inf

    def hear(self, stamp: float, now: float) -> None:
        if 0 < stamp - self._stamp < math.inf:
            self._gaps.append(stamp - self._stamp)
        if self._heard > -math.inf:
            self._longest_silence = self.longest_silence(now)
        self._stamp, self._heard = stamp, now

    def longest_silence(self, now: float) -> float:
        return max(self._longest_silence, now - self._heard)

    @property
    def period(self) -> float:
        return statistics.median_low(self._gaps) if self._gaps else 0.0

    @property
    def timeout(self) -> float:
        """The least is for a source at 10 Hz or more."""
        return self._least + 2 * max(min(self.period, self.longest_period) - 0.1, 0)

    def is_fresh(self, now: float) -> bool:
        return 0 <= now - self._heard <= self.timeout
