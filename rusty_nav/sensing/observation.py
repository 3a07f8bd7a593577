"""All that the robot's sensors show, in the base's frame at one time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from rusty_nav.arrays import Points
from rusty_nav.sensing.scans import Scan, View

NO_POINTS = np.zeros(0, complex)


@dataclass(frozen=True, eq=False)
class Observation:
    """`cloud` is what the depth sensors show between the floor and the robot's height."""

    stamp: float
    scans: Sequence[Scan]
    views: Sequence[View] = ()
    cloud: Points = field(default_factory=NO_POINTS.copy)

    @cached_property
    def points(self) -> Points:
        """The lidars' returns."""
        return np.concatenate([NO_POINTS, *(scan.points for scan in self.scans)])

    @cached_property
    def origins(self) -> Points:
        """Where the beam of each return began."""
        return np.concatenate([NO_POINTS, *(scan.origins[scan.returned] for scan in self.scans)])

    def thinning(self, most: int) -> slice:
        return slice(None, None, max(1, -(-len(self.points) // most)))

    def thinned(self, most: int) -> Points:
        return self.points[self.thinning(most)]
