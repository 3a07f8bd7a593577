"""The controller node's grid level: it answers each step's belief with an action."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Empty, String

from rusty_nav.control.policies import FROM_PLAN, BeliefPolicy
from rusty_nav.errors import InputError
from rusty_nav.parameters import Acting
from rusty_nav.planning.goals import CANCELLED, Goal, reconcile
from rusty_nav.planning.plan import Plan
from rusty_nav.ros.controller.policy_input import PolicyInput
from rusty_nav.ros.convert import clouds, records
from rusty_nav.ros.convert.records import Action, PolicyLabel, Status, Step
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.qos import LATCHED, RELIABLE, SENSOR
from rusty_nav.sensing.clocks import same_stamp
from rusty_nav.sensing.messages import stamp_of
from rusty_nav.world.belief import Belief
from rusty_nav.world.slip import ACTIONS


class GridControl:
    def __init__(self, node: RustyNode, say: Callable[[Status], None]) -> None:
        self._node = node
        self._say = say
        self._name = Acting.pick(node.values).policy
        if self._name == 'oracle':
            raise InputError(
                'the oracle needs the true state, which no node has; use it with '
                '`rusty-nav evaluate`'
            )
        self._goal: Goal | None = None
        self._step: Step | None = None
        self._belief: Belief | None = None
        self._planned: tuple[Plan, PolicyLabel] | None = None
        self._policy: BeliefPolicy | None = None
        self._vectors: Any = None
        self._action_out = node.advertise(String, 'action', RELIABLE)
        PolicyInput(node, self._on_goal, self._on_plan)
        node.listen(PointCloud2, 'policy_vectors', self._on_vectors, LATCHED)
        node.listen(PointCloud2, 'belief', self._on_belief, LATCHED)
        node.listen(String, 'episode', self._on_step, SENSOR)
        node.listen(Empty, 'cancel_goal', self._on_cancel, RELIABLE)
        node.every(0.5, lambda: self._say(self._status()))

    def close(self) -> None:
        """The simulator moves only when it is told to, so there is nothing to stop."""

    def _on_goal(self, goal: Goal | None) -> None:
        self._goal = reconcile(goal, self._goal)

    def _on_cancel(self, _message: Any) -> None:
        self._goal = self._goal and self._goal.ended(CANCELLED)

    def _on_plan(self, plan: Plan, label: PolicyLabel) -> None:
        self._planned = plan, label
        self._choose_policy()

    def _on_vectors(self, message: Any) -> None:
        self._vectors = message
        self._choose_policy()

    def _choose_policy(self) -> None:
        self._policy = None
        if self._planned:
            plan, label = self._planned
            if self._name in FROM_PLAN:
                self._policy = FROM_PLAN[self._name](plan)
            elif self._vectors and same_stamp(stamp_of(self._vectors), label.stamp):
                self._policy = clouds.read_vectors(self._vectors, len(plan.indices))
        self._answer()

    def _on_step(self, message: Any) -> None:
        self._step = records.read(Step, message)
        self._answer()

    def _on_belief(self, message: Any) -> None:
        self._node.check_map_frame(message.header.frame_id)
        self._belief = clouds.read_belief(message)
        self._answer()

    def _status(self) -> Status:
        if self._goal and not self._goal.active:
            return Status('idle', self._goal.describe(), self._goal)
        if self._step is None or self._belief is None:
            return Status(
                'waiting', 'no belief yet' if self._step else 'no simulator yet', self._goal
            )
        if (
            self._policy is None
            or self._planned is None
            or self._planned[0].dock != self._step.dock
        ):
            return Status('waiting', 'the plan has not come yet', self._goal)
        return Status('driving', '', self._goal)

    def _answer(self) -> None:
        step, belief = self._step, self._belief
        if not (step and belief and same_stamp(step.stamp, belief.stamp)) or step.docked:
            return
        if self._status().activity == 'driving' and self._planned and self._policy:
            plan = self._planned[0]
            cells = plan.grid.index_at(belief.positions)
            mass = np.bincount(
                cells + 1, belief.probabilities, plan.grid.rows * plan.grid.columns + 1
            )[1:]
            action = self._policy(mass[plan.indices])
            self._action_out.publish(records.write(Action(step.stamp, ACTIONS[int(action)])))
