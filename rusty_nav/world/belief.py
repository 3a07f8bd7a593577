"""The belief at velocity level, as localization hands it to the planner and the controller."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rusty_nav.arrays import Floats, Points
from rusty_nav.geometry.poses import Pose

CERTAIN_PROBABILITY = 0.99
CERTAIN_DEVIATION = 0.2  # m


@dataclass(frozen=True, eq=False)
class Belief:
    """Hypotheses in the map frame, likeliest first.

    What the probabilities lack of 1 is the chance that the robot is at none of them.
    """

    stamp: float
    positions: Points
    yaws: Floats
    probabilities: Floats
    deviations: Floats  # of each position, along its least certain axis

    @classmethod
    def exactly(cls, stamp: float, pose: Pose) -> Self:
        return cls(stamp, np.array([pose.position]), np.array([pose.yaw]), np.ones(1), np.zeros(1))

    @property
    def pose(self) -> Pose:
        return Pose.at(self.positions[0], self.yaws[0])

    @property
    def lost(self) -> bool:
        return bool(self.probabilities.sum() < 0.25)

    @property
    def certain(self) -> bool:
        if self.lost:
            return False
        return bool(
            self.probabilities[0] >= CERTAIN_PROBABILITY and self.deviations[0] <= CERTAIN_DEVIATION
        )

    def place(self, points: Points, hypotheses: int | None = None) -> Points:
        """Points in the base's frame, as each of the first hypotheses puts them on the map."""
        return (
            self.positions[:hypotheses, None] + np.exp(1j * self.yaws[:hypotheses, None]) * points
        )

    def after(self, motion: Pose) -> 'Belief':
        positions = self.place(np.array([motion.position]))[:, 0]
        return Belief(
            self.stamp, positions, self.yaws + motion.yaw, self.probabilities, self.deviations
        )

    def describe(self) -> str:
        if not len(self.positions):
            return 'searching the map'
        if self.lost:
            return 'lost: the scans do not fit the map'
        if self.certain:
            return 'certain'
        likely = np.count_nonzero(
            self.probabilities > (1 - CERTAIN_PROBABILITY) / len(self.probabilities)
        )
        return (
            f'unsure: {likely} poses fit the scans'
            if likely > 1
            else 'unsure: the scans do not pin the pose down yet'
        )
