"""Driving to one goal, given fresh inputs: approach it, stop, and turn to its heading."""

import math
from typing import NamedTuple

from rusty_nav.control.cost_field import CostField
from rusty_nav.control.governor import speed_to_stop_within
from rusty_nav.control.status import Activity
from rusty_nav.control.steering import Choice, Steering
from rusty_nav.control.surroundings import Surroundings
from rusty_nav.geometry.poses import Pose, wrap
from rusty_nav.geometry.velocity import STILL, Velocity
from rusty_nav.parameters import Driving, Limits, Model
from rusty_nav.world.belief import Belief

CAUTIOUS_SHARE = 0.5  # of the top speed, while the pose is in doubt
TURN_TIME = 0.3  # s in which a small error of heading is made up
CREEP, SPEED_PER_GAP = 0.12, 1.2  # m/s and 1/s; slow near things, which may move
AIM = 0.25  # the share of the goal's tolerance that it tries to get within
SUPPORT = 2.0  # standard deviations of the pose that must lie within the tolerance


class Command(NamedTuple):
    velocity: Velocity
    activity: Activity
    reason: str = ''
    arrived: bool = False
    blind: bool = False


class Driver:
    def __init__(self, model: Model, limits: Limits, driving: Driving) -> None:
        self._limits = limits
        self._driving = driving
        self._steering = Steering(model, limits)
        self._aligning = False

    @property
    def lookahead(self) -> float:
        return self._steering.arcs.lookahead

    def intent(
        self,
        field: CostField,
        belief: Belief,
        goal: Pose,
        around: Surroundings,
        odometry: Pose,
        now: float,
    ) -> Command:
        distance = abs(belief.positions[0] - goal.position)
        tolerance = self._driving.goal_tolerance
        there = belief.certain and distance + SUPPORT * belief.deviations[0] <= tolerance
        self._aligning = there and (self._aligning or distance <= AIM * tolerance)
        if self._aligning:
            return self._align(wrap(goal.yaw - belief.yaws[0]))
        if not self._steering.on_the_plan(field.at(belief.positions)[1]).any():
            return Command(STILL, Activity.WAITING, 'there is no way through to the goal')
        if around.blind_ahead:
            return Command(STILL, Activity.WAITING, 'the lidar cannot see ahead', blind=True)
        choice = self._steering.choose(field, belief, goal.position, around, odometry, now)
        if choice is None:
            self._aligning = there
            return Command(STILL, Activity.WAITING, self._hindrance(belief, distance))
        if belief.certain:
            return Command(self._follow(choice, around, self._limits.max_speed), Activity.DRIVING)
        return Command(
            self._follow(choice, around, CAUTIOUS_SHARE * self._limits.max_speed),
            Activity.EXPLORING,
            belief.describe(),
        )

    def _hindrance(self, belief: Belief, distance: float) -> str:
        if not belief.certain:
            return belief.describe()
        if distance <= AIM * self._driving.goal_tolerance:
            return 'the pose is not precise enough for goal_tolerance'
        return 'an obstacle is in the way'

    def _follow(self, choice: Choice, around: Surroundings, top_speed: float) -> Velocity:
        near_things = CREEP + SPEED_PER_GAP * max(around.gap_ahead, 0)
        speed = min(
            choice.speed, top_speed, near_things, speed_to_stop_within(choice.length, self._limits)
        )
        return Velocity(speed, self._turn_rate(choice.turn))

    def _align(self, error: float) -> Command:
        if abs(error) <= self._driving.heading_tolerance / 2:
            return Command(STILL, Activity.ALIGNING, arrived=True)
        return Command(Velocity(0, self._turn_rate(error)), Activity.ALIGNING)

    def _turn_rate(self, turn: float) -> float:
        can_stop = math.sqrt(self._limits.max_turn_acceleration * abs(turn))
        return math.copysign(min(abs(turn) / TURN_TIME, can_stop), turn)
