"""The controller node's logic at velocity level. It drives only while every input is fresh.

`now` is any steady clock. Stamps are only compared with each other, so their clock may be off.
"""

import math
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import astuple
from typing import Any, NamedTuple

from rusty_nav.background import Submit, run_now
from rusty_nav.control.cost_field import CostField
from rusty_nav.control.driver import Command, Driver
from rusty_nav.control.governor import Governor, braking_distance
from rusty_nav.control.look_round import LookRound
from rusty_nav.control.patience import Patience
from rusty_nav.control.status import Activity, Status
from rusty_nav.control.surroundings import Surroundings
from rusty_nav.errors import InputError
from rusty_nav.geometry.velocity import STILL, Velocity
from rusty_nav.parameters import Acting, Driving, Limits, Model, robot_size
from rusty_nav.planning.goals import Goal, GoalState, reconcile
from rusty_nav.planning.plan import Plan
from rusty_nav.sensing.cadence import Fault
from rusty_nav.sensing.clocks import is_late
from rusty_nav.sensing.lidar import Unused
from rusty_nav.sensing.readings import RawScan
from rusty_nav.sensing.sensors import Sensors
from rusty_nav.world.belief import Belief

WATCH_PERIOD = 0.1  # s between calls of `watch`; with the time to go stale, the reaction time
SHORTEST_PERIOD = 0.04  # s between answers to one lidar
PLANNER_STALE_AFTER = 1.5  # s
# Beliefs come with the scans, so these add to the lidars' time-out: for how long none may come, and
# for how far one may be stamped behind the newest scan.
BELIEF_SILENCE, BELIEF_DELAY = -0.06, 0.25
ZEROS_AFTER_GOAL = 1.0  # s; after that `cmd_vel` is left to others, such as a joystick
EXPLORING_PATIENCE = 5  # times the usual; telling aisles apart can take a long drive
SWAY = 0.6  # m beyond the lookahead in which obstacles still sway the choice


class ControllerOutput(NamedTuple):
    """A velocity of None is not sent. `silent` is the topic that the robot waits for, if any."""

    velocity: Velocity | None
    status: Status
    silent: str | None = None


class Controller:
    """Each scan is answered with a command at once. Between scans, `watch` can only stop."""

    def __init__(
        self, values: Mapping[str, Any], submit: Submit = run_now, has_transforms: bool = True
    ) -> None:
        if Acting.pick(values).policy != 'qmdp':
            raise InputError('at velocity level the policy is qmdp; the others need the grid level')
        self._model = Model.pick(values)
        self._driving = Driving.pick(values)
        self._submit = submit
        self.sensors = Sensors(values, has_transforms)
        self.goal: Goal | None = None
        self._governor = Governor(Limits.pick(values))
        self._driver = Driver(self._model, self.limits, self._driving)
        self._changed_limits: Limits | None = None
        self._size = robot_size(values)
        self._disagreements: dict[str, str] = {}
        self._patience = Patience()
        self._answered: dict[tuple[str, str], float] = {}  # a stamp for each lidar
        self._look_round = LookRound()
        self._belief: Belief | None = None
        self._field: CostField | None = None
        self._planned_for: str | None = None
        self._coming: Future[tuple[CostField, str]] | None = None
        self._heard_planner = self._heard_belief = self._last_busy = -math.inf

    @property
    def limits(self) -> Limits:
        return self._governor.limits

    def set_limits(self, limits: Limits) -> None:
        self._governor.limits = self._changed_limits = limits
        self._driver = Driver(self._model, limits, self._driving)

    def hear_size(self, node: str, size: Mapping[str, float]) -> None:
        """The robot's size, as another node was told it."""
        self._disagreements.pop(node, None)
        for name, ours in self._size.items():
            if size[name] != ours:
                self._disagreements[node] = (
                    f'{name} is {size[name]:g} in {node}, but {ours:g} in the controller; '
                    'give all nodes the same parameters'
                )

    def hear_planner(self, goal: Goal | None, kept: Limits | None, now: float) -> None:
        """`kept` is what was set at run time. After a restart, each limit that is lower holds."""
        self._heard_planner = now
        if kept and self._changed_limits is None:
            self.set_limits(Limits(*map(min, astuple(kept), astuple(self.limits))))
        if goal is not None and (self.goal is None or goal.id != self.goal.id):
            self._patience = Patience()
            self._look_round = LookRound()
            self._driver = Driver(self._model, self.limits, self._driving)
        self.goal = reconcile(goal, self.goal)

    def set_plan(self, plan: Plan, goal_id: str) -> None:
        """On a large map the field takes a while, and scans must be answered meanwhile."""
        self._coming = self._submit(lambda: (CostField(plan, self._model), goal_id))

    def set_belief(self, belief: Belief, now: float) -> None:
        if not (self._belief and is_late(belief.stamp, self._belief.stamp)):
            self._belief = belief
            self._heard_belief = now

    def add_scan(self, raw: RawScan, now: float) -> ControllerOutput | None:
        """The answer to a scan, unless it is of no use or its lidar has just had one."""
        scan, lidar = self.sensors.add_scan(raw, now), (raw.topic, raw.frame)
        if isinstance(scan, Unused) or not len(scan.ranges):
            return None
        if 0 <= scan.stamp - self._answered.get(lidar, -math.inf) < SHORTEST_PERIOD:
            return None
        self._answered[lidar] = scan.stamp
        return self.watch(now) or self._output(self._drive(now), now)

    def cancel(self, now: float) -> ControllerOutput | None:
        self.goal = self.goal and self.goal.ended(GoalState.CANCELLED)
        return self.watch(now)

    def watch(self, now: float) -> ControllerOutput | None:
        """The command to stand, if there is no goal or an input is missing."""
        if self.goal is None or not self.goal.active:
            return self._output(self._idle(now), now)
        fault = (
            self.sensors.fault(now) or self._belief_fault(now) or self._plan_fault(self.goal, now)
        )
        if fault is None:
            return None
        waiting = Command(self._governor.stop(now), Activity.WAITING, fault.reason)
        return self._output(self._patiently(waiting, now), now)._replace(silent=fault.silent)

    def is_commanding(self, now: float) -> bool:
        """Whether `cmd_vel` is ours, so that a last zero is owed on shutting down."""
        return abs(now - self._last_busy) < ZEROS_AFTER_GOAL

    def _output(self, command: Command, now: float) -> ControllerOutput:
        if command.activity != Activity.IDLE:
            self._last_busy = now
        velocity = command.velocity if self.is_commanding(now) else None
        return ControllerOutput(
            velocity, Status(command.activity, command.reason, self.goal, self._changed_limits)
        )

    def _idle(self, now: float) -> Command:
        reason = self.goal.describe() if self.goal else 'no goal'
        return Command(self._governor.stop(now), Activity.IDLE, reason)

    def _belief_fault(self, now: float) -> Fault | None:
        belief, timeout = self._belief, self.sensors.timeout(now)
        newest = max(lidar.scan.stamp for lidar in self.sensors.working_lidars(now) if lidar.scan)
        if (
            belief is None
            or not 0 <= now - self._heard_belief <= timeout + BELIEF_SILENCE
            or abs(newest - belief.stamp) > timeout + BELIEF_DELAY
        ):
            return Fault('no fresh belief from localization', 'belief')
        return Fault(belief.describe()) if belief.lost else None

    def _plan_fault(self, goal: Goal, now: float) -> Fault | None:
        if self._coming and self._coming.done():
            self._field, self._planned_for = self._coming.result()
            self._coming = None
            self._patience.rebase()
        for disagreement in self._disagreements.values():
            return Fault(disagreement)
        if not 0 <= now - self._heard_planner <= PLANNER_STALE_AFTER:
            return Fault('the planner is silent')
        return None if self._planned_for == goal.id else Fault('the plan has not come yet')

    def _drive(self, now: float) -> Command:
        assert self.goal and self._belief and self._field
        sensors, governor = self.sensors, self._governor
        odometry = sensors.odometry.pose
        belief = self._belief.after(sensors.odometry.at(self._belief.stamp).motion_to(odometry))
        governor.reaction_time = sensors.timeout(now) + WATCH_PERIOD
        braking = braking_distance(governor.velocity.speed, self.limits, governor.reaction_time)
        around = Surroundings(
            sensors.observation(sensors.odometry.stamp, now),
            self._model.robot_radius,
            max(self._driver.lookahead, braking) + SWAY,
        )
        intent = self._driver.intent(self._field, belief, self.goal.pose, around, odometry, now)
        if intent.blind and any(lidar.blanks.untried for lidar in sensors.working_lidars(now)):
            intent = self._look_round.command(odometry, self.limits) or intent
        if intent.arrived and self._governor.at_rest(now):
            self.goal = self.goal.ended(GoalState.REACHED)
            return self._idle(now)
        if belief.certain and intent.activity != Activity.WAITING:
            self._patience.note_cost(float(self._field.at(belief.positions[:1])[0][0]))
        velocity = self._governor.towards(intent.velocity, around, now)
        if velocity == STILL and intent.velocity != STILL:
            return self._patiently(Command(STILL, Activity.WAITING, 'braking for an obstacle'), now)
        reasons = filter(
            None, [intent.reason, *(each.reason for each in sensors.lidar_faults(now))]
        )
        return self._patiently(Command(velocity, intent.activity, '; '.join(reasons)), now)

    def _patiently(self, command: Command, now: float) -> Command:
        exploring = command.activity == Activity.EXPLORING
        self._patience.spend(now, 1 / EXPLORING_PATIENCE if exploring else 1)
        if self.goal is None or self._patience.spent < self._driving.patience:
            return command
        gave_up = f'gave up after {self._driving.patience:g} s without progress'
        self.goal = self.goal.ended(
            GoalState.FAILED, ': '.join(filter(None, (gave_up, command.reason)))
        )
        return self._idle(now)
