"""What was measured of the robot's sensors, judged by the limits that the nodes stop at."""

from collections.abc import Iterator

import numpy as np

from rusty_nav.control.surroundings import Surroundings
from rusty_nav.parameters import Model, Wheels
from rusty_nav.ros.runtime.node import RustyNode
from rusty_nav.ros.tools.doctor.findings import Finding
from rusty_nav.sensing.cadence import Cadence
from rusty_nav.sensing.clocks import describe_skew
from rusty_nav.sensing.lidar import Lidar
from rusty_nav.sensing.motion import OdometrySource
from rusty_nav.sensing.observation import Observation
from rusty_nav.sensing.sensors import Sensors

STAMP_LIMIT = 0.5  # s; diff_drive_controller drops commands that are stamped further off
REPEATS_TO_FROZEN = 5
SYNCHRONIZE = 'synchronize the clocks, with chrony for example'
SOURCE_NAMES = {
    OdometrySource.JOINTS: 'joint_states',
    OdometrySource.TOPIC: 'odom',
    OdometrySource.TRANSFORMS: '/tf',
}


class SensorCheck:
    def __init__(self, node: RustyNode, sensors: Sensors) -> None:
        self._node = node
        self._sensors = sensors

    def findings(self) -> Iterator[Finding]:
        sensors, now = self._sensors, self._node.now()
        for topic in sensors.scan_topics:
            lidars = [
                lidar for lidar in sensors.lidars.values() if lidar.topic == topic and lidar.scan
            ]
            if not lidars:
                yield self._missing(topic, 'LaserScan')
            for lidar in lidars:
                yield from self._lidar(lidar)
        for topic, sensor in sensors.depth_sensors.items():
            if not sensor.cadence.period:
                yield self._missing(topic, 'PointCloud2')
                continue
            shown = f'{-sensor.skew:.2f} s behind the odometry'
            yield self._rate(topic, shown, sensor.cadence)
            if fault := sensor.fault(now):
                yield Finding(topic, fault.reason, 'check the sensor, its driver and its clock')
        yield from self._odometry()
        if sensors.working_lidars(now):
            yield self._view(
                sensors.observation(sensors.odometry.stamp if sensors.odometry else 0, now)
            )

    def _rate(self, subject: str, text: str, cadence: Cadence) -> Finding:
        gap = cadence.longest_silence(self._node.now())
        rate = f'{1 / cadence.period:.1f} Hz' if cadence.period else 'one message'
        slowest = 1 / cadence.longest_period
        remedy = f'the robot stops after {cadence.timeout:.2f} s; publish at {slowest:g} Hz or more'
        return Finding(
            subject,
            f'{rate}, with gaps of up to {gap:.2f} s; {text}',
            remedy * (gap > cadence.timeout),
        )

    def _lidar(self, lidar: Lidar) -> Iterator[Finding]:
        assert lidar.scan is not None
        name, blanks = f'{lidar.topic} ({lidar.frame})', lidar.blanks
        sweep = f'a sweep of {lidar.sweep.duration:.2f} s, ' * bool(lidar.sweep.duration)
        at = lidar.scan.origins[0]
        yield self._rate(
            name,
            f'at ({at.real:.2f}, {at.imag:.2f}); {sweep}{lidar.sweep.timing.description}',
            lidar.cadence,
        )
        if skew := describe_skew(lidar.skew):
            yield Finding('clocks', f'{name}: {skew}', SYNCHRONIZE)
        elif self._sensors.odometry:
            yield Finding('clocks', f'{name} ends {-lidar.skew:.2f} s behind the odometry')
        if np.isnan(lidar.scan.ranges).all():
            yield Finding(
                name, 'every beam is 0 or NaN', 'uncover it, or bring a wall within its reach'
            )
        elif blanks.are_invalid:
            yield Finding(
                name,
                f'it writes +inf for no return, and {blanks.share:.0%} of its beams are invalid',
            )
        else:
            yield Finding(
                name,
                f'it writes no +inf, so 0 or NaN is no return: {blanks.share:.0%} of its beams',
            )
        if lidar.body.degrees:
            yield Finding(
                name,
                f"the robot's own body hides {lidar.body.degrees}° of its view, and is ignored",
            )
        if lidar.repeats >= REPEATS_TO_FROZEN and not self._node.count_publishers('/clock'):
            yield Finding(
                name,
                f'it is frozen: {lidar.repeats + 1} scans had the same ranges',
                'restart it, or its driver',
            )

    def _odometry(self) -> Iterator[Finding]:
        motion, node = self._sensors.motion, self._node
        if not motion.odometry:
            yield self._missing('odom', 'Odometry')
            return
        source = (
            f'from {SOURCE_NAMES[motion.source]}, as {motion.frame} → {self._sensors.frames.base}'
        )
        if motion.source == OdometrySource.JOINTS:
            wheels = Wheels.pick(node.values)
            source += f', wheel_radius {wheels.wheel_radius:g}, wheel_track {wheels.wheel_track:g}'
            if (wheels.wheel_radius, wheels.wheel_track) == (
                Wheels.wheel_radius,
                Wheels.wheel_track,
            ):
                source += ", which are the defaults and may not be this robot's"
        yield self._rate('odom', source, motion.cadence)
        ahead = motion.odometry.stamp - node.ros_time()
        if (
            abs(ahead) > STAMP_LIMIT
            and motion.cadence.is_fresh(node.now())
            and not node.count_publishers('/clock')
        ):
            text = f"the base's clock is skewed by {ahead:+.1f} s against this computer's"
            yield Finding('clocks', text, SYNCHRONIZE)

    def _view(self, observation: Observation) -> Finding:
        radius = Model.pick(self._node.values).robot_radius
        if not Surroundings(observation, radius, radius).blind_ahead:
            return Finding('view', 'the lidar sees ahead')
        if any(lidar.blanks.untried for lidar in self._sensors.lidars.values()):
            return Finding(
                'view', 'the beams ahead are blank, so the robot will first turn to try them'
            )
        text = 'the lidar has no valid returns ahead, so the robot would not drive'
        return Finding('view', text, "check the lidar's transform, and what covers it")

    def _missing(self, topic: str, kind: str) -> Finding:
        node = self._node
        name = node.resolve_topic_name(topic)
        if complaint := node.complaint(topic):
            remedy = (
                'publish the missing transform, set base_frame or odom_frame, or mend the driver'
            )
            return Finding(topic, complaint, remedy)
        if others := {info.topic_type for info in node.get_publishers_info_by_topic(name)}:
            text = f'{name} ({", ".join(others)}) is silent'
            return Finding(topic, text, f'check that its driver runs, and sends {kind}')
        alike = [
            other
            for other, kinds in node.get_topic_names_and_types()
            if any(each.endswith(f'/{kind}') for each in kinds) and node.count_publishers(other)
        ]
        remap = f'remap {topic} to {" or ".join(alike)}, or give --namespace'
        remedy = remap if alike else 'start its driver, and check ROS_DOMAIN_ID'
        return Finding(topic, f'nothing publishes {name}', remedy)
