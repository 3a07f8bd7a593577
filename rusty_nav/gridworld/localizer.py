"""The localization node's logic at grid level. It joins each step with its encoders and scan."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from rusty_nav.arrays import Floats
from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.transforms import planar
from rusty_nav.gridworld.cell_filter import CellFilter, CellTracker
from rusty_nav.localization.base import BaseLocalizer, Estimate
from rusty_nav.parameters import Model, Sensing, Wheels
from rusty_nav.sensing.clocks import same_stamp
from rusty_nav.sensing.readings import JointAngles, Transform
from rusty_nav.sensing.wheels import WheelOdometry
from rusty_nav.simulation.outputs import Step
from rusty_nav.world.belief import Belief
from rusty_nav.world.cells import make_cells
from rusty_nav.world.grid_sensors import make_sensor
from rusty_nav.world.occupancy import OccupancyMap
from rusty_nav.world.slip import HEADINGS, nearest_action


class GridLocalizer(BaseLocalizer):
    """An input that completes a step returns an estimate. `warn` hears of a restarted belief."""

    def __init__(self, values: Mapping[str, Any], warn: Callable[[str], None]) -> None:
        super().__init__()
        self._model = Model.pick(values)
        self._sensing = Sensing.pick(values)
        self._wheels = WheelOdometry(Wheels.pick(values))
        self._warn = warn
        self.tracker: CellTracker | None = None
        self.step: Step | None = None
        self._scan_stamp = self._wheels_stamp = -math.inf
        self._ranges: Floats = np.zeros(0)
        self._odometry: Pose | None = None
        self._wheels_yaw = self._yaw = 0.0

    def forget(self) -> None:
        if self.tracker:
            self.tracker.belief = None

    def look_again(self) -> None:
        """A reading comes with each move, and with nothing else."""

    def add_step(self, step: Step) -> Estimate | None:
        last = self.step
        if last and step.run == last.run and (step.episode, step.step) < (last.episode, last.step):
            return None
        self.step = step
        if self.tracker and not self.tracker.is_due((step.run, step.episode), step.step):
            # The simulator is still waiting, so our answer may have been lost.
            return self._estimate(step, self.tracker)
        return self._advance()

    def add_scan(self, stamp: float, ranges: Floats) -> Estimate | None:
        if self.tracker and len(ranges) != (beams := len(self.tracker.filter.sensor.angles)):
            raise InputError(f'it has {len(ranges)} beams, but the sensor has {beams}')
        self._scan_stamp, self._ranges = stamp, ranges
        return self._advance()

    def add_odometry(self, link: Transform) -> Estimate | None:
        self._odometry = planar(link.matrix)
        self._wheels_stamp, self._wheels_yaw = link.stamp, self._odometry.yaw
        return self._advance()

    def add_joints(self, joints: JointAngles) -> Estimate | None:
        if angles := self._wheels.angles_in(joints):
            self._wheels_stamp, self._wheels_yaw = joints.stamp, self._wheels.motion(*angles).yaw
        return self._advance()

    def _use_map(self, site: OccupancyMap) -> None:
        cells = make_cells(site, self._model)
        if len(cells.indices) < 2:
            raise InputError('the map has fewer than two free cells')
        sensor = make_sensor(site, cells, self._sensing)
        self.tracker = CellTracker(CellFilter(cells, self._model, sensor))

    def _start_at(self, pose: Pose, covariance: Floats) -> None:
        assert self.tracker is not None
        deviation = math.sqrt(max(covariance[:2, :2].trace() / 2, 0))
        self.tracker.belief = self.tracker.filter.around(pose.position, deviation)

    def _advance(self) -> Estimate | None:
        step, tracker = self.step, self.tracker
        if not (step and tracker and tracker.is_due((step.run, step.episode), step.step)):
            return None
        if not all(
            same_stamp(step.stamp, stamp) for stamp in (self._scan_stamp, self._wheels_stamp)
        ):
            return None
        cells, sensor = tracker.filter.cells, tracker.filter.sensor
        dock = int(np.searchsorted(cells.indices, step.dock))
        same_cells = cells.indices.take(dock, mode='clip') == step.dock
        if not same_cells or len(self._ranges) != len(sensor.angles):
            raise InputError(
                "the simulator's cells or sensor are not ours; give all nodes the same parameters"
            )
        # The robot turns to face its move, so the encoders' heading tells the action.
        action = nearest_action(self._wheels_yaw)
        self._yaw = float(np.angle(HEADINGS[action]))
        reading = sensor.turned(self._ranges, -self._yaw)
        if tracker.advance((step.run, step.episode), step.step, dock, step.docked, action, reading):
            self._warn('the belief ruled that reading out, so it starts again from the reading')
        return self._estimate(step, tracker)

    def _estimate(self, step: Step, tracker: CellTracker) -> Estimate:
        cells, probabilities = tracker.filter.cells, tracker.belief
        if probabilities is None:
            dock = int(np.searchsorted(cells.indices[:-1], step.dock))
            probabilities = tracker.filter.uniform(dock)
        positions = cells.grid.centres(cells.indices)
        yaw, zeros = self._yaw + cells.grid.origin.yaw, np.zeros(len(positions))
        best = Pose.at(positions[probabilities.argmax()], yaw)
        offsets = np.array([positions.real - best.x, positions.imag - best.y, zeros])
        return Estimate(
            Belief(step.stamp, positions, yaw + zeros, probabilities, zeros),
            best,
            (offsets * probabilities) @ offsets.T,
            self._odometry and best.then(self._odometry.inverse()),
        )
