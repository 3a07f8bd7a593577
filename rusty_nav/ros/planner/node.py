"""The planner node: it publishes the map, issues the goal, and publishes a policy for it."""

import math
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Empty, String

from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose
from rusty_nav.mdp.point_based import PointBasedSolution
from rusty_nav.parameters import Acting, MapFiles, Model, Sensing
from rusty_nav.planning.belief_space import plan_in_belief_space
from rusty_nav.planning.goals import CANCELLED, FAILED, Goal, reconcile
from rusty_nav.planning.plan import Plan
from rusty_nav.planning.replanner import Planner
from rusty_nav.ros.convert import clouds, messages, records
from rusty_nav.ros.convert.records import Status
from rusty_nav.ros.planner.policy_output import PolicyOutput
from rusty_nav.ros.runtime import tf
from rusty_nav.ros.runtime.map_input import MapInput
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.polling import PolledGroup
from rusty_nav.ros.runtime.qos import LATCHED, NEWEST, RELIABLE
from rusty_nav.ros.runtime.sensor_input import listen_to_scans
from rusty_nav.sensing.clocks import same_stamp
from rusty_nav.sensing.messages import pose_of, stamp_of
from rusty_nav.sensing.scans import Scan
from rusty_nav.world.cells import make_cells
from rusty_nav.world.map_files import load_map
from rusty_nav.world.occupancy import OccupancyMap

HEARTBEAT = 0.2  # s
ABANDONED_AFTER = 60.0  # s without the controller; a rebooted robot must not set off by itself
REPEATS_PAUSE = 2.0  # s
MAP_DOCK = ''  # the id under which the map's own dock is solved for, while there is no goal


class PlannerNode(RustyNode):
    def __init__(self, site: OccupancyMap | None = None, **options: Any) -> None:
        super().__init__('planner', **options)
        self._model, files = Model.pick(self.values), MapFiles.pick(self.values)
        self._planner: Planner | None = None
        self._site: OccupancyMap | None = None
        self._keepout = load_map(files.keepout) if files.keepout else None
        self._goal: Goal | None = None
        self._position: complex | None = None
        self._scans: deque[Scan] = deque(maxlen=4)
        self._heard_controller, self._asked = math.inf, -math.inf

        self._polled = PolledGroup(
            self, lambda: self.on_simulated_time
        )  # which may outrun the timer
        self._solved_signal = self.create_guard_condition(self._advance)
        self._output = PolicyOutput(self)
        if files.map:
            self._serve_map(site or load_map(files.map))
        else:
            self._map_input = MapInput(self, 'map', lambda new: self._set_maps(new, self._keepout))
        if self.stack.level == 'velocity':
            listen_to_scans(self, tf.StaticFrames(self), self._scans.append, self._polled)
            if not files.keepout:
                MapInput(self, 'keepout_filter_mask', lambda mask: self._set_maps(self._site, mask))
        # A cancel and a goal must be taken in the order sent, which only a polled keeps.
        # A polled does not wake the node, so a second subscription rings for it.
        self._orders = PolledGroup(self)
        for kind, topic, handler in (
            (PoseStamped, 'goal_pose', self._on_goal_pose),
            (Empty, 'cancel_goal', self._on_cancel),
        ):
            self.listen(kind, topic, handler, RELIABLE, self._orders)
            self.listen(kind, topic, lambda _: self._orders.poll(), RELIABLE)
        self.listen(String, 'status', self._on_status, NEWEST, self._polled)
        self.listen(PointCloud2, 'belief', self._on_belief, NEWEST, self._polled)
        self.every(HEARTBEAT, self._beat)
        self.every(1.0, self._draw)

    def close(self) -> None:
        if self._planner:
            self._planner.set_goal(None)  # abandons a solve
        super().close()

    def _serve_map(self, site: OccupancyMap) -> None:
        self._set_maps(site, self._keepout)
        message = messages.occupancy_grid(
            messages.header(self.ros_time(), self.stack.map_frame), site
        )
        self.advertise(OccupancyGrid, 'map', LATCHED).publish(message)

    def _set_maps(self, site: OccupancyMap | None, keepout: OccupancyMap | None) -> None:
        if site is not None:
            on_grid = self.stack.level == 'grid'
            cells = make_cells(site, self._model, self.stack.level, None if on_grid else keepout)
            point_based = on_grid and Acting.pick(self.values).policy == 'point-based'
            self._planner = Planner(
                cells, self._model, self._submit_solve, self._solve_beliefs if point_based else None
            )
        if self._goal and self._site and site is not self._site:
            self._goal = self._goal.ended(FAILED, 'the map changed')
        self._site, self._keepout = site, keepout
        self._set_goal(self._goal)

    def _submit_solve(self, work: Callable[[], Any]) -> Future[Any]:
        future = self.submit(work)
        future.add_done_callback(lambda _: self._solved_signal.trigger())
        return future

    def _solve_beliefs(self, plan: Plan, progress: Callable[[float], None]) -> PointBasedSolution:
        budget = Acting.pick(self.values).budget
        return plan_in_belief_space(plan, self._model, Sensing.pick(self.values), budget, progress)

    def _on_goal_pose(self, message: Any) -> None:
        self.check_map_frame(message.header.frame_id)
        self._polled.poll()  # the controller may have ended the present goal
        asked, present = Goal(pose_of(message.pose), stamp_of(message)), self._goal
        if present and self._is_repeat(asked, present):
            asked = replace(present, request=asked.request)
        self._asked = time.monotonic()
        self._heard_controller = min(self._heard_controller, self.now())
        self._set_goal(asked)

    def _is_repeat(self, asked: Goal, present: Goal) -> bool:
        if asked.pose != present.pose or present.active:
            return asked.pose == present.pose
        if asked.request:
            return asked.request == present.request
        # `ros2 topic pub` repeats without a stamp, and must not undo a cancel.
        return present.state == CANCELLED and time.monotonic() - self._asked < REPEATS_PAUSE

    def _on_cancel(self, _message: Any) -> None:
        self._end_goal(CANCELLED)

    def _on_status(self, message: Any) -> None:
        goal = reconcile(self._goal, records.read(Status, message).goal)
        self._heard_controller = self.now()
        if goal != self._goal:
            self._set_goal(goal)

    def _end_goal(self, state: str, reason: str = '') -> None:
        self._set_goal(self._goal and self._goal.ended(state, reason))

    def _set_goal(self, goal: Goal | None) -> None:
        self._goal = goal
        if self._planner and self._site:
            dock = self._site.dock
            self._planner.set_goal(
                goal or (None if dock is None else Goal(Pose.at(dock), id=MAP_DOCK))
            )
            if (
                self.stack.level == 'grid'
                and self._site.start is not None
                and self._position is None
            ):
                self._planner.check_connected(np.array([self._site.start]), np.ones(1))
        self._advance()

    def _on_belief(self, message: Any) -> None:
        now = self.now()
        if self._planner is None or not self._planner.wants_to_look(now):
            return
        self.check_map_frame(message.header.frame_id)
        belief = clouds.read_belief(message)
        self._position = (
            None if belief.lost else complex(belief.positions[belief.probabilities.argmax()])
        )
        if self.stack.level == 'grid':
            if self._goal:
                self._planner.check_connected(belief.positions, belief.probabilities)
            return
        for scan in self._scans:
            if same_stamp(scan.stamp, belief.stamp):
                self._planner.observe(scan, belief, now)
        if self.on_simulated_time:
            self._advance()

    def _beat(self) -> None:
        self._orders.poll()
        self._polled.poll()
        if self.now() - self._heard_controller > ABANDONED_AFTER:
            self._heard_controller = math.inf
            self._end_goal(FAILED, f'the controller was silent for {ABANDONED_AFTER:g} s')
        self._advance()

    def _advance(self) -> None:
        """Publish what has changed, and the heartbeat."""
        if self._planner is None:
            self.report(self._map_input.why_missing(), fine=False)
        else:
            if solved := self._planner.poll():
                self._output.policy(solved)
            self._report_goal(self._planner)
        self._output.state(self._goal)

    def _report_goal(self, planner: Planner) -> None:
        goal = planner.goal
        if goal and goal.id != MAP_DOCK:
            self._goal = goal
        elif goal and not goal.active and self.stack.level == 'grid':
            raise InputError(f"cannot plan for the map's dock: {goal.reason}")
        if goal is None:
            self.report('waiting for a goal')
        elif not goal.active:
            self.report(goal.describe(), fine=not goal.reason)
        elif (solved := self._output.latest) and solved.goal.id == goal.id:
            covers = f'the policy covers {len(solved.plan.indices):,} cells'
            self.report(solved.warning or covers, fine=not solved.warning)

    def _draw(self) -> None:
        self._output.draw(self._position if self._goal is None or self._goal.active else None)
