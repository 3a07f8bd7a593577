"""Choosing the feasible arc with the best expected value under the belief."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from rusty_nav.arrays import Floats, Mask
from rusty_nav.control.arcs import Arcs
from rusty_nav.control.cost_field import CostField
from rusty_nav.control.surroundings import Surroundings
from rusty_nav.geometry.poses import Pose, wrap
from rusty_nav.parameters import Limits, Model
from rusty_nav.world.belief import Belief
from rusty_nav.world.slip import slip_moments

STEERING_MARGIN = 0.025  # m; more than braking needs, so that a chosen arc is seldom cut short
MAX_HYPOTHESES = 24
TOLERATED_STRAYING = 0.6  # of a cell
TOLERATED_CHANCE = 0.04
LEAST_PROGRESS = 0.005  # m
# The rest are costs, in metres of driving.
COST_PER_METRE_LOST = 0.12
COST_OF_CHANGING_MIND = 0.02  # per radian
CLOSENESS_COST, CLOSENESS_SCALE = 0.3, 0.05
# Unlike the MDP's robot, this one needs several stretches to steer back, and may slip in each.
SLIP_CHAINS, RECOVERY_STRETCHES = 3.0, 1.5
TRAIL_COST, TRAIL_SCALE, TRAIL_PERIOD = 0.15, 1.0, 0.5


@dataclass(frozen=True)
class Choice:
    turn: float  # to the heading that the path ends on
    speed: float
    length: float  # as far as it is worth following


class Steering:
    def __init__(self, model: Model, limits: Limits) -> None:
        self._model, self.arcs, self._speed = model, Arcs(limits), limits.max_speed
        self._heading: float | None = None
        self._trail: deque[complex] = deque(maxlen=300)
        self._trail_time = 0.0

    def on_the_plan(self, straying: Floats) -> Mask:
        """Whether a robot so far outside the plan's cells is merely close to a wall."""
        return straying <= 1.5 * self._model.robot_radius + self._model.cell_size / 2

    def choose(
        self,
        field: CostField,
        belief: Belief,
        goal: complex,
        around: Surroundings,
        odometry: Pose,
        now: float,
    ) -> Choice | None:
        """The best arc, or None if none that is feasible makes progress."""
        arcs = self.arcs
        progress, planned = self._expected_progress(field, belief, goal)
        progress += self._novelty(belief, odometry, now)
        gaps, clear = around.gaps(arcs.places, STEERING_MARGIN)
        seen = around.seen(arcs.places) | arcs.on_the_spot[:, None]  # it will look before it goes
        feasible = np.logical_and.accumulate(clear & seen & planned, axis=1)
        gain = progress - (self._risk_per_metre(gaps) * arcs.stretches).cumsum(axis=1)
        # The mean gain over the lookahead, for a robot that follows the path this far and stays.
        scores = (
            (gain * arcs.stretches).cumsum(axis=1) + gain * (arcs.lookahead - arcs.distances)
        ) / arcs.lookahead
        scores -= self._cost_of_turning(odometry.yaw)[:, None]
        worthwhile = feasible & (progress > LEAST_PROGRESS)
        if not worthwhile.any():
            return None
        path, stop = np.unravel_index(np.where(worthwhile, scores, -np.inf).argmax(), scores.shape)
        self._heading = odometry.yaw + arcs.turns[path]
        return Choice(
            float(arcs.turns[path]), float(arcs.speeds[path]), float(arcs.distances[stop])
        )

    def _expected_progress(
        self, field: CostField, belief: Belief, goal: complex
    ) -> tuple[Floats, Mask]:
        """The mean fall in cost to go at each place, and whether the plan allows being there."""
        shape, cell = self.arcs.places.shape, self._model.cell_size
        places = belief.place(np.append(self.arcs.places, 0), MAX_HYPOTHESES)
        costs, straying = field.at(places)
        # Cells are too coarse for the last stretch. No wall fits in so short a distance.
        near_goal = abs(places[:, -1:] - goal) < max(1.8 * self._model.robot_radius, cell)
        costs = np.where(near_goal, 2 * abs(places - goal), costs)
        weights = belief.probabilities[:MAX_HYPOTHESES] * self.on_the_plan(straying[:, -1])
        weights = weights / (weights.sum() or 1)
        strays = straying[:, :-1] > np.maximum(TOLERATED_STRAYING * cell, straying[:, -1:] + 1e-3)
        progress = np.maximum(costs[:, -1:] - costs[:, :-1], -10 * self.arcs.lookahead)
        return (weights @ progress).reshape(shape), (weights @ strays < TOLERATED_CHANCE).reshape(
            shape
        )

    def _novelty(self, belief: Belief, odometry: Pose, now: float) -> Floats | float:
        """In doubt, the robot is pushed away from where it has been: only new views decide."""
        if belief.certain:
            self._trail.clear()
            return 0.0
        if abs(now - self._trail_time) >= TRAIL_PERIOD:
            self._trail.append(odometry.position)
            self._trail_time = now
        trail = odometry.to_child(np.array(self._trail, complex))
        near = trail[abs(trail) < 4 * TRAIL_SCALE]
        familiarity = np.exp(-abs(self.arcs.places[..., None] - near) / TRAIL_SCALE).sum(axis=2)
        return np.asarray(TRAIL_COST * (np.exp(-abs(near) / TRAIL_SCALE).sum() - familiarity))

    def _risk_per_metre(self, gaps: Floats) -> Floats:
        """The expected cost of slipping into what the lidar sees."""
        model, gaps = self._model, np.maximum(gaps, 0)
        towards_it = slip_moments(model.slip)[1] / 2
        bump_in_steps = max(model.step_reward - model.bump_reward, 0) / (
            abs(model.step_reward) or 1
        )
        slipping = (
            towards_it * bump_in_steps * np.exp(-gaps / (RECOVERY_STRETCHES * model.slip_length))
        )
        return np.asarray(SLIP_CHAINS * slipping + CLOSENESS_COST * np.exp(-gaps / CLOSENESS_SCALE))

    def _cost_of_turning(self, yaw: float) -> Floats:
        cost = COST_PER_METRE_LOST * self._speed * self.arcs.time_lost
        if self._heading is not None:
            cost = cost + COST_OF_CHANGING_MIND * abs(wrap(yaw + self.arcs.turns - self._heading))
        return cost
