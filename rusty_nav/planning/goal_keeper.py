"""The planner's copy of the goal, and the rules by which it begins and ends."""

import math
from dataclasses import replace

from rusty_nav.geometry.poses import Pose
from rusty_nav.planning.goals import Goal, GoalRequest, GoalState, reconcile

ABANDONED_AFTER = 60.0  # s without the controller; a rebooted robot must not set off by itself
REPEATS_PAUSE = 2.0  # s


class GoalKeeper:
    def __init__(self) -> None:
        self.goal: Goal | None = None
        self._asked = -math.inf
        self._heard_controller = math.inf

    def request(self, pose: Pose, stamp: float, wall_time: float) -> None:
        """A sender repeats itself by the wall clock, however fast simulated time runs."""
        present = self.goal
        if present and self._is_repeat(present, pose, stamp, wall_time):
            self.goal = replace(present, request=stamp)
        else:
            self.goal = Goal(pose, stamp)
        self._asked = wall_time

    def refuse(self, request: GoalRequest, reason: str) -> None:
        """Whoever asked for another goal no longer wants the present one, so that ends too."""
        refused = Goal(request.pose, request.stamp).ended(GoalState.REFUSED, reason)
        if self.goal is None or refused != replace(self.goal, id=refused.id):
            self.goal = refused

    def _is_repeat(self, present: Goal, pose: Pose, stamp: float, wall_time: float) -> bool:
        if pose != present.pose or present.active:
            return pose == present.pose
        if stamp:
            return stamp == present.request
        # `ros2 topic pub` repeats without a stamp, and must not undo a cancel.
        return present.state == GoalState.CANCELLED and wall_time - self._asked < REPEATS_PAUSE

    def end(self, state: GoalState, reason: str = '') -> None:
        self.goal = self.goal and self.goal.ended(state, reason)

    def hear_controller(self, its_goal: Goal | None, now: float) -> None:
        self.goal = reconcile(self.goal, its_goal)
        self._heard_controller = now

    def check_controller(self, now: float) -> None:
        """Fail the goal if the controller has been silent for too long."""
        if self.goal and self.goal.active:
            self._heard_controller = min(self._heard_controller, now)
        if now - self._heard_controller > ABANDONED_AFTER:
            self._heard_controller = math.inf
            self.end(GoalState.FAILED, f'the controller was silent for {ABANDONED_AFTER:g} s')
