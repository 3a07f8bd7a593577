"""Listening to a live robot, and naming what would stop the stack. It commands nothing.

It runs the localization node's own logic, so what it accepts, the nodes accept.
"""

import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from rusty_nav.localization.localizer import Localizer
from rusty_nav.ros.runtime import tf
from rusty_nav.ros.runtime.isolation import GLOBAL_TOPICS, remap_arguments
from rusty_nav.ros.runtime.map_input import MapInput
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.process import QUIET, Runtime, overrides
from rusty_nav.ros.runtime.sensor_input import SensorInput
from rusty_nav.ros.tools.doctor.base import check_cmd_vel
from rusty_nav.ros.tools.doctor.findings import Finding
from rusty_nav.ros.tools.doctor.nodes import NodeCheck
from rusty_nav.ros.tools.doctor.sensors import SensorCheck
from rusty_nav.sensing.readings import RawScan
from rusty_nav.world.occupancy import OccupancyMap

GRACE, ENOUGH = 4.0, 5  # seconds more for slow discovery, until so many scans were matched


class DoctorNode(RustyNode):
    def __init__(self, site: OccupancyMap | None, **options: Any) -> None:
        super().__init__('doctor', **options)
        self._localizer = localizer = Localizer(self.values, self.submit, tf.AVAILABLE)
        self._lost: list[bool] = []  # for each scan since the map was searched
        self._nodes = NodeCheck(self)
        self._map = None if site else MapInput(self, 'map', localizer.set_map)
        if site:
            localizer.set_map(site)
        SensorInput(self, localizer.sensors, self._on_scan, on_motion=self._localize)

    def _on_scan(self, scan: RawScan) -> None:
        self._localizer.add_scan(scan, self.now())
        self._localize()

    def _localize(self) -> None:
        self._lost += [each.belief.lost for each in self._localizer.update() if each.pose]

    def has_heard_all(self) -> bool:
        sensors, now = self._localizer.sensors, self.now()
        missed = sensors.fault(now) or sensors.lidar_faults(now) or self._nodes.dead
        return len(self._lost) >= ENOUGH and not missed

    def findings(self) -> Iterator[Finding]:
        localizer = self._localizer
        yield from SensorCheck(self, localizer.sensors).findings()
        if warning := localizer.warning():
            yield Finding('odom', warning, 'measure the wheels, and set both')
        yield check_cmd_vel(self)
        if self._map and self._map.site is None:
            remedy = 'start the planner or a map server, or give the file with --map'
            yield Finding('map', self._map.why_missing(), remedy)
        elif self._map and self._map.had_probabilities:
            yield Finding('map', 'it holds probabilities, which are thresholded as in a map file')
        if localizer.filter and localizer.filter.searches:
            text = f'at best {localizer.filter.fit:.0%} of the scan fits the map'
            remedy = "check that this is the site's map, its resolution, and the lidar's transform"
            yield Finding('map', text, '' if self._lost and not any(self._lost) else remedy)
        yield from self._nodes.findings()


def examine(
    site: OccupancyMap | None,
    values: Mapping[str, Any],
    namespace: str,
    own_tf: bool,
    seconds: float,
    progress: Callable[[float], None],
) -> list[Finding]:
    rules = {'__ns': f'/{namespace.strip("/")}'}
    if own_tf:
        rules |= {topic: topic.lstrip('/') for topic in GLOBAL_TOPICS}
    with Runtime([*remap_arguments(rules), *QUIET]) as runtime:
        node = runtime.add(DoctorNode(site, parameter_overrides=overrides(values)))
        began = time.monotonic()

        def count_down() -> None:
            share = (time.monotonic() - began) / seconds
            progress(share)
            node.finished = share >= 1 and (node.has_heard_all() or share >= 1 + GRACE / seconds)

        runtime.spin(count_down)
        return list(node.findings())
