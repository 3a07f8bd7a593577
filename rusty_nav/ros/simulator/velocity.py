"""The simulator node's velocity level: in real time, or on /clock as fast as the nodes answer."""

import math
import time
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Twist
from sensor_msgs.msg import PointCloud2
from std_srvs.srv import Empty

from rusty_nav.errors import InputError
from rusty_nav.geometry.velocity import Velocity
from rusty_nav.parameters import Driving, Episodes, GoalSource, Limits, Model, Scenery, Wheels
from rusty_nav.planning.goals import REACHED, REFUSED, Goal
from rusty_nav.ros.convert.records import Step
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.qos import NEWEST, RELIABLE
from rusty_nav.ros.simulator.robot_output import RobotOutput
from rusty_nav.sensing.clocks import same_stamp
from rusty_nav.sensing.messages import stamp_of
from rusty_nav.simulation.drive_base import TICK, TICKS_PER_SCAN
from rusty_nav.simulation.scores import Score
from rusty_nav.simulation.velocity_world import Episode, VelocityWorld
from rusty_nav.world.occupancy import OccupancyMap

SETTLING = 1.0  # s after the robot is carried to its start, before it gets its goal
ASKING_PERIOD = 0.5  # s
TOP_SPEED = 100.0  # a command beyond this is garbage


class VelocitySimulation:
    def __init__(
        self,
        node: RustyNode,
        site: OccupancyMap,
        output: RobotOutput,
        run: str,
        on_score: Callable[[Score], None],
    ) -> None:
        self._node = node
        self._output = output
        self._run = run
        self._on_score = on_score
        values = node.values
        self._fast = Episodes.pick(values).fast
        self._send_goals = GoalSource.pick(values).send_goals
        self._world = VelocityWorld(
            site,
            Model.pick(values),
            Limits.pick(values),
            Scenery.pick(values),
            Episodes.pick(values),
            Wheels.pick(values),
        )
        self._number, self._ticks, self._goal_id, self._refusal = 0, 0, '', ''
        self._awaited: set[str] = set()
        self._stamp = self._ticked = 0.0
        self._forget = node.create_client(Empty, 'reinitialize_global_localization')
        self._episode: Episode | None = None
        self._request: float | None = None
        self._begin()
        node.listen(Twist, 'cmd_vel', self._on_command, RELIABLE)
        if self._fast:
            node.listen(PointCloud2, 'belief', self._on_belief, NEWEST)
        node.every(TICK, self._on_timer)

    def hear_goal(self, goal: Goal) -> None:
        if goal.id != self._goal_id:
            if self._request is not None and same_stamp(goal.request, self._request):
                self._request, self._goal_id = None, goal.id
                self._refusal = goal.reason if goal.state == REFUSED else ''
            elif goal.active and self._request is None:  # someone else gives the goals from now on
                self._send_goals = False
                self._goal_id = goal.id
                self.goal = goal.pose.position
                self._episode = self._world.episode_to(goal.pose)
        if goal.id == self._goal_id and not goal.active and self._episode and self._request is None:
            self._end(self._episode, reported=goal.state == REACHED)

    def _begin(self) -> None:
        episode, self._number = self._world.begin(self._number), self._number + 1
        self._episode, self.goal = episode if self._send_goals else None, episode.goal.position
        self._ask_at = self._world.base.time + SETTLING
        self._request = self._stamp + self._number * 1e-3 if self._send_goals else None
        if self._forget.service_is_ready():
            self._forget.call_async(Empty.Request())

    def _end(self, episode: Episode, reported: bool) -> None:
        self._episode = None
        self._on_score(
            self._world.score(episode, reported, Driving.pick(self._node.values).goal_tolerance)
        )
        if self._send_goals and not self._node.finished:
            self._begin()

    def _on_command(self, message: Any) -> None:
        if not math.hypot(message.linear.x, message.angular.z) < TOP_SPEED:
            raise InputError('its velocity is not finite, or absurd')
        self._world.base.command(Velocity(message.linear.x, message.angular.z))
        self._answered('cmd_vel')

    def _on_belief(self, message: Any) -> None:
        if same_stamp(stamp_of(message), self._stamp):
            self._answered('belief')

    def _answered(self, topic: str) -> None:
        if self._fast and self._awaited == {topic}:
            self._tick_to_scan()
        else:
            self._awaited.discard(topic)

    def _on_timer(self) -> None:
        if self._refusal:
            raise InputError(f'the planner refused the goal: {self._refusal}')
        if not self._fast:
            self._tick()
        elif (
            time.monotonic() - self._ticked >= TICK * TICKS_PER_SCAN
        ):  # never slower than real time
            self._tick_to_scan()

    def _tick_to_scan(self) -> None:
        for _ in range(TICKS_PER_SCAN):
            self._tick()
        driving = self._episode is not None and self._request is None
        self._awaited = {'belief', 'cmd_vel'} if driving else {'belief'}
        self._ticked = time.monotonic()

    def _tick(self) -> None:
        base = self._world.base
        base.tick()
        self._ticks = self._ticks + 1
        self._stamp = base.time if self._fast else self._node.ros_time()
        self._output.motion(self._stamp, base.encoders, base.pose, base.velocity)
        if self._ticks % TICKS_PER_SCAN == 0:
            scan = base.scan(self._stamp)
            self._output.scan(self._stamp, -math.pi, scan.ranges, scan.range_min, scan.range_max)
            self._output.step(
                Step(
                    self._run,
                    self._number,
                    self._ticks // TICKS_PER_SCAN,
                    self._stamp,
                    -1,
                    False,
                    base.contacts,
                )
            )
        if self._episode is None:
            return
        if self._request is not None and base.time >= self._ask_at:
            self._ask_at = base.time + ASKING_PERIOD
            self._output.ask_for_goal(self._request, self._episode.goal)
            self._episode = self._world.episode_to(self._episode.goal, self._episode.shortest)
        elif self._request is None and self._send_goals and base.time > self._episode.deadline:
            self._end(self._episode, reported=False)
