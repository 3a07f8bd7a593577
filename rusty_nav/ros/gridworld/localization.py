"""The localization node's grid level. It joins each step with its encoders and scan."""

import math
from typing import Any

import numpy as np
from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState, LaserScan
from std_msgs.msg import String

from rusty_nav.arrays import Floats
from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose
from rusty_nav.gridworld.cell_filter import CellFilter, CellTracker
from rusty_nav.parameters import Model, Sensing, Wheels
from rusty_nav.ros.convert import records
from rusty_nav.ros.convert.records import Step
from rusty_nav.ros.localization.belief_output import BeliefOutput
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.qos import SENSOR
from rusty_nav.sensing.clocks import same_stamp
from rusty_nav.sensing.messages import pose_of, stamp_of
from rusty_nav.sensing.wheels import WheelOdometry
from rusty_nav.world.belief import Belief
from rusty_nav.world.cells import make_cells
from rusty_nav.world.grid_sensors import make_sensor
from rusty_nav.world.occupancy import OccupancyMap
from rusty_nav.world.slip import HEADINGS, nearest_action


class CellLocalization:
    def __init__(self, node: RustyNode, output: BeliefOutput) -> None:
        self._node = node
        self._output = output
        self._wheels = WheelOdometry(Wheels.pick(node.values))
        self._tracker: CellTracker | None = None
        self._step: Step | None = None
        self._scan, self._odometry = (-math.inf, np.zeros(0)), (-math.inf, Pose())
        self._wheel_yaw, self._yaw = (-math.inf, 0.0), 0.0
        node.listen(String, 'episode', self._on_step, SENSOR)
        node.listen(LaserScan, 'scan', self._on_scan, SENSOR)
        node.listen(Odometry, 'odom', self._on_odometry, SENSOR)
        node.listen(JointState, 'joint_states', self._on_joints, SENSOR)

    def set_map(self, site: OccupancyMap) -> None:
        model = Model.pick(self._node.values)
        cells = make_cells(site, model)
        if len(cells.indices) < 2:
            raise InputError('the map has fewer than two free cells')
        self._tracker = CellTracker(
            CellFilter(cells, model, make_sensor(site, cells, Sensing.pick(self._node.values)))
        )

    def start_at(self, pose: Pose, covariance: Floats) -> None:
        if self._tracker:
            self._tracker.belief = self._tracker.filter.around(
                pose.position, math.sqrt(max(covariance[:2, :2].trace() / 2, 0))
            )

    def forget(self) -> None:
        if self._tracker:
            self._tracker.belief = None

    def look_again(self) -> None:
        """A reading comes with each move, and with nothing else."""

    def missing_input(self) -> str | None:
        return None if self._step else 'waiting for the simulator'

    def _on_step(self, message: Any) -> None:
        step, last = records.read(Step, message), self._step
        if (
            last is None
            or step.run != last.run
            or (step.episode, step.step) >= (last.episode, last.step)
        ):
            self._step = step
            self._advance(repeat=True)

    def _on_scan(self, message: Any) -> None:
        if self._tracker and len(message.ranges) != len(self._tracker.filter.sensor.angles):
            raise InputError(
                f'it has {len(message.ranges)} beams, but the sensor has '
                f'{len(self._tracker.filter.sensor.angles)}'
            )
        self._scan = stamp_of(message), np.array(message.ranges, float)
        self._advance()

    def _on_odometry(self, message: Any) -> None:
        self._odometry = stamp_of(message), pose_of(message.pose.pose)
        self._wheel_yaw = stamp_of(message), self._odometry[1].yaw
        self._advance()

    def _on_joints(self, message: Any) -> None:
        if angles := self._wheels.angles_in(message.name, message.position):
            self._wheel_yaw = stamp_of(message), self._wheels.motion(*angles).yaw
            self._advance()

    def _advance(self, repeat: bool = False) -> None:
        step, tracker = self._step, self._tracker
        if step is None or tracker is None:
            return
        if tracker.is_due((step.run, step.episode), step.step):
            if all(same_stamp(step.stamp, stamp) for stamp, _ in (self._scan, self._wheel_yaw)):
                self._apply(step, tracker)
                self._publish(step, tracker)
        elif repeat:  # the simulator is still waiting, so our answer may have been lost
            self._publish(step, tracker)

    def _apply(self, step: Step, tracker: CellTracker) -> None:
        cells, sensor = tracker.filter.cells, tracker.filter.sensor
        dock = int(np.searchsorted(cells.indices, step.dock))
        if cells.indices.take(dock, mode='clip') != step.dock or len(self._scan[1]) != len(
            sensor.angles
        ):
            raise InputError(
                "the simulator's cells or sensor are not ours; give all nodes the same parameters"
            )
        # The robot turns to face its move, so the encoders' heading tells the action.
        action = nearest_action(self._wheel_yaw[1])
        self._yaw = float(np.angle(HEADINGS[action]))
        reading = sensor.turned(self._scan[1], -self._yaw)
        if tracker.advance((step.run, step.episode), step.step, dock, step.docked, action, reading):
            self._node.complain(
                'belief', 'the belief ruled that reading out, so it starts again from the reading'
            )

    def _publish(self, step: Step, tracker: CellTracker) -> None:
        cells, probabilities = tracker.filter.cells, tracker.belief
        if probabilities is None:
            probabilities = tracker.filter.uniform(
                int(np.searchsorted(cells.indices[:-1], step.dock))
            )
        positions = cells.grid.centres(cells.indices)
        yaw = self._yaw + cells.grid.origin.yaw
        yaws, deviations = np.full(len(positions), yaw), np.zeros(len(positions))
        self._output.belief(
            Belief(step.stamp, positions, yaws, probabilities, deviations), cells.grid
        )
        best = positions[probabilities.argmax()]
        offsets = np.array([(positions - best).real, (positions - best).imag, deviations])
        self._output.pose(step.stamp, Pose.at(best, yaw), (offsets * probabilities) @ offsets.T)
        if self._odometry[0] > -math.inf:
            map_to_odom = Pose.at(best, yaw).then(self._odometry[1].inverse())
            self._output.map_to_odom(step.stamp, self._node.stack.odom_frame, map_to_odom)
        self._node.report('keeping the exact belief over the cells')
