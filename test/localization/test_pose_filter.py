from concurrent.futures import Future
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.drives import Tracker, circuit, close_to
from support.worlds import RESOLUTION, room, workshop

from rusty_nav.geometry.poses import Pose
from rusty_nav.localization.pose_filter import PoseFilter
from rusty_nav.localization.wall_map import WallMap
from rusty_nav.parameters import Localizing, Model
from rusty_nav.sensing.readings import Transform
from rusty_nav.world import generated

PATH = circuit(Pose(3, 1.5, 0), 40)
NARROW = np.diag([0.1, 0.1, 0.05]) ** 2
AISLE_PITCH = 3.0


def aisles():
    """Five aisles, 2 m wide, along y = 1, 4, 7, 10 and 13, with racks from x = 2 to 14."""
    return generated.map_from_floor(generated.racks(4, 1, 240, 20, 40), RESOLUTION)


def along(y, xs):
    return [Pose(x, y, 0) for x in xs]


def holds(belief, truth):
    near = abs(belief.positions - truth.position) < np.maximum(0.3, 3 * belief.deviations)
    return (near & (np.cos(belief.yaws - truth.yaw) > 0.98)).any()


@pytest.mark.parametrize('origin', [Pose(), Pose(500, -40, 2.0)])
def test_it_finds_the_pose_unaided_and_tracks_without_searching_again(origin):
    site = workshop()
    tracker = Tracker(replace(site, grid=replace(site.grid, origin=origin)))
    for step, truth in enumerate(origin.then(pose) for pose in PATH):
        belief = tracker.see(truth)
        assert step < 3 or (belief.certain and close_to(belief.pose, truth, 0.03))
    assert tracker.filter.searches == 1


def test_identical_aisles_leave_every_mode_and_an_honest_covariance():
    tracker = Tracker(aisles(), reach=5)
    for truth in along(7, np.arange(3, 6, 0.1)):
        belief = tracker.see(truth)
        assert not belief.certain
        assert all(holds(belief, truth._replace(y=y)) for y in (4, 7, 10))
    assert tracker.filter.covariance()[1, 1] > AISLE_PITCH**2 / 2


def test_it_does_not_hop_between_identical_aisles_while_tracking():
    tracker = Tracker(aisles())
    tracker.localizer.set_initial_pose(Pose(1, 7, 0), NARROW)
    for truth in along(7, np.arange(1, 15, 0.1)):
        belief = tracker.see(truth)
        assert belief.certain and close_to(belief.pose, truth, 0.1)


def test_carried_one_aisle_over_it_says_so_and_recovers():
    site = aisles()
    site.pixels[120:132, 150:180] = site.pixels[148:160, 100:130] = 100  # stock in the middle aisle
    tracker = Tracker(site)
    tracker.localizer.set_initial_pose(Pose(6, 7, 0), NARROW)
    for truth in along(7, np.arange(6, 7, 0.1)):
        tracker.see(truth)
    carried, wheels = Pose(7, 7 + AISLE_PITCH, 0), Pose(3, -2, 1).then(truth)
    beliefs = [tracker.see(carried, wheels) for _ in range(8)]
    assert not beliefs[0].certain and beliefs[1].lost
    assert beliefs[1].pose.y == pytest.approx(7, abs=1.5), 'it switches only on several scans'
    assert holds(beliefs[-1], carried)
    assert beliefs[-1].probabilities @ (abs(beliefs[-1].positions - truth.position) < 1) < 0.01


def test_a_crowd_that_hides_30_percent_of_the_beams_is_no_alarm():
    tracker, rng = Tracker(workshop()), np.random.default_rng(1)
    tracker.localizer.set_initial_pose(PATH[0], NARROW)

    def crowd(ranges):
        hidden = (np.arange(360) + rng.integers(360)) % 120 < 36
        return np.where(hidden, np.minimum(ranges, rng.uniform(0.4, 1)), ranges)

    for step, truth in enumerate(PATH):
        belief = tracker.see(truth, spoil=crowd if step > 15 else lambda ranges: ranges)
        assert belief.certain and close_to(belief.pose, truth)
    assert tracker.filter.searches == 0


def test_bad_beams_and_blank_scans_do_no_harm():
    tracker, rng = Tracker(workshop()), np.random.default_rng(1)
    for step, truth in enumerate(PATH):
        junk = np.where(rng.random(360) < 0.3, rng.choice([np.nan, np.inf, -np.inf], 360), 0)
        junk += np.nan if step % 7 == 6 else 0
        belief = tracker.see(truth, spoil=junk.__add__)
        assert step < 3 or (belief.certain and close_to(belief.pose, truth))


def test_odometry_that_restarts_or_a_clock_that_jumps_back_does_not_move_the_pose():
    tracker = Tracker(workshop())
    for truth in PATH[:20]:
        tracker.see(truth)
    for step, truth in enumerate(PATH[20:]):
        tracker.time -= 50 * (step == 10)
        odometry = PATH[20].motion_to(truth)
        assert close_to(tracker.see(truth, odometry).pose, truth)
        assert close_to(tracker.estimate.map_to_odom.then(odometry), truth)


def test_standing_still_breeds_no_confidence():
    tracker, truth = Tracker(room(40, 2), reach=5), Pose(20, 1, 0)
    tracker.localizer.set_initial_pose(truth, np.diag([0.5, 0.5, 0.1]) ** 2)
    deviations = [tracker.see(truth).deviations[0] for _ in range(100)]
    assert deviations[-1] > 0.4
    symmetric = Tracker(room(6, 4))
    beliefs = [symmetric.see(Pose(2, 1, 0.3)) for _ in range(100)]
    assert beliefs[-1].probabilities[:2] == pytest.approx([0.5, 0.5], abs=0.1)


def test_the_slip_kernel_widens_the_prediction():
    def spread(slip):
        pose_filter = PoseFilter(
            WallMap(room(40, 2)),
            Model(slip=slip),
            Localizing(drive_noise=0.001, turn_noise=0.001),
        )
        blank = Tracker(room(40, 2), reach=0.1)
        pose_filter.start_at(Pose(5, 1, 0), np.zeros((3, 3)))
        pose_filter.update(Pose(1, 0, 0), blank.scan(Pose(6, 1, 0)))
        return pose_filter.covariance()[1, 1]

    assert spread(0.2) - spread(0) == pytest.approx(
        10 * 0.2 * 0.1**2, rel=0.01
    )  # ten stretches of 0.1 m


def test_a_search_that_finishes_late_is_carried_along_by_the_odometry():
    queued = []
    tracker = Tracker(
        workshop(), submit=lambda work: queued.append((work, Future())) or queued[-1][1]
    )
    for truth in PATH[:6]:
        assert tracker.see(truth).lost
    ((work, future),) = queued
    future.set_result(work())
    assert close_to(tracker.see(PATH[6]).pose, PATH[6])


def test_on_the_wrong_map_it_is_never_certain():
    tracker = Tracker(room(3, 2.2, (1, 1, 1.5, 1.3)), workshop())
    assert not any(tracker.see(truth).certain for truth in PATH)


def test_a_vague_first_pose_keeps_every_aisle_that_it_covers():
    tracker, truth = Tracker(aisles(), reach=5), Pose(3, 7, 0)
    tracker.localizer.set_initial_pose(Pose(3, 5, 0), np.diag([3, 3, 0.3]) ** 2)
    belief = [tracker.see(truth) for _ in range(5)][-1]
    assert holds(belief, truth) and not belief.certain
    assert belief.pose.y == pytest.approx(4, abs=0.1)


@settings(max_examples=15)
@given(st.integers(0, 2**32 - 1), st.sampled_from([0.1, 3, 30, 900]))
def test_any_scans_leave_a_proper_belief(seed, scale):
    tracker, rng = Tracker(room(3, 2), reach=1000), np.random.default_rng(seed)
    for _ in range(4):
        wheels = Pose(*rng.normal(0, 0.2, 3))
        belief = tracker.see(
            Pose(1, 1, 0), wheels, lambda ranges: rng.uniform(scale / 2, scale, len(ranges))
        )
        assert (
            np.isfinite([belief.positions, belief.deviations]).all()
            and 0 <= belief.probabilities.sum() <= 1 + 1e-9
        )


def test_scans_that_wait_for_one_odometry_reading_each_get_their_own_pose():
    tracker, path = Tracker(workshop()), circuit(PATH[0], 9, 0.04, 0.04)
    for truth in path[:5]:
        tracker.see(truth)
    for truth in path[5:8]:
        tracker.time += 0.1
        tracker.localizer.add_scan(tracker.raw_scan(truth), 0)
        assert not tracker.localizer.update()
    wheels = Transform.in_plane(tracker.time, 'odom', '', Pose(3, -2, 1).then(truth))
    tracker.localizer.sensors.motion.add_odometry(wheels, 0)
    estimates = tracker.localizer.update()
    assert all(close_to(e.pose, truth, 0.02) for e, truth in zip(estimates, path[5:8], strict=True))
