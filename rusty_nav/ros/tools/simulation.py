"""The four nodes in one process, kept away from any real robot."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose
from rusty_nav.ros.controller.node import ControllerNode
from rusty_nav.ros.localization.node import LocalizationNode
from rusty_nav.ros.planner.node import PlannerNode
from rusty_nav.ros.runtime.isolation import isolate
from rusty_nav.ros.runtime.process import QUIET, Runtime, overrides
from rusty_nav.ros.simulator.node import SimulatorNode
from rusty_nav.simulation.scores import Score
from rusty_nav.world.belief import Belief
from rusty_nav.world.occupancy import OccupancyMap


@dataclass(frozen=True)
class Snapshot:
    """The simulation at one instant."""

    pose: Pose | None
    goal: complex
    belief: Belief | None
    status: str
    scores: list[Score]


def run_simulation(
    site: OccupancyMap,
    values: Mapping[str, Any],
    namespace: str,
    watch: Callable[[Callable[[], Snapshot]], None],
) -> list[Score]:
    """Run until the episodes are over or a signal comes. `watch` is called often, and may look."""
    if not re.fullmatch(r'([A-Za-z]\w*)?', namespace, re.ASCII):
        raise InputError(
            f'--namespace must be a letter, then letters, digits or _, not {namespace!r}'
        )
    parameters = overrides(values)
    with Runtime([*isolate(namespace), *QUIET]) as runtime:
        simulator = runtime.add(SimulatorNode(site, parameter_overrides=parameters))
        runtime.add(PlannerNode(site, parameter_overrides=parameters))
        localization = runtime.add(LocalizationNode(parameter_overrides=parameters))
        controller = runtime.add(ControllerNode(parameter_overrides=parameters))

        def snapshot() -> Snapshot:
            return Snapshot(
                simulator.output.true_pose,
                simulator.simulator.goal,
                localization.output.latest,
                controller.status.report().text,
                list(simulator.board.scores),
            )

        runtime.spin(lambda: watch(snapshot))
    return list(simulator.board.scores)
