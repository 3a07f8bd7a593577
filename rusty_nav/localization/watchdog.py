"""Noticing that the scans no longer fit the best pose, and deciding when to search the map."""

from dataclasses import dataclass

ODD_HITS = 0.15  # a sudden fall in the share of hits that is worth a wider look nearby
POOR_HITS = 0.35  # more than a crowd hides
POOR_THROUGH = 0.05
LEAST_QUALITY = 0.3  # no pose is believed on less, however imperfect the map
POOR_SCANS_TO_LOST = 2
FIRST_WAIT, LONGEST_WAIT = 3, 40  # scans between searches


@dataclass
class Watchdog:
    """Compares each fit with what is usual here, so an imperfect map is no cause for alarm."""

    usual_hit: float = 0.85
    usual_through: float = 0.02
    poor_scans: int = 0
    _last_hit: float = 0.85
    _searched: bool = False
    _wait: int = 0
    _next_wait: int = FIRST_WAIT

    @property
    def lost(self) -> bool:
        return self.poor_scans >= POOR_SCANS_TO_LOST

    def is_odd(self, hit: float, through: float) -> bool:
        return hit < self._last_hit - ODD_HITS or self._is_poor(hit, through)

    def _is_poor(self, hit: float, through: float) -> bool:
        worse = hit < self.usual_hit - POOR_HITS or through > self.usual_through + POOR_THROUGH
        return worse or hit - through < LEAST_QUALITY

    def observe(self, hit: float, through: float, unrivalled: bool) -> None:
        """Take in the best mode's fit. `unrivalled` says that no other mode fits better."""
        poor = self._is_poor(hit, through)
        self.poor_scans = self.poor_scans + 1 if poor else 0
        self._wait, self._last_hit = self._wait - 1, hit
        # If the whole map offers nothing better, then it is the map that is wrong here.
        rate = 0.1 if not poor else 0.2 * (self._searched and unrivalled)
        self.usual_hit += rate * (hit - self.usual_hit)
        self.usual_through += rate * (through - self.usual_through)
        if not poor:
            self._searched, self._next_wait = False, FIRST_WAIT

    def wants_search(self) -> bool:
        return self.lost and self._wait <= 0

    def searched(self) -> None:
        self._searched, self._wait = True, self._next_wait
        self._next_wait = min(2 * self._next_wait, LONGEST_WAIT)
