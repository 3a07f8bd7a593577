"""The four nodes' own objects, joined without ROS and run on simulated time.

Timing is a robot's. The controller answers a scan before localization has, messages between nodes
take a tick, timers have their own periods, and solves and searches take time.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from rusty_nav.background import Submit
from rusty_nav.control.controller import WATCH_PERIOD, Controller, ControllerOutput
from rusty_nav.control.status import Activity, Status
from rusty_nav.geometry.poses import Pose
from rusty_nav.localization.localizer import Localizer
from rusty_nav.parameters import Acting, Episodes
from rusty_nav.planning.goals import GoalRequest
from rusty_nav.planning.planner import HEARTBEAT, Planner, PlannerOutput
from rusty_nav.simulation.drive_base import TICK
from rusty_nav.simulation.outputs import SimulatorOutput
from rusty_nav.simulation.scores import Score, Scoreboard
from rusty_nav.simulation.simulator import Simulator
from rusty_nav.simulation.worker import SimulatedWorker
from rusty_nav.world.belief import Belief
from rusty_nav.world.occupancy import OccupancyMap

type Link = Callable[[str, Any], Iterable[Any]]

TICKS_PER_WATCH = round(WATCH_PERIOD / TICK)
TICKS_PER_HEARTBEAT = round(HEARTBEAT / TICK)


class ClosedLoop:
    """`link` is given each topic and message, and returns what arrives. Tests spoil it."""

    def __init__(self, site: OccupancyMap, values: Mapping[str, Any]) -> None:
        self._site = site
        self._oracle = Acting.pick(values).policy == 'oracle'  # the true pose stands for the belief
        self._values = {
            **values,
            'level': 'velocity',
            **({'policy': 'qmdp'} if self._oracle else {}),
        }
        self.link: Link = lambda topic, message: [message]
        self.board = Scoreboard(Episodes.pick(values).episodes)
        self.simulator = Simulator(site, self._values, self.board)
        self.base = self.simulator.world.base
        self._workers: dict[str, SimulatedWorker] = {}
        self._in_transit: list[tuple[str, Any]] = []
        self._ticks = 0
        # The latest on each topic, for whoever watches. A restarted controller gets the policy too.
        self.belief: Belief | None = None
        self.policy: PlannerOutput | None = None
        self.status = Status(Activity.IDLE, 'starting', None)
        self.restart_planner()
        self.restart_localizer()
        self.restart_controller()

    def restart_planner(self) -> None:
        self.planner = Planner(self._values, self._new_worker('planner'))
        self.planner.sensors.add_transforms(self.simulator.static_transforms(), 0, static=True)
        if keepout := self.simulator.world.keepout:
            self.planner.set_keepout(keepout)
        self.planner.set_map(self._site)

    def restart_localizer(self) -> None:
        self.localizer = Localizer(self._values, self._new_worker('localizer'))
        self.localizer.sensors.add_transforms(self.simulator.static_transforms(), 0, static=True)
        self.localizer.set_map(self._site)

    def restart_controller(self) -> None:
        self.controller = Controller(self._values, self._new_worker('controller'))
        self.controller.sensors.add_transforms(self.simulator.static_transforms(), 0, static=True)
        if self.policy:
            self._send('policy', self.policy)

    def request_goal(self, pose: Pose, stamp: float = 0.0, frame: str | None = None) -> None:
        self._send('goal_pose', GoalRequest(pose, stamp, frame))

    def cancel(self) -> None:
        self._send('cancel_goal', None)

    def run(self) -> Iterator[Score]:
        """The score of each episode, as it ends."""
        while not self.board.finished:
            ended = self.board.count
            while self.board.count == ended:
                self.tick()
            yield self.board.scores[-1]

    def tick(self) -> None:
        robot = self.simulator.tick()
        self._ticks += 1
        if robot.carried and self._ticks > 1:
            self.localizer.forget()
            self.restart_planner()  # each episode has pallets of its own
        ended = {name for name, worker in self._workers.items() if worker.advance(TICK)}
        arriving, self._in_transit = self._in_transit, []
        for topic, message in arriving:
            self._deliver(topic, message)
        self._sense(robot)
        if robot.goal_request:
            self.request_goal(*robot.goal_request)
        if self._ticks % TICKS_PER_WATCH == 1:
            self._carry_out(self.controller.watch(self.base.time))
        if self._ticks % TICKS_PER_HEARTBEAT == 1 or 'planner' in ended:
            if self.belief:
                self.planner.set_belief(self.belief, self.base.time)
            self._step_planner()

    def _new_worker(self, name: str) -> Submit:
        self._workers[name] = SimulatedWorker(self.simulator.world.cells.grid)
        return self._workers[name].submit

    def _send(self, topic: str, message: Any) -> None:
        self._in_transit += [(topic, each) for each in self.link(topic, message)]

    def _deliver(self, topic: str, message: Any) -> None:
        now = self.base.time
        match topic:
            case 'goal_pose':
                self.planner.request_goal(message, now, now)
                self._step_planner()
            case 'cancel_goal':
                self._carry_out(self.controller.cancel(now))
                self.planner.cancel()
                self._step_planner()
            case 'goal':
                self.controller.hear_planner(message.goal, message.limits, now)
                if message.goal:
                    self.simulator.hear_goal(message.goal)
            case 'policy':
                self.controller.set_plan(message.policy.plan, message.policy_for)
            case 'belief':
                self.belief = message
                self.controller.set_belief(message, now)
            case 'status':
                self.planner.hear_controller(message.goal, message.limits, now)

    def _sense(self, robot: SimulatorOutput) -> None:
        now = self.base.time
        for odometry in self.link('odom', robot.odometry):
            for sensors in (self.controller.sensors, self.localizer.sensors, self.planner.sensors):
                sensors.motion.add_odometry(odometry, now)
        for scan in (each for sent in robot.scans for each in self.link('scan', sent)):
            self._carry_out(self.controller.add_scan(scan, now))
            self.planner.sensors.add_scan(scan, now)
            if self._oracle:
                self._send('belief', Belief.exactly(robot.odometry.stamp, robot.truth))
            else:
                self.localizer.add_scan(scan, now)
        for estimate in self.localizer.update()[-1:]:
            self._send('belief', estimate.belief)

    def _step_planner(self) -> None:
        output = self.planner.step(self.base.time)
        if output.policy:
            self.policy = output
            self._send('policy', output)
        self._send('goal', output)

    def _carry_out(self, output: ControllerOutput | None) -> None:
        if output is None:
            return
        self.status = output.status
        self._send('status', output.status)
        if output.velocity is not None:
            for velocity in self.link('cmd_vel', output.velocity):
                self.simulator.command(velocity)
