"""The controller at velocity level. It drives only while every input is fresh, and says why not.

`now` is any steady clock. Stamps are only compared with each other, so their clock may be off.
"""

import math
from concurrent.futures import Future

import numpy as np

from rusty_nav.background import Submit, run_now
from rusty_nav.control.cost_field import CostField
from rusty_nav.control.driver import ALIGNING, ARRIVED, EXPLORING, WAITING, Command, Driver
from rusty_nav.control.governor import Governor, braking_distance
from rusty_nav.control.patience import Patience
from rusty_nav.control.surroundings import CloseReturns, Surroundings
from rusty_nav.geometry.velocity import STILL
from rusty_nav.parameters import Driving, Limits, Model
from rusty_nav.planning.goals import CANCELLED, FAILED, REACHED, Goal, reconcile
from rusty_nav.planning.plan import Plan
from rusty_nav.sensing.clocks import describe_skew, is_late
from rusty_nav.sensing.odometry import Odometry
from rusty_nav.sensing.scans import Scan
from rusty_nav.world.belief import Belief

IDLE = 'idle'
# In seconds. The node looks every 0.1 s, and hears of odometry and beliefs only when it looks.
STALE_AFTER = {'scans': 0.35, 'odometry': 0.29, 'belief': 0.29, 'planner': 1.5}
MAX_SCAN_DELAY, MAX_BELIEF_DELAY = 0.4, 0.6  # s, by their stamps
EXPLORING_PATIENCE = 5  # times the usual; telling aisles apart can take a long drive
SWAY = 0.6  # m beyond the lookahead in which obstacles still sway the choice


class Controller:
    def __init__(
        self, model: Model, limits: Limits, driving: Driving, submit: Submit = run_now
    ) -> None:
        self._model, self._driving, self._submit = model, driving, submit
        self.goal: Goal | None = None
        self.odometry = Odometry()
        self._governor, self._close_returns = Governor(limits), CloseReturns()
        self._driver = Driver(model, limits, driving)
        self._heard = dict.fromkeys(STALE_AFTER, -math.inf)
        self._scan: Scan | None = None
        self._too_close = np.zeros(0, bool)
        self._belief: Belief | None = None
        self._field: CostField | None = None
        self._planned_for = ''
        self._coming: Future[tuple[CostField, str]] | None = None
        self._patience = Patience()

    def set_limits(self, limits: Limits) -> None:
        self._governor.limits = limits
        self._driver = Driver(self._model, limits, self._driving)

    def hear_planner(self, goal: Goal | None, now: float) -> None:
        self._heard['planner'] = now
        if goal is not None and (self.goal is None or goal.id != self.goal.id):
            self._patience = Patience()
            self._driver = Driver(self._model, self._governor.limits, self._driving)
        self.goal = reconcile(goal, self.goal)

    def cancel(self) -> None:
        self.goal = self.goal and self.goal.ended(CANCELLED)

    def set_plan(self, plan: Plan, goal_id: str) -> None:
        """On a large map the field takes a while, and scans must be answered meanwhile."""
        self._coming = self._submit(lambda: (CostField(plan, self._model), goal_id))

    def hear_odometry(self, now: float) -> None:
        """Call this when `odometry` has taken a new reading."""
        self._heard['odometry'] = now

    def add_scan(self, scan: Scan, now: float) -> bool:
        """Return whether it is news: an empty, late or repeated scan is not."""
        if not len(scan.ranges) or (self._scan and is_late(scan.stamp, self._scan.stamp)):
            return False
        self._scan = scan
        self._too_close = self._close_returns.update(scan)
        self._heard['scans'] = now
        return True

    def set_belief(self, belief: Belief, now: float) -> None:
        if not (self._belief and is_late(belief.stamp, self._belief.stamp)):
            self._belief, self._heard['belief'] = belief, now

    def halt(self, now: float) -> Command | None:
        """The command to stand, if there is no goal or an input is missing."""
        if self.goal is None or not self.goal.active:
            return Command(
                self._governor.stop(now), IDLE, self.goal.describe() if self.goal else 'no goal'
            )
        reason = self.missing_input(now) or self._missing_plan(self.goal, now)
        return (
            self._patiently(Command(self._governor.stop(now), WAITING, reason), now)
            if reason
            else None
        )

    def missing_input(self, now: float) -> str | None:
        for name in ('scans', 'odometry'):
            if self._is_stale(name, now):
                return f'no fresh {name}'
        assert self._scan is not None
        skew = self._scan.stamp - self.odometry.stamp
        if abs(skew) > MAX_SCAN_DELAY:
            return describe_skew(skew) or f'scans and odometry arrive {abs(skew):.1f} s apart'
        if (
            self._belief is None
            or self._is_stale('belief', now)
            or abs(self._scan.stamp - self._belief.stamp) > MAX_BELIEF_DELAY
        ):
            return 'no fresh belief from localization'
        return self._belief.describe() if self._belief.lost else None

    def _missing_plan(self, goal: Goal, now: float) -> str | None:
        if self._coming and self._coming.done():
            (self._field, self._planned_for) = self._coming.result()
            self._coming = None
            self._patience.rebase()
        if self._is_stale('planner', now):
            return 'the planner is silent'
        return None if self._planned_for == goal.id else 'the plan has not come yet'

    def _is_stale(self, name: str, now: float) -> bool:
        return not 0 <= now - self._heard[name] <= STALE_AFTER[name]

    def command(self, now: float) -> Command:
        """What to do about the newest scan."""
        if halt := self.halt(now):
            return halt
        assert self.goal and self._scan and self._belief and self._field
        odometry = self.odometry.at(self._scan.stamp)
        belief = self._belief.after(self.odometry.at(self._belief.stamp).motion_to(odometry))
        reach = max(
            self._driver.lookahead,
            braking_distance(self._governor.velocity.speed, self._governor.limits),
        )
        around = Surroundings(self._scan, self._too_close, self._model.robot_radius, reach + SWAY)
        intent = self._driver.intent(self._field, belief, self.goal.pose, around, odometry, now)
        if intent.activity == ARRIVED and self._governor.at_rest(now):
            self.goal = self.goal.ended(REACHED)
            return Command(STILL, IDLE, self.goal.describe())
        if belief.certain and intent.activity != WAITING:
            self._patience.note_cost(float(self._field.at(belief.positions[:1])[0][0]))
        velocity = self._governor.towards(intent.velocity, around, now)
        if velocity == STILL and intent.velocity != STILL:
            return self._patiently(Command(STILL, WAITING, 'braking for an obstacle'), now)
        activity = ALIGNING if intent.activity == ARRIVED else intent.activity
        return self._patiently(Command(velocity, activity, intent.reason), now)

    def _patiently(self, command: Command, now: float) -> Command:
        self._patience.spend(now, 1 / EXPLORING_PATIENCE if command.activity == EXPLORING else 1)
        if self.goal is None or self._patience.spent < self._driving.patience:
            return command
        reason = f'gave up after {self._driving.patience:g} s without progress' + (
            f': {command.reason}' if command.reason else ''
        )
        self.goal = self.goal.ended(FAILED, reason)
        return Command(self._governor.stop(now), IDLE, self.goal.describe())
