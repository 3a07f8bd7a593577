"""Checking the sizes of the wheels against the motion that the scans show."""

import numpy as np

from rusty_nav.geometry.poses import Pose
from rusty_nav.parameters import Wheels

ENOUGH = 1.0, 1.5  # m and rad, before anything is said
LARGEST_STEP = 0.6  # m or rad; beyond it, the filter has jumped to another place
SHARES = (0.7, 1.15), (0.85, 1.15)  # a floor that slips covers only 0.8 of the distance
MEMORY = 0.998  # per step


class WheelCheck:
    def __init__(self, wheels: Wheels) -> None:
        self._wheels = wheels
        self._reported, self._seen = np.zeros((2, 2))
        self._before: tuple[Pose, Pose] | None = None

    def add(self, odometry: Pose, estimate: Pose) -> None:
        before, self._before = self._before, (odometry, estimate)
        if before is None or odometry == before[0]:
            return
        by_wheels, by_scans = before[0].motion_to(odometry), before[1].motion_to(estimate)
        if max(abs(by_scans.position), abs(by_scans.yaw)) < LARGEST_STEP:
            reported = np.array([by_wheels.x, by_wheels.yaw])
            self._reported = MEMORY * self._reported + abs(reported)
            self._seen = MEMORY * self._seen + np.sign(reported) * [by_scans.x, by_scans.yaw]

    def warning(self) -> str | None:
        known = self._reported >= ENOUGH
        distance, turn = shares = np.where(known, self._seen / self._reported.clip(min=1e-9), 1)
        if all(low <= share <= high for share, (low, high) in zip(shares, SHARES, strict=True)):
            return None
        text = 'the scans disagree with joint_states, so wheel_radius or wheel_track is wrong'
        if known[0]:
            text += f'; try a radius of {self._wheels.wheel_radius * distance:.3f} m'
        if known.all() and turn > 0:
            text += f' and a track of {self._wheels.wheel_track * distance / turn:.2f} m'
        return text
