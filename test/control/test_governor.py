import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from support.drives import ANGLES

from rusty_nav.control.governor import Governor
from rusty_nav.control.surroundings import Surroundings
from rusty_nav.geometry.poses import Pose, arc
from rusty_nav.geometry.velocity import STILL, Velocity
from rusty_nav.parameters import Limits
from rusty_nav.sensing.observation import Observation
from rusty_nav.sensing.scans import Scan

OPEN = np.full(360, 3.0)


def scan_from(origin, ranges, range_min):
    return Scan(0, np.full(360, origin + 0j), np.exp(1j * ANGLES), ranges, range_min, 10)


@given(st.integers(0, 2**32 - 1), st.floats(0, 0.4), st.floats(-1, 1))
def test_it_can_always_brake_from_what_it_commands(seed, speed, turn_rate):
    rng, limits = np.random.default_rng(seed), Limits()
    scan = scan_from(0, np.where(rng.random(360) < 0.02, rng.uniform(0.22, 0.7, 360), 5), 0.1)
    governor = Governor(limits)
    governor.velocity = Velocity(speed, turn_rate)
    command = governor.towards(
        Velocity(0.4, rng.uniform(-1, 1)),
        Surroundings(Observation(0, [scan], [scan.view]), 0.2, 1.5),
        0.1,
    )
    pose, (speed, turn_rate) = Pose(), command
    for tick in range(100):  # the lidar falls silent, and after 0.45 s the base brakes
        pose = pose.then(arc(speed * 0.01, turn_rate * 0.01))
        if tick >= 45:
            speed = max(speed - limits.max_acceleration * 0.01, 0)
            turn_rate -= np.clip(
                turn_rate, -limits.max_turn_acceleration * 0.01, limits.max_turn_acceleration * 0.01
            )
        assert abs(scan.points - pose.position).min() > 0.2


def test_what_is_too_close_to_a_lidar_on_the_nose_is_ahead_of_the_robot():
    sideways = abs(ANGLES - 1.7) < 0.1
    scan = scan_from(0.3, np.where(sideways, -np.inf, OPEN), 0.2)
    governor = Governor(Limits())
    governor.velocity = Velocity(0.4, 0)
    assert (
        governor.towards(
            governor.velocity, Surroundings(Observation(0, [scan], [scan.view]), 0.3, 1.5), 0.1
        )
        == STILL
    )
