"""The belief at velocity level: every likely mode, each with its spread and weight.

A mode's state is x, y and heading, and two things that the filter learns as it goes: how much of
the distance that the wheels report is really covered, and how deep in a mapped wall returns lie.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rusty_nav.arrays import Floats, Ints, Mask, Points
from rusty_nav.parameters import Localizing, Model
from rusty_nav.world.poses import Pose, wrap
from rusty_nav.world.slip import slip_moments

X, Y, YAW, ADVANCE, DEPTH = range(5)
DEPTH_DEVIATION = 0.02
MIN_ADVANCE_DEVIATION = 0.02
RELEARNING_DISTANCE = 50.0  # m; floors and walls differ from place to place
JITTER = (0.005, 0.003)  # m and rad per scan, so that a still robot can be nudged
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


class MotionModel:
    """Odometry's own noise, plus the slip kernel, drawn once per `slip_length` driven."""

    def __init__(self, model: Model, localizing: Localizing) -> None:
        advance, sideways = slip_moments(model.slip)
        self._slip_variance_per_metre, self._noise = sideways * model.slip_length, localizing
        # The floor may slip as much as the model says, or not at all.
        self._first_state = np.array([0, 0, 0, (1 + advance) / 2, 0])
        advance_deviation = max((1 - advance) / 2, MIN_ADVANCE_DEVIATION)
        self._first_variances = np.array([0, 0, 0, advance_deviation, DEPTH_DEVIATION]) ** 2

    def modes_at(self, poses: Floats, covariance: Floats, log_weight: float = 0.0) -> Modes:
        """New modes at rows of x, y and heading, with this 3 × 3 covariance."""
        states = np.tile(self._first_state, (len(poses), 1))
        covariances = np.tile(np.diag(self._first_variances), (len(poses), 1, 1))
        states[:, :3], covariances[:, :3, :3] = poses, covariance
        return Modes(states, covariances, np.full(len(poses), log_weight))

    def predict(self, modes: Modes, motion: Pose) -> Modes:
        distance, turn = abs(motion.position), abs(motion.yaw)
        reported = np.exp(1j * modes.yaws) * motion.position
        covered = reported * modes.states[:, ADVANCE]
        states = modes.states.copy()
        states[:, X] += covered.real
        states[:, Y] += covered.imag
        states[:, YAW] = wrap(states[:, YAW] + motion.yaw)

        jacobians = np.eye(5)[None].repeat(len(modes), axis=0)
        jacobians[:, X, YAW], jacobians[:, Y, YAW] = -covered.imag, covered.real
        jacobians[:, X, ADVANCE], jacobians[:, Y, ADVANCE] = reported.real, reported.imag
        drive, turning = self._noise.drive_noise, self._noise.turn_noise
        variances = self._first_variances * distance / RELEARNING_DISTANCE
        variances[:2] = (
            self._slip_variance_per_metre * distance
            + (drive * (distance + turn / 2) + JITTER[0]) ** 2
        )
        variances[YAW] = (turning * (turn + distance) + JITTER[1]) ** 2
        covariances = jacobians @ modes.covariances @ jacobians.transpose(0, 2, 1) + np.diag(
            variances
        )
        return Modes(states, covariances, modes.log_weights)
