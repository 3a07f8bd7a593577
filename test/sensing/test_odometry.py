import math

import pytest

from rusty_nav.geometry.poses import Pose
from rusty_nav.parameters import Wheels
from rusty_nav.sensing.odometry import Odometry
from rusty_nav.sensing.wheels import WheelOdometry


def test_odometry_is_interpolated_across_the_turn_of_the_angle():
    odometry = Odometry()
    odometry.add(1, Pose(1, 0, 3))
    odometry.add(2, Pose(2, 0, -3))
    assert odometry.at(1.25) == pytest.approx(Pose(1.25, 0, 3 + (math.tau - 6) / 4))
    assert not odometry.add(2, Pose(9, 9, 0)) and not odometry.add(1.9, Pose(9, 9, 0))


@pytest.mark.parametrize('before', [Pose(30, 4, 1), Pose(0.3, 0, 0)])
def test_odometry_that_restarts_from_zero_is_a_new_baseline(before):
    odometry = Odometry()
    for stamp, pose in enumerate([before, Pose(), Pose(0.1, 0, 0)]):
        odometry.add(stamp, pose)
    assert odometry.pose == pytest.approx(before.then(Pose(0.1, 0, 0)))
    assert odometry.source_frame == pytest.approx(before)


def test_a_clock_that_jumps_back_drops_the_old_stamps():
    odometry = Odometry()
    for stamp, x in [(100, 1.0), (101, 1.1), (5, 1.15), (6, 1.25)]:
        odometry.add(stamp, Pose(x, 0, 0))
    assert (odometry.stamp, odometry.at(5.5).x) == pytest.approx((6, 1.2))


@pytest.mark.parametrize(
    ('before', 'after', 'turned'),
    [(3.1, -3.1, math.tau - 6.2), (6.2, 0.1, math.tau - 6.1), (100, 110, 10)],
)
def test_wheel_angles_that_wrap_are_a_small_step(before, after, turned):
    wheels = WheelOdometry(Wheels(wheel_radius=0.1))
    wheels.add((before, before))
    assert wheels.add((after, after)) == pytest.approx(Pose(0.1 * turned, 0, 0))
