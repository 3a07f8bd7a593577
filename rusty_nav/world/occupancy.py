"""A map, as nav_msgs/OccupancyGrid holds it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from rusty_nav.arrays import Ints, Mask
from rusty_nav.world.grid import Grid

FREE, OCCUPIED, UNKNOWN = 0, 100, -1
FREE_UP_TO, OCCUPIED_FROM = 25, 65
LAYOUT_RESOLUTION = 1.0


@dataclass(frozen=True, eq=False)
class OccupancyMap:
    """Only FREE pixels are driven through, and only OCCUPIED ones stop a beam."""

    grid: Grid
    pixels: Ints
    start: complex | None = None
    dock: complex | None = None

    @property
    def free(self) -> Mask:
        return self.pixels == FREE

    @property
    def is_layout(self) -> bool:
        """Whether the pixels are as coarse as a text layout's, and so serve as cells."""
        return self.grid.resolution >= LAYOUT_RESOLUTION

    def walls(self) -> Mask:
        """What stops a beam, one pixel wider all round: floor that meets the edge is walled."""
        walls = np.pad(self.pixels, 1, mode='edge') == FREE
        walls[1:-1, 1:-1] = self.pixels == OCCUPIED
        return walls

    def thresholded(self) -> OccupancyMap:
        """Probabilities, as a mapper may publish them, read as a map file's usual thresholds do."""
        known = np.where(self.pixels >= OCCUPIED_FROM, np.int8(OCCUPIED), np.int8(UNKNOWN))
        return replace(
            self,
            pixels=np.where((self.pixels >= 0) & (self.pixels <= FREE_UP_TO), np.int8(FREE), known),
        )

    def without_shades(self) -> OccupancyMap:
        """What is neither free nor occupied becomes unknown, which no threshold can misread."""
        plain = (self.pixels == FREE) | (self.pixels == OCCUPIED)
        return replace(self, pixels=np.where(plain, self.pixels, np.int8(UNKNOWN)))

    def same_as(self, other: OccupancyMap | None) -> bool:
        if other is None or other.grid != self.grid:
            return False
        return np.array_equal(other.pixels, self.pixels)
