"""The planner node: it publishes the map, the goal, and a policy for it."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Empty, String

from rusty_nav.control.status import Status
from rusty_nav.parameters import MapFiles
from rusty_nav.planning.goals import GoalRequest
from rusty_nav.planning.planner import HEARTBEAT, Planner
from rusty_nav.ros.convert import clouds, messages, records
from rusty_nav.ros.planner.policy_output import PolicyOutput
from rusty_nav.ros.runtime import tf
from rusty_nav.ros.runtime.map_input import MapInput
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.polling import PolledGroup
from rusty_nav.ros.runtime.qos import LATCHED, NEWEST, RELIABLE
from rusty_nav.ros.runtime.robot_size import announce_size
from rusty_nav.ros.runtime.sensor_input import SensorInput
from rusty_nav.sensing.messages import pose_of, stamp_of
from rusty_nav.world.map_files import load_map
from rusty_nav.world.occupancy import OccupancyMap


class PlannerNode(RustyNode):
    def __init__(self, site: OccupancyMap | None = None, **options: Any) -> None:
        super().__init__('planner', **options)
        files = MapFiles.pick(self.values)
        self._planner = planner = Planner(
            self.values, self._submit_solve, tf.AVAILABLE, self.get_namespace()
        )
        self._polled = PolledGroup(self, lambda: self.on_simulated_time)  # it may outrun the timer
        self._solved_signal = self.create_guard_condition(self._step)
        self._output = PolicyOutput(self)
        if files.keepout:
            planner.set_keepout(load_map(files.keepout))
        if files.map:
            self._serve_map(site or load_map(files.map))
        else:
            self._map_input = MapInput(self, 'map', planner.set_map)
        if self.stack.level == 'velocity':
            announce_size(self)
            SensorInput(
                self,
                planner.sensors,
                lambda scan: planner.sensors.add_scan(scan, self.now()),
                self._polled,
                poll_all=True,
            )
            if not files.keepout:
                MapInput(self, 'keepout_filter_mask', planner.set_keepout)
        # Cancels and goals are polled, since only then are they taken in the order sent.
        # Each has a second, ordinary subscription, whose one job is to start the poll at once.
        self._requests = PolledGroup(self)
        for kind, topic, handler in (
            (PoseStamped, 'goal_pose', self._on_goal_pose),
            (Empty, 'cancel_goal', self._on_cancel),
        ):
            self.listen(kind, topic, handler, RELIABLE, self._requests)
            self.listen(kind, topic, lambda _: self._requests.poll(), RELIABLE)
        self.listen(String, 'status', self._on_status, NEWEST, self._polled)
        self.listen(PointCloud2, 'belief', self._on_belief, NEWEST, self._polled)
        self.every(HEARTBEAT, self._beat)
        self.every(1.0, self._draw)

    def close(self) -> None:
        self._planner.close()
        super().close()

    def _serve_map(self, site: OccupancyMap) -> None:
        self._planner.set_map(site)
        self._step()
        head = messages.header(self.ros_time(), self.stack.map_frame)
        self.advertise(OccupancyGrid, 'map', LATCHED).publish(
            messages.occupancy_grid(head, site.without_shades())
        )

    def _submit_solve(self, work: Callable[[], Any]) -> Future[Any]:
        future = self.submit(work)
        future.add_done_callback(lambda _: self._solved_signal.trigger())
        return future

    def _on_goal_pose(self, message: Any) -> None:
        self._polled.poll()  # the controller may have ended the present goal
        request = GoalRequest(pose_of(message.pose), stamp_of(message), message.header.frame_id)
        self._planner.request_goal(request, self.now(), time.monotonic())
        self._step()

    def _on_cancel(self, _message: Any) -> None:
        self._planner.cancel()
        self._step()

    def _on_status(self, message: Any) -> None:
        before = self._planner.goal
        status = records.read(Status, message)
        self._planner.hear_controller(status.goal, status.limits, self.now())
        if self._planner.goal != before:
            self._step()

    def _on_belief(self, message: Any) -> None:
        if self._planner.wants_belief(self.now()):
            self.check_map_frame(message.header.frame_id)
            self._planner.set_belief(clouds.read_belief(message), self.now())
            if self.on_simulated_time and self.stack.level == 'velocity':
                self._step()

    def _beat(self) -> None:
        self._requests.poll()
        self._polled.poll()
        self._step()

    def _step(self) -> None:
        output = self._planner.step(self.now())
        if output.policy:
            self._output.policy(output.policy, output.policy_for)
        self._output.state(output.goal, output.limits)
        if self._planner.site is None:
            self.report(self._map_input.why_missing(), fine=False)
        elif report := self._planner.report():
            self.report(*report)

    def _draw(self) -> None:
        goal = self._planner.goal
        self._output.draw(self._planner.position if goal is None or goal.active else None)
