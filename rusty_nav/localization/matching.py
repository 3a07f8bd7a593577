"""Matching a scan to the map for each mode: its best lattice cell, refined to a continuous pose."""

import numpy as np

from rusty_nav.localization.lattice import best_in_patches
from rusty_nav.localization.modes import DEPTH, Modes
from rusty_nav.localization.wall_map import WallMap
from rusty_nav.sensing.observation import Observation

MANY_MODES = 30
BEAMS, BEAMS_FOR_MANY_MODES = 400, 90
OUTLIER_SCALES = (0.2, 0.12, 0.08)  # one robust Gauss-Newton step at each, m
RETURN_DEVIATION, BEARING_DEVIATION = 0.03, 0.005
ROUND_WEIGHT = 0.4  # a post or corner has no normal, so its offset says less
INDEPENDENT_RETURNS = 20


def match(walls: WallMap, prior: Modes, observation: Observation) -> Modes:
    """The peak of each mode's posterior, and the covariance about it."""
    states = prior.states.copy()
    states[:, :3] += best_in_patches(walls, prior, observation.points)
    points = observation.thinned(BEAMS if len(prior) < MANY_MODES else BEAMS_FOR_MANY_MODES)
    prior_information = np.linalg.inv(prior.covariances)
    variances = RETURN_DEVIATION**2 + (BEARING_DEVIATION * abs(points)) ** 2
    per_return = min(1, INDEPENDENT_RETURNS / len(points)) / variances
    # Columns are the residual's derivative by each part of the state, and then the residual.
    rows = np.zeros((len(prior), 6, len(points)))
    rows[:, DEPTH] = -1
    for scale in OUTLIER_SCALES:
        arms = np.exp(1j * states[:, 2:3]) * points
        offsets, normals = walls.nearest_wall(arms + (states[:, 0:1] + 1j * states[:, 1:2]))
        distances = abs(offsets)
        flat = normals != 0
        normals = np.where(flat, normals, offsets / (distances + 1e-9))
        levers = arms.conj() * normals
        into_wall = np.sign(levers.real)
        normals *= into_wall
        rows[:, 0] = normals.real
        rows[:, 1] = normals.imag
        rows[:, 2] = levers.imag * into_wall
        rows[:, 5] = (offsets * normals.conj()).real - states[:, DEPTH, None]
        weights = (
            np.where(flat, per_return, ROUND_WEIGHT * per_return)
            / (1 + (distances * (1 / scale)) ** 2) ** 2
        )
        moments = (rows * weights[:, None]) @ rows.transpose(0, 2, 1)
        covariances = np.linalg.inv(prior_information + moments[:, :5, :5])
        gradient = moments[:, :5, 5:] + prior_information @ (states - prior.states)[..., None]
        states -= (covariances @ gradient)[..., 0]
    return Modes(states, (covariances + covariances.transpose(0, 2, 1)) / 2, prior.log_weights)
