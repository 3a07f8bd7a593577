"""Beams of −inf, which say that something is nearer than the lidar can measure."""

import numpy as np

from rusty_nav.arrays import Ints, Mask
from rusty_nav.sensing.scans import Scan

STAYS = 4  # beams side by side, or scans in a row, before "too close" is believed


class CloseReturns:
    """Tells a return that stays too close from a stray −inf."""

    def __init__(self) -> None:
        self._scans_in_a_row: Ints = np.zeros(0, int)

    def update(self, scan: Scan) -> Mask:
        close, before = scan.ranges == -np.inf, self._scans_in_a_row
        if not close.any():
            self._scans_in_a_row = before[:0]
            return close
        before = (
            before[np.arange(len(close)) * len(before) // len(close)] if len(before) else 0 * close
        )
        self._scans_in_a_row = (before + 1) * close
        side_by_side = np.convolve(close, np.ones(STAYS))[STAYS - 1 :] == STAYS
        return (np.convolve(side_by_side, np.ones(STAYS))[: len(close)] > 0) | (
            self._scans_in_a_row >= STAYS
        )
