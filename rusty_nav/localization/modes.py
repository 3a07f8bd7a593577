"""The belief at velocity level: every likely mode, each with its spread and weight.

A mode's state is x, y and heading, and two things that the filter learns as it goes: how much of
the distance that the wheels report is really covered, and how deep in a mapped wall returns lie.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rusty_nav.arrays import Floats, Ints, Mask, Points
from rusty_nav.geometry.poses import wrap

X, Y, YAW, ADVANCE, DEPTH = range(5)
SAME_PLACE, SAME_HEADING = 0.2, 0.15


@dataclass(frozen=True, eq=False)
class Modes:
    states: Floats
    covariances: Floats
    log_weights: Floats

    def __len__(self) -> int:
        return len(self.states)

    def __getitem__(self, rows: Ints | Mask | slice) -> Modes:
        return Modes(self.states[rows], self.covariances[rows], self.log_weights[rows])

    def __add__(self, other: Modes) -> Modes:
        return Modes(
            np.concatenate([self.states, other.states]),
            np.concatenate([self.covariances, other.covariances]),
            np.concatenate([self.log_weights, other.log_weights]),
        )

    @property
    def positions(self) -> Points:
        return self.states[:, X] + 1j * self.states[:, Y]

    @property
    def yaws(self) -> Floats:
        return self.states[:, YAW]

    def place(self, points: Points) -> Points:
        """Points in the base's frame, as each mode would put them on the map."""
        return self.positions[:, None] + np.exp(1j * self.yaws)[:, None] * points

    def offsets_from(self, state: Floats) -> Floats:
        """Each mode's x, y and heading, less those of a state."""
        offsets = self.states[:, :3] - state[:3]
        offsets[:, YAW] = wrap(offsets[:, YAW])
        return np.asarray(offsets)

    def log_density(self, others: Modes) -> Floats:
        """Of the first mode's Gaussian at the other modes, relative to its peak."""
        offsets = others.offsets_from(self.states[0])
        return np.asarray(
            -0.5 * (offsets @ np.linalg.inv(self.covariances[0, :3, :3]) * offsets).sum(axis=1)
        )

    def distinct(self) -> Ints:
        """The rows, heaviest first, without those that have run into a heavier one."""
        order = np.argsort(-self.log_weights, kind='stable')
        positions = self.positions[order].astype(np.complex64)
        yaws = self.yaws[order]
        heavier, lighter = np.nonzero(np.triu(abs(positions[:, None] - positions) < SAME_PLACE, 1))
        alike = abs(wrap(yaws[heavier] - yaws[lighter])) < SAME_HEADING
        keep = np.ones(len(order), bool)
        for heavy, light in zip(heavier[alike], lighter[alike], strict=True):
            keep[light] &= ~keep[heavy]
        return order[keep]
