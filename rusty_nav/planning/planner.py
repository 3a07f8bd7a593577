"""The planner node's logic: it keeps the goal, and a policy for it on the present maps."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from rusty_nav.background import Submit, run_now
from rusty_nav.errors import InputError
from rusty_nav.parameters import Acting, Limits, Model, Sensing, Stack
from rusty_nav.planning.goal_frames import GoalFrames
from rusty_nav.planning.goal_keeper import GoalKeeper
from rusty_nav.planning.goals import Goal, GoalRequest, GoalState
from rusty_nav.planning.policy import Policy, PolicySolver
from rusty_nav.planning.replanner import Replanner, Target
from rusty_nav.reports import Report
from rusty_nav.sensing.clocks import MAX_SKEW
from rusty_nav.sensing.sensors import Sensors
from rusty_nav.world.belief import Belief
from rusty_nav.world.cells import make_cells
from rusty_nav.world.occupancy import OccupancyMap

HEARTBEAT = 0.2  # s; the longest between two calls of `step`
MAP_DOCK = ''  # the id under which the map's own dock is solved for, while there is no goal
NO_WAY = 'no way that the robot fits through leads to the goal'


class PlannerOutput(NamedTuple):
    """What it keeps for the controller, which doubles as a heartbeat, and any new policy."""

    goal: Goal | None
    limits: Limits | None
    policy: Policy | None = None
    policy_for: str = MAP_DOCK


class Planner:
    """Inputs take effect at the next `step`, which is also due after a request or a solve."""

    def __init__(
        self,
        values: Mapping[str, Any],
        submit: Submit = run_now,
        has_transforms: bool = True,
        namespace: str = '',
    ) -> None:
        self._level = Stack.pick(values).level
        acting = Acting.pick(values) if self._level == 'grid' else Acting()
        self._solver = PolicySolver(Model.pick(values), Sensing.pick(values), acting)
        self._submit = submit
        self.sensors = Sensors(values, has_transforms)
        self.site: OccupancyMap | None = None
        self.position: complex | None = None  # the robot's likeliest, unless it is lost
        self._keepout: OccupancyMap | None = None
        self._keeper = GoalKeeper()
        self._limits: Limits | None = None  # as set at run time
        self._replanner: Replanner | None = None
        self._goal_frames = GoalFrames(Stack.pick(values).map_frame, namespace, self.sensors)
        self._dock_refusal = ''

    @property
    def goal(self) -> Goal | None:
        return self._keeper.goal

    def set_map(self, site: OccupancyMap) -> None:
        self._plan_on(site, self._keepout)
        if self.site is not None:
            self._keeper.end(GoalState.FAILED, 'the map changed')
        self.site = site

    def set_keepout(self, mask: OccupancyMap) -> None:
        if self._level == 'velocity':
            if self.site is not None:
                self._plan_on(self.site, mask)
            self._keepout = mask

    def request_goal(self, request: GoalRequest, now: float, wall_time: float) -> None:
        try:
            pose = self._goal_frames.on_map(request, now, wall_time)
        except InputError as error:
            self._keeper.refuse(request, str(error))
        else:
            self._keeper.request(pose, request.stamp, wall_time)

    def cancel(self) -> None:
        self._keeper.end(GoalState.CANCELLED)

    def hear_controller(self, its_goal: Goal | None, limits: Limits | None, now: float) -> None:
        self._limits = limits or self._limits
        self._keeper.hear_controller(its_goal, now)

    def wants_belief(self, now: float) -> bool:
        return self._replanner is not None and self._replanner.wants_to_look(now)

    def set_belief(self, belief: Belief, now: float) -> None:
        if self._replanner is None or not self.wants_belief(now):
            return
        self._aim(self._replanner)
        likeliest = None if belief.lost else belief.probabilities.argmax()
        self.position = None if likeliest is None else complex(belief.positions[likeliest])
        if self.goal and self._replanner.is_cut_off(belief.positions, belief.probabilities):
            self._refuse(NO_WAY)
        self._goal_frames.set_belief(belief, now)
        sensors = self.sensors
        if not sensors.fault(now) and abs(belief.stamp - sensors.odometry.stamp) < 2 * MAX_SKEW:
            self._replanner.observe(sensors.observation(belief.stamp, now), belief, now)

    def step(self, now: float) -> PlannerOutput:
        self._keeper.check_controller(now)
        replanner = self._replanner
        if replanner is None:
            return PlannerOutput(self.goal, self._limits)
        self._aim(replanner)
        try:
            if (policy := replanner.poll()) and replanner.target:
                return PlannerOutput(self.goal, self._limits, policy, replanner.target.goal_id)
        except InputError as error:
            self._refuse(str(error))
        if self._dock_refusal and self._level == 'grid':
            raise InputError(f"cannot plan for the map's dock: {self._dock_refusal}")
        return PlannerOutput(self.goal, self._limits)

    def report(self) -> Report | None:
        """What it is doing, or None while it solves."""
        if self.goal and not self.goal.active:
            return Report(self.goal.describe(), fine=not self.goal.reason)
        if self.goal is None and self._dock_refusal:
            return Report(f'goal refused: {self._dock_refusal}', fine=False)
        if self._replanner is None or self._replanner.target is None:
            return Report('waiting for a goal')
        if policy := self._replanner.policy:
            covers = f'the policy covers {len(policy.plan.indices):,} cells'
            return Report(policy.warning or covers, fine=not policy.warning)
        return None

    def close(self) -> None:
        """Abandon the solve that is under way."""
        if self._replanner:
            self._replanner.aim(None)

    def _plan_on(self, site: OccupancyMap, keepout: OccupancyMap | None) -> None:
        cells = make_cells(site, self._solver.model, self._level, keepout)
        self.close()
        self._replanner = Replanner(cells, self._solver, self._submit)
        self._dock_refusal = ''

    def _target(self) -> Target | None:
        if self.goal:
            return Target(self.goal.id, self.goal.pose.position) if self.goal.active else None
        if self.site is None or self.site.dock is None or self._dock_refusal:
            return None
        return Target(MAP_DOCK, self.site.dock)

    def _aim(self, replanner: Replanner) -> None:
        if (target := self._target()) == replanner.target:
            return
        try:
            replanner.aim(target)
        except InputError as error:
            self._refuse(str(error))
        # Until there is a belief, a layout's own start stands for the robot.
        start = self.site.start if self.site and self._level == 'grid' else None
        if (
            start is not None
            and self.position is None
            and replanner.is_cut_off(np.array([start]), np.ones(1))
        ):
            self._refuse(NO_WAY)

    def _refuse(self, reason: str) -> None:
        if self.goal:
            self._keeper.end(GoalState.REFUSED, reason)
        else:
            self._dock_refusal = reason
        self.close()
