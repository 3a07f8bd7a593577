"""Whether our own nodes run, agree on the robot, and have nothing to complain of."""

import time
from collections.abc import Iterator, Mapping
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray

from rusty_nav.parameters import ROBOT_SIZE
from rusty_nav.ros.runtime.node import DIAGNOSTICS, RustyNode
from rusty_nav.ros.runtime.qos import SENSOR
from rusty_nav.ros.runtime.robot_size import listen_to_sizes
from rusty_nav.ros.tools.doctor.findings import Finding

OURS = ('planner', 'localization', 'controller')
SILENCE = 2.5  # s; each speaks every second


class NodeCheck:
    """A killed node stays in the graph for a while, so only its diagnostics show that it lives."""

    def __init__(self, node: RustyNode) -> None:
        self._node = node
        self._reports: dict[str, tuple[float, Any]] = {}
        self._sizes: dict[str, Mapping[str, float]] = {}
        node.listen(DiagnosticArray, DIAGNOSTICS, self._on_diagnostics, SENSOR)
        listen_to_sizes(node, self._sizes.__setitem__)

    def _on_diagnostics(self, message: Any) -> None:
        for status in message.status:
            namespace, _, name = status.name.rpartition('/')
            if name in OURS and namespace == self._node.get_namespace().rstrip('/'):
                self._reports[name] = time.monotonic(), status

    @property
    def _alive(self) -> dict[str, Any]:
        now = time.monotonic()
        return {name: said for name, (when, said) in self._reports.items() if now - when < SILENCE}

    @property
    def dead(self) -> list[str]:
        alive, here = self._alive, self._node.get_namespace()
        listed = {
            name for name, where in self._node.get_node_names_and_namespaces() if where == here
        }
        in_amcls_place = self._node.count_publishers(self._node.resolve_topic_name('amcl_pose'))
        if not (alive or listed & {*OURS}) or (in_amcls_place and [*alive] == ['localization']):
            return []
        return [name for name in OURS if name not in alive]

    def findings(self) -> Iterator[Finding]:
        alive = self._alive
        if dead := self.dead:
            remedy = 'start it, or see in its log why it ended'
            yield Finding('nodes', f'not running: {", ".join(dead)}', remedy)
        elif not alive:
            yield Finding('nodes', 'none of ours has been started')
        for name, status in alive.items():
            yield Finding(name, status.message, 'mend what it names' * bool(status.values))
        for parameter in ROBOT_SIZE:
            told = {name: size[parameter] for name, size in self._sizes.items() if name in alive}
            if len({*told.values()}) > 1:
                text = ', '.join(f'{value:g} in {name}' for name, value in told.items())
                yield Finding(
                    'nodes', f'{parameter} is {text}', 'give all nodes one parameter file'
                )
