"""The Bayes filter over (x, y, heading). It keeps every likely mode, and needs no first pose."""

from concurrent.futures import Future
from dataclasses import replace

import numpy as np

from rusty_nav.arrays import Floats
from rusty_nav.background import Submit, run_now
from rusty_nav.geometry.poses import Pose, wrap
from rusty_nav.localization.fit import Fit, measure_fit, misses_the_walls
from rusty_nav.localization.matching import match
from rusty_nav.localization.modes import Modes
from rusty_nav.localization.motion_model import MotionModel
from rusty_nav.localization.search import MAX_MODES, Found, find_modes
from rusty_nav.localization.wall_map import WallMap
from rusty_nav.localization.watchdog import Watchdog
from rusty_nav.parameters import Localizing, Model
from rusty_nav.sensing.observation import Observation
from rusty_nav.world.belief import Belief

MIN_RETURNS = 8
WIDEST_PATCH = np.array([0.75, 0.75, 0.45])  # deviations in m and rad that tracking can cover
MAP_ERROR = np.diag([0.025, 0.025, 0.008]) ** 2  # which no number of scans averages away

# Evidence, in natural logs. Errors of the map repeat in every scan, so small differences in fit
# count for nothing, and no one scan counts for much.
SAME_FIT, EVIDENCE_PER_FIT, MOST_EVIDENCE = 0.02, 40.0, 6.0
MOST_FROM_MISSES = 3.0  # a view full of unmapped things says little
# The log odds of a gross fault of odometry, of one right after another, and of being carried.
ODOMETRY_FAULT, FAULT_PERSISTS, CARRIED = -2.5, -0.5, -14.0
NEGLIGIBLE = -17.0
# The same view seen again is no new evidence. A new one takes this much motion, in m or rad.
NEW_VIEW, VIEWS_WHEN_STILL = 0.2, 3.0


class PoseFilter:
    def __init__(
        self, walls: WallMap, model: Model, localizing: Localizing, submit: Submit = run_now
    ) -> None:
        self.walls = walls
        self._motion = MotionModel(model, localizing)
        self._submit = submit
        self.searches, self._last_step, self._odometry_failed = 0, 0.0, False
        self.fit = 0.0  # the best share of the last scan that a mode explained
        self.forget()

    def forget(self) -> None:
        """Start again from a uniform belief."""
        self._modes = self._motion.modes_at(np.zeros((0, 3)), MAP_ERROR)
        self._watchdog = Watchdog()
        self._views = VIEWS_WHEN_STILL
        self._unconfirmed = 0.0
        self._search: Future[Found] | None = None
        self._vague_hint: Modes | None = None
        self._since_search, self._crowded_out = Pose(), False

    def start_at(self, pose: Pose, covariance: Floats) -> None:
        self.forget()
        covariance = _turned(covariance, -self.walls.frame.yaw) + MAP_ERROR
        hint = self._motion.modes_at(np.array([self.walls.frame.motion_to(pose)]), covariance)
        if (covariance.diagonal() <= WIDEST_PATCH**2).all():
            self._modes = hint
        else:  # several modes may lie within it, so it only weighs what a search finds
            self._vague_hint = hint

    def look_again(self) -> None:
        """Count the next scan as a new view, though the robot has not moved."""
        self._views = max(self._views, 1.0)

    def update(self, motion: Pose, observation: Observation) -> None:
        moved = abs(motion.position) + abs(motion.yaw)
        self._views = min(self._views + moved / NEW_VIEW, VIEWS_WHEN_STILL)
        self._since_search = self._since_search.then(motion)
        before, self._modes = self._modes, self._motion.predict(self._modes, motion)
        # Blank beams are as they should be in a wide hall. Among walls, the lidar is covered.
        blind = bool(len(before)) and any(
            misses_the_walls(self.walls, self._modes[:1], scan) for scan in observation.scans
        )
        if len(observation.points) < MIN_RETURNS:
            if blind:
                self._watchdog.observe(0.0, 0.0, unrivalled=False)
            return
        modes, fit = self._track(observation, abs(motion.position), blind)
        if moved < 1e-4 and self._views < 1 and len(modes) == len(before):
            modes = replace(modes, covariances=before.covariances)
        if self._search is None and self._needs_search():
            self.searches, self._since_search = self.searches + 1, Pose()
            self._search = self._submit(lambda: find_modes(self.walls, self._motion, observation))
        if self._search is not None and self._search.done():
            modes = self._with_found(modes, self._search.result(), observation)
            fit = measure_fit(self.walls, modes, observation) if len(modes) else None
        if fit is not None:
            self._weigh(modes, fit)

    def _track(
        self, observation: Observation, step: float, blind: bool
    ) -> tuple[Modes, Fit | None]:
        if not len(self._modes):
            return self._modes, None
        modes = match(self.walls, self._modes, observation)
        fit = measure_fit(self.walls, modes, observation)
        reach, self._last_step = 0.25 + max(step, self._last_step), step
        if self._odometry_failed or self._watchdog.is_odd(fit.hit[0], fit.through[0]):
            # Odometry has gross faults too: a wheel spins, a driver restarts, a sign is wrong.
            best = self._modes[:1]
            widening = np.diag([reach, reach, 0.3, 0, 0]) ** 2
            widened = Modes(
                best.states,
                best.covariances + widening,
                best.log_weights + (FAULT_PERSISTS if self._odometry_failed else ODOMETRY_FAULT),
            )
            modes += match(self.walls, widened, observation)
            fit = measure_fit(self.walls, modes, observation)
            self.look_again()
        best_fit = int(np.argmax(modes.log_weights + _evidence(fit)))
        self._odometry_failed = best_fit >= len(self._modes)  # and may well do so again
        unrivalled = fit.score[best_fit] > fit.score.max() - SAME_FIT
        hit = 0.0 if blind else fit.hit[best_fit]
        self._watchdog.observe(hit, fit.through[best_fit], unrivalled and not blind)
        return modes, fit

    def _needs_search(self) -> bool:
        new_view = abs(self._since_search.position) + abs(self._since_search.yaw) > 5 * NEW_VIEW
        return (
            not len(self._modes)
            or self._watchdog.wants_search()
            or (self._crowded_out and new_view)
        )

    def _with_found(self, modes: Modes, found: Found, observation: Observation) -> Modes:
        rivals = found.modes
        if len(rivals) and self._since_search != Pose():
            rivals = match(
                self.walls, self._motion.predict(rivals, self._since_search), observation
            )
        trusted = len(modes) and not self._crowded_out and self._unconfirmed <= 0
        priors = np.full(len(rivals), CARRIED if trusted else 0.0)
        if self._vague_hint is not None:
            priors = np.maximum(self._vague_hint.log_density(rivals), CARRIED)
        if not trusted:
            self._unconfirmed = VIEWS_WHEN_STILL
        self._search, self._vague_hint = None, None
        self._views, self._crowded_out = VIEWS_WHEN_STILL, found.crowded_out
        self._watchdog.searched()
        return modes[: MAX_MODES // 10] + replace(rivals, log_weights=priors)

    def _weigh(self, modes: Modes, fit: Fit) -> None:
        self.fit = float(fit.quality.max())
        novelty = min(self._views, 1.0)
        self._views, self._unconfirmed = self._views - novelty, self._unconfirmed - novelty
        if len(modes) == 1:
            self._modes = Modes(modes.states, modes.covariances, np.zeros(1))
            return
        log_weights = modes.log_weights + novelty * _evidence(fit)
        modes = replace(modes, log_weights=log_weights - log_weights.max())
        modes = modes[modes.log_weights > NEGLIGIBLE]
        self._modes = modes[modes.distinct()]

    def belief(self, stamp: float) -> Belief:
        modes, frame = self._modes, self.walls.frame
        weights = np.exp(modes.log_weights)
        doubtful = self._crowded_out or self._unconfirmed > 0 or self._watchdog.poor_scans
        covered = 0.1 if self._watchdog.lost else 0.9 if doubtful else 1.0
        (xx, xy), (_, yy) = modes.covariances[:, :2, :2].transpose(1, 2, 0)
        deviations = np.sqrt((xx + yy) / 2 + np.hypot((xx - yy) / 2, xy) + MAP_ERROR[0, 0])
        return Belief(
            stamp,
            frame.to_parent(modes.positions),
            wrap(modes.yaws + frame.yaw),
            covered * weights / (weights.sum() or 1),
            deviations,
        )

    def covariance(self) -> Floats:
        """Of x, y and heading about the best pose, over the whole belief."""
        modes = self._modes
        offsets = modes.offsets_from(modes.states[0])
        moments = modes.covariances[:, :3, :3] + offsets[:, :, None] * offsets[:, None, :]
        covariance = np.average(moments, axis=0, weights=np.exp(modes.log_weights)) + MAP_ERROR
        if self._watchdog.lost or self._crowded_out:
            covariance += self.walls.uniform_covariance
        return _turned(covariance, self.walls.frame.yaw)


def _evidence(fit: Fit) -> Floats:
    shortfall = np.maximum(fit.score.max() - fit.score - SAME_FIT, 0)
    most = np.minimum(MOST_FROM_MISSES + EVIDENCE_PER_FIT * fit.through, MOST_EVIDENCE)
    return -np.minimum(EVIDENCE_PER_FIT * shortfall, most)


def _turned(covariance: Floats, yaw: float) -> Floats:
    cos, sin = np.cos(yaw), np.sin(yaw)
    rotation = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    return np.asarray(rotation @ covariance @ rotation.T)
