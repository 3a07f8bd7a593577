"""How the modes move and spread between two scans."""

import numpy as np

from rusty_nav.arrays import Floats
from rusty_nav.geometry.poses import Pose, wrap
from rusty_nav.localization.modes import ADVANCE, YAW, Modes, X, Y
from rusty_nav.parameters import Localizing, Model
from rusty_nav.world.slip import slip_moments

DEPTH_DEVIATION = 0.02
MIN_ADVANCE_DEVIATION = 0.02
RELEARNING_DISTANCE = 50.0  # m; floors and walls differ from place to place
JITTER = (0.005, 0.003)  # m and rad per scan, so that a still robot can be nudged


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
