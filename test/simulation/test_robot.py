import numpy as np
import pytest
from support.drives import ANGLES
from support.worlds import room

from rusty_nav.geometry.poses import Pose, wrap
from rusty_nav.geometry.velocity import STILL, Velocity
from rusty_nav.parameters import Model, Wheels
from rusty_nav.simulation.drive_base import TICK
from rusty_nav.simulation.encoders import Encoders
from rusty_nav.simulation.lidars import Lidars
from rusty_nav.simulation.scene import Scene
from rusty_nav.simulation.shortest import ShortestPaths
from rusty_nav.simulation.velocity_world import VelocityWorld
from rusty_nav.world.cells import make_cells


def test_bounded_encoder_drift_keeps_each_move_decodable():
    encoders = Encoders(Wheels(), np.random.default_rng(0), heading_limit=0.3)
    errors = [encoders.roll(1, 0) or abs(wrap(encoders.pose.yaw)) for _ in range(5000)]
    assert 0.1 < max(errors) <= 0.3 + 1e-9


def test_the_base_accelerates_within_limits_and_stops_when_commands_do():
    base = VelocityWorld(room(6, 4), {'floor_slip': 0}).base
    base.place(Pose(1, 2, 0))
    base.command(Velocity(0.4, 0))
    speeds = [base.tick() or base.velocity.speed for _ in range(25)]
    assert max(abs(np.diff(speeds))) == pytest.approx(0.8 * 0.05) and max(speeds) == pytest.approx(
        0.4
    )
    assert base.velocity == STILL


def test_the_floor_slides_a_fifth_of_the_way_and_the_encoders_do_not_see_it():
    base = VelocityWorld(room(110, 12), {'floor_slip': 0.2}).base
    base.place(Pose(1, 6, 0))
    for _ in range(5000):
        base.command(Velocity(0.4, 0))
        base.tick()
    assert base.pose.x - 1 == pytest.approx(80, abs=4) and base.pose.y != 6
    assert np.mean(base.encoders.angles) * Wheels.wheel_radius == pytest.approx(100, abs=3)


def test_a_wall_or_pallet_stops_the_robot_and_counts_one_contact():
    base = VelocityWorld(room(4, 4), {'floor_slip': 0}).base
    for pallets, stop in (([], 3.75), ([Pose(3, 2, 0)], 2.2)):
        base.scene.pallets = pallets
        base.place(Pose(1, 2, 0))
        for _ in range(200):
            base.command(Velocity(0.4, 0))
            base.tick()
        assert (base.contacts, base.unmapped_contacts) == (1, len(pallets))
        assert base.pose.x == pytest.approx(stop, abs=0.021)
        assert base.scene.ranges(base.pose.position, np.zeros(1), 9)[0] == pytest.approx(
            0.2, abs=0.05
        )


def test_the_yardstick_is_nearly_a_straight_line():
    path = ShortestPaths(make_cells(room(8, 6), Model())).between(1.05 + 1.05j, 7.05 + 2.55j)
    assert 1 <= abs(np.diff(path)).sum() / abs(6 + 1.5j) < 1.014


def test_by_default_a_scan_is_swept_while_the_robot_turns_and_comes_late():
    scene = Scene(room(6, 4))
    lidars = Lidars({}, scene, np.random.default_rng(0))
    arrivals = [lidars.tick(Pose(2, 2, 2 * now), now, now) for now in TICK * np.arange(1, 6)]
    assert [len(scans) for scans in arrivals] == [0, 0, 1, 0, 1]
    (scan,) = arrivals[-1]
    times = scan.stamp + scan.time_increment * np.arange(360)
    assert (times[0], times[-1]) == pytest.approx((0.1, 0.2), abs=1e-3)
    assert scan.ranges == pytest.approx(scene.ranges(2 + 2j, 2 * times + ANGLES, 12), abs=0.05)
