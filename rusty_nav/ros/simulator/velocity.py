"""The simulator node's topics at velocity level: in real time, or as fast as the nodes answer."""

import time
from typing import Any

from geometry_msgs.msg import Twist
from sensor_msgs.msg import PointCloud2
from std_srvs.srv import Empty

from rusty_nav.geometry.velocity import Velocity
from rusty_nav.parameters import Episodes
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.qos import NEWEST, RELIABLE
from rusty_nav.ros.simulator.robot_output import RobotOutput
from rusty_nav.sensing.clocks import same_stamp
from rusty_nav.sensing.messages import stamp_of
from rusty_nav.simulation.drive_base import TICK
from rusty_nav.simulation.outputs import SimulatorOutput
from rusty_nav.simulation.scores import Scoreboard
from rusty_nav.simulation.simulator import Simulator
from rusty_nav.world.occupancy import OccupancyMap

LONGEST_WAIT = 0.1  # s for the nodes to answer a scan


class VelocitySimulation:
    def __init__(
        self, node: RustyNode, site: OccupancyMap, output: RobotOutput, board: Scoreboard, run: str
    ) -> None:
        self._node = node
        self._output = output
        self._fast = Episodes.pick(node.values).fast
        self.simulator = Simulator(site, node.values, board, run)
        self._awaited: set[str] = set()
        self._stamp = self._ticked = 0.0
        self._forget = node.create_client(Empty, 'reinitialize_global_localization')
        node.listen(Twist, 'cmd_vel', self._on_command, RELIABLE)
        if self._fast:
            node.listen(PointCloud2, 'belief', self._on_belief, NEWEST)
        node.every(TICK, self._on_timer)

    def _on_command(self, message: Any) -> None:
        self.simulator.command(Velocity(message.linear.x, message.angular.z))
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
        if not self._fast:
            self._tick(self._node.ros_time())
        elif time.monotonic() - self._ticked >= LONGEST_WAIT:
            self._tick_to_scan()

    def _tick_to_scan(self) -> None:
        while not (scans := self._tick().scans):
            pass
        self._stamp = scans[-1].stamp
        self._awaited = {'belief', 'cmd_vel'} if self.simulator.under_way else {'belief'}
        self._ticked = time.monotonic()

    def _tick(self, stamp: float | None = None) -> SimulatorOutput:
        output = self.simulator.tick(stamp)
        if output.carried and self._forget.service_is_ready():
            self._forget.call_async(Empty.Request())
        self._output.publish(output)
        return output
