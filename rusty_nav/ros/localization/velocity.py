"""The localization node's topics at velocity level."""

from rusty_nav.localization.localizer import Localizer
from rusty_nav.ros.localization.belief_output import BeliefOutput
from rusty_nav.ros.runtime import tf
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.polling import PolledGroup
from rusty_nav.ros.runtime.robot_size import announce_size
from rusty_nav.ros.runtime.sensor_input import SensorInput
from rusty_nav.sensing.readings import RawScan


class VelocityLocalization:
    def __init__(self, node: RustyNode, output: BeliefOutput) -> None:
        self._node = node
        self._output = output
        values = {**node.values, 'cloud_topics': ()}  # clouds show obstacles, not the map's walls
        self.localizer = localizer = Localizer(values, node.submit, tf.AVAILABLE)
        announce_size(node)
        self._polled = PolledGroup(node, lambda: bool(localizer.waiting))
        SensorInput(node, localizer.sensors, self._on_scan, self._polled, on_motion=self._update)

    def catch_up(self) -> None:
        self._polled.poll()

    def missing_input(self) -> str | None:
        if warning := self.localizer.warning():
            self._node.complain('joint_states', warning)
        fault = self.localizer.sensors.fault(self._node.now())
        if fault and fault.silent:
            return f'waiting for {self._node.resolve_topic_name(fault.silent)}'
        return fault.reason if fault else None

    def _on_scan(self, scan: RawScan) -> None:
        self.localizer.add_scan(scan, self._node.now())
        self._update()

    def _update(self) -> None:
        if (estimates := self.localizer.update()) and (pose_filter := self.localizer.filter):
            odom_frame, belief = self.localizer.sensors.motion.frame, estimates[-1].belief
            self._output.publish(estimates[-1], odom_frame, pose_filter.walls.coarse_grid)
            self._node.report(belief.describe(), belief.certain)
