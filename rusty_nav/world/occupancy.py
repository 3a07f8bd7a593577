"""A map, as nav_msgs/OccupancyGrid holds it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rusty_nav.arrays import Ints, Mask
from rusty_nav.world.grid import Grid

FREE, OCCUPIED, UNKNOWN = 0, 100, -1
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

    def same_as(self, other: OccupancyMap | None) -> bool:
        if other is None or other.grid != self.grid:
            return False
        return np.array_equal(other.pixels, self.pixels)
