"""A simulated differential drive, on a floor that slips."""

import math

import numpy as np

from rusty_nav.geometry.poses import Pose, arc
from rusty_nav.geometry.velocity import STILL, Velocity
from rusty_nav.parameters import Limits, Model, Wheels
from rusty_nav.simulation.encoders import Encoders
from rusty_nav.simulation.scene import Scene
from rusty_nav.world.slip import HEADINGS, draw_directions

TICK = 0.05  # s
COMMAND_TIMEOUT = 0.5  # s
CONTACT_ENDS = 0.01  # m clear, after which another touch is a new contact
EAST = 1


class DriveBase:
    def __init__(
        self,
        scene: Scene,
        model: Model,
        floor_slip: float,
        limits: Limits,
        wheels: Wheels,
        rng: np.random.Generator,
    ) -> None:
        self._model = model
        self._floor_slip = floor_slip
        self._limits = limits
        self._rng = rng
        self.scene, self.encoders, self.time = scene, Encoders(wheels, rng), 0.0
        self._command, self._command_age = STILL, 0.0

    def place(self, pose: Pose) -> None:
        """Carry the robot somewhere, unseen by its encoders."""
        self.pose, self.velocity = pose, STILL
        self._command = STILL
        self._slide, self._stretch_left, self._touching = 1 + 0j, 0.0, False
        self.reset_tallies()

    def reset_tallies(self) -> None:
        self.distance, self.contacts, self.unmapped_contacts = 0.0, 0, 0

    def command(self, velocity: Velocity) -> None:
        self._command, self._command_age = velocity, 0.0

    def tick(self) -> None:
        wanted = self._command if self._command_age < COMMAND_TIMEOUT else STILL
        self.time, self._command_age = self.time + TICK, self._command_age + TICK
        steps = self._limits.max_acceleration * TICK, self._limits.max_turn_acceleration * TICK
        before = self.velocity
        self.velocity = Velocity(
            *(
                min(max(aim, now - step), now + step)
                for aim, now, step in zip(wanted, before, steps, strict=True)
            )
        )
        distance, turn = (
            (old + new) / 2 * TICK for old, new in zip(before, self.velocity, strict=True)
        )
        self.encoders.roll(distance, turn)
        self._drive(distance, turn)
        self.scene.walk(TICK, self.pose.position, self._model.robot_radius)

    def _drive(self, distance: float, turn: float) -> None:
        """Each stretch of `slip_length` is either driven or slid sideways, as the kernel draws."""
        shift, remaining = 0j, abs(distance)
        while remaining > 0:
            if self._stretch_left <= 0:
                direction = draw_directions(
                    self._floor_slip, np.array(EAST), np.array(self._rng.random())
                )
                self._slide = complex(HEADINGS[direction])
                self._stretch_left = self._model.slip_length
            part = min(remaining, self._stretch_left)
            shift = shift + part * self._slide
            remaining = remaining - part
            self._stretch_left = self._stretch_left - part
        moved = self.pose.then(
            Pose.at(shift * arc(math.copysign(1, distance), turn).position, turn)
        )
        if shift and self._is_blocked(moved.position):
            moved = Pose.at(self.pose.position, moved.yaw)
        self.distance = self.distance + abs(moved.position - self.pose.position)
        self.pose = moved

    def _is_blocked(self, target: complex) -> bool:
        radius, scene = self._model.robot_radius, self.scene
        reach, near = radius + CONTACT_ENDS + 1e-6, False
        for measure in (scene.unmapped_distance, scene.wall_distance):
            room = measure(target, reach)
            near |= room < reach
            if room <= radius and room < measure(self.pose.position, reach):
                self.contacts += not self._touching
                self.unmapped_contacts += not self._touching and measure == scene.unmapped_distance
                self._touching = True
                return True
        self._touching &= near
        return False
