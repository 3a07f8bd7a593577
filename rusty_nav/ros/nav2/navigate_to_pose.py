"""Nav2's `navigate_to_pose` action, on top of our goal topics. Only this node needs nav2_msgs."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav2_msgs.action import NavigateToPose
from nav_msgs.msg import Path
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from std_msgs.msg import Empty, String

from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose
from rusty_nav.parameters import Limits
from rusty_nav.planning.goals import GoalState
from rusty_nav.ros.convert import messages, records
from rusty_nav.ros.convert.records import PlannerState
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.qos import LATCHED, NEWEST, RELIABLE
from rusty_nav.sensing.clocks import same_stamp
from rusty_nav.sensing.messages import pose_of

PERIOD = 0.2  # s between feedback, and between repeats of what is not yet acknowledged
PLANNER_TIMEOUT = 90.0  # s
FAILURE_CODE = 1


@dataclass
class Request:
    handle: Any
    pose: Pose
    stamp: float
    began: float
    goal_id: str | None = None
    outcome: Any = field(default_factory=Future)  # the reason that it failed, or ''


class NavigateToPoseNode(RustyNode):
    def __init__(self, **options: Any) -> None:
        super().__init__('navigate_to_pose', **options)
        self._request: Request | None = None
        self._feedback = NavigateToPose.Feedback()
        self._heard = self.now()
        self._stamp = 0.0
        self._goal_out = self.advertise(PoseStamped, 'goal_pose', RELIABLE)
        self._cancel_out = self.advertise(Empty, 'cancel_goal', RELIABLE)
        self.listen(String, 'goal', self._on_planner_state, NEWEST)
        self.listen(PoseWithCovarianceStamped, 'pose', self._on_pose, LATCHED)
        self.listen(Path, 'plan', self._on_route, NEWEST)
        self._server = ActionServer(
            self,
            NavigateToPose,
            'navigate_to_pose',
            self._execute,
            callback_group=ReentrantCallbackGroup(),
            goal_callback=self._check,
            cancel_callback=self._on_cancel,
        )
        self.every(PERIOD, self._tick)
        self.report('ready')

    def close(self) -> None:
        if self._request:  # nobody would be left to hear how it ends
            self._cancel_out.publish(Empty())
        self._server.destroy()
        super().close()

    def _check(self, goal: Any) -> Any:
        try:
            pose_of(goal.pose.pose)
        except InputError as error:
            self.complain('navigate_to_pose', f'rejected a goal: {error}')
            return GoalResponse.REJECT
        return GoalResponse.ACCEPT

    def _on_cancel(self, handle: Any) -> Any:
        if self._request and self._request.handle is handle:
            self._cancel_out.publish(Empty())
        return CancelResponse.ACCEPT

    async def _execute(self, handle: Any) -> Any:
        self._finish('pre-empted by a newer goal')
        self._stamp = max(self.ros_time(), self._stamp + 1e-3)
        self._heard = self.now()
        self._request = request = Request(
            handle, pose_of(handle.request.pose.pose), self._stamp, self.now()
        )
        self._tick()
        failure, result = await request.outcome, NavigateToPose.Result()
        if not failure:
            handle.succeed()
        elif handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
            result.error_code, result.error_msg = FAILURE_CODE, failure
        return result

    def _finish(self, failure: str) -> None:
        request, self._request = self._request, None
        if request:
            request.outcome.set_result(failure)
            self.executor.wake()

    def _on_planner_state(self, message: Any) -> None:
        goal, request = records.read(PlannerState, message).goal, self._request
        if goal is None or request is None:
            return
        self._heard = self.now()
        if same_stamp(goal.request, request.stamp):
            request.goal_id = goal.id
        if goal.id == request.goal_id and not goal.active:
            self._finish('' if goal.state == GoalState.REACHED else goal.describe())
        elif request.goal_id not in (None, goal.id):
            self._finish('pre-empted by a goal on goal_pose')

    def _on_pose(self, message: Any) -> None:
        self._feedback.current_pose = PoseStamped(header=message.header, pose=message.pose.pose)

    def _on_route(self, message: Any) -> None:
        if not message.poses:
            return
        corners = np.array([pose_of(each.pose).position for each in message.poses])
        # Every few poses, so that the grid's staircase is measured along its diagonal.
        remaining = float(abs(np.diff(np.r_[corners[::4], corners[-1:]])).sum())
        self._feedback.distance_remaining = remaining
        self._feedback.estimated_time_remaining.sec = min(
            round(remaining / Limits.pick(self.values).max_speed), 2**31 - 1
        )

    def _tick(self) -> None:
        request = self._request
        if request is None:
            return
        if self.now() - self._heard > PLANNER_TIMEOUT:
            self._cancel_out.publish(Empty())
            self._finish('the planner is silent, or has lost the goal')
        elif request.handle.is_cancel_requested:
            self._cancel_out.publish(Empty())
            if request.goal_id is None:
                self._finish('cancelled')
        elif request.goal_id is None:
            self._goal_out.publish(
                messages.stamped_pose(
                    messages.header(request.stamp, request.handle.request.pose.header.frame_id),
                    request.pose,
                )
            )
        else:
            elapsed = messages.header(max(self.now() - request.began, 0), '').stamp
            self._feedback.navigation_time.sec = elapsed.sec
            self._feedback.navigation_time.nanosec = elapsed.nanosec
            request.handle.publish_feedback(self._feedback)
