"""The localization node's velocity level."""

import math

from rusty_nav.arrays import Floats
from rusty_nav.geometry.poses import Pose
from rusty_nav.localization.localizer import Localizer
from rusty_nav.localization.pose_filter import PoseFilter
from rusty_nav.localization.wall_map import COARSE, WallMap
from rusty_nav.parameters import Localizing, Model
from rusty_nav.ros.localization.belief_output import BeliefOutput
from rusty_nav.ros.runtime import tf
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.runtime.polling import PolledGroup
from rusty_nav.ros.runtime.sensor_input import OdometryInput, listen_to_scans
from rusty_nav.sensing.clocks import describe_skew
from rusty_nav.sensing.odometry import Odometry
from rusty_nav.sensing.scans import Scan
from rusty_nav.world.grid import Grid
from rusty_nav.world.occupancy import OccupancyMap

SILENCE = 0.7  # s


class PoseLocalization:
    def __init__(self, node: RustyNode, output: BeliefOutput) -> None:
        self._node, self._output, self._odometry = node, output, Odometry()
        self._localizer: Localizer | None = None
        self._heard = {'scan': -math.inf, 'odom': -math.inf}
        self._skew: str | None = None
        self._polled = PolledGroup(
            node, lambda: self._localizer is not None and self._localizer.has_waiting_scans
        )
        frames = tf.StaticFrames(node)
        self._odometry_input = OdometryInput(
            node, frames, self._odometry, self._on_odometry, self._polled, use_tf=True
        )
        listen_to_scans(node, frames, self._on_scan)

    def set_map(self, site: OccupancyMap) -> None:
        walls, values = WallMap(site), self._node.values
        pose_filter = PoseFilter(
            walls, Model.pick(values), Localizing.pick(values), self._node.submit
        )
        self._localizer = Localizer(pose_filter, self._odometry)
        rows, columns = walls.coarse_floor.shape
        self._display_grid = Grid(rows, columns, COARSE, walls.frame)

    def start_at(self, pose: Pose, covariance: Floats) -> None:
        self._polled.poll()
        if self._localizer:
            self._localizer.start_at(pose, covariance)

    def forget(self) -> None:
        if self._localizer:
            self._localizer.filter.forget()

    def look_again(self) -> None:
        if self._localizer:
            self._localizer.filter.look_again()

    def missing_input(self) -> str | None:
        self._polled.poll()
        for topic, heard in self._heard.items():
            if not abs(self._node.now() - heard) < SILENCE:
                return f'waiting for {self._node.resolve_topic_name(topic)}'
        return self._skew

    def _on_odometry(self) -> None:
        self._heard['odom'] = self._node.now()
        self._update()

    def _on_scan(self, scan: Scan) -> None:
        self._polled.poll()
        self._heard['scan'] = self._node.now()
        if self._localizer and self._odometry:
            self._skew = describe_skew(scan.stamp - self._odometry.stamp)
            if not self._skew:
                self._localizer.add_scan(scan)
                self._update()

    def _update(self) -> None:
        if self._localizer is None:
            return
        for fix in self._localizer.fixes(newest_only=True):
            belief, map_to_odom = fix.belief, self._localizer.map_to_odom()
            self._output.belief(belief, self._display_grid)
            if len(belief.positions):
                self._output.pose(belief.stamp, belief.pose, self._localizer.filter.covariance())
            if map_to_odom:
                self._output.map_to_odom(belief.stamp, self._odometry_input.frame, map_to_odom)
            self._node.report(belief.describe(), belief.certain)
