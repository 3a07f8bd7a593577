from concurrent.futures import CancelledError, Future
from dataclasses import replace

import numpy as np
import pytest
from support.drives import Tracker
from support.worlds import room

from rusty_nav.background import run_now
from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose
from rusty_nav.planning.goals import GoalRequest
from rusty_nav.planning.planner import Planner
from rusty_nav.sensing.readings import Transform
from rusty_nav.world.belief import Belief
from rusty_nav.world.layouts import parse_layout

HALL, HERE, THERE = room(6, 4), Pose(1, 2, 0), Pose(5, 2, 0)


def planner_for(site, submit=run_now):
    planner = Planner({}, submit, has_transforms=False)
    planner.set_map(site)
    planner.request_goal(GoalRequest(THERE, 1), 0, 0)
    return planner


def watch(planner, world, since, seconds):
    """Show the planner a world from HERE, and return the plans that it makes."""
    scan, outputs = Tracker(world).raw_scan(HERE), []
    for now in np.arange(since, since + seconds, 0.3):
        planner.sensors.motion.add_odometry(Transform.in_plane(now, 'odom', '', Pose()), now)
        planner.sensors.add_scan(replace(scan, stamp=now), now)
        planner.set_belief(Belief.exactly(now, HERE), now)
        outputs.append(planner.step(now))
    return [output.policy.plan for output in outputs if output.policy]


def test_the_newest_goal_wins_and_the_older_solve_is_abandoned():
    queued = []
    planner = planner_for(HALL, lambda work: queued.append((work, Future())) or queued[-1][1])
    planner.step(0)
    planner.request_goal(GoalRequest(HERE, 2), 0, 0)
    planner.step(0)
    (older, _), (newer, future) = queued
    with pytest.raises(CancelledError):
        older()
    future.set_result(newer())
    goal, _, policy, policy_for = planner.step(0)
    assert policy.plan.goal == pytest.approx(HERE.position, abs=0.08) and policy_for == goal.id


def test_an_obstacle_enters_the_plan_when_it_stays_and_leaves_when_it_is_gone():
    planner, cluttered = planner_for(HALL), room(6, 4, (3, 1.5, 3.5, 2.5))
    clear = planner.step(0).policy.plan
    assert not watch(planner, cluttered, 0, 1) + watch(planner, HALL, 1.2, 1)
    spot = int(clear.grid.index_at(2.9 + 2j))
    assert watch(planner, cluttered, 2.4, 3)[-1].row_of(spot) is None
    assert np.array_equal(watch(planner, HALL, 5.7, 2)[-1].indices, clear.indices)


def test_a_goal_in_a_sealed_room_is_refused():
    site = room(6, 4, (3, 0, 3.1, 4))
    planner = planner_for(site)
    watch(planner, site, 0, 0.3)
    assert planner.goal.state == 'refused' and 'no way' in planner.goal.reason


def test_a_new_mask_keeps_the_goal_and_changes_its_plan():
    planner = planner_for(HALL)
    goal, _, policy, _ = planner.step(0)
    planner.set_keepout(room(6, 4, (3, 0, 3.5, 3)))
    output, spot = planner.step(0), int(policy.plan.grid.index_at(3.2 + 2j))
    assert output.goal == goal and policy.plan.row_of(spot) and not output.policy.plan.row_of(spot)


def test_without_a_goal_it_solves_for_the_maps_own_dock_or_says_why_not():
    planner = Planner({'level': 'grid'})
    planner.set_map(parse_layout('S..D'))
    goal, _, policy, _ = planner.step(0)
    assert goal is None and policy.plan.goal == 3.5 + 0.5j
    planner.set_map(parse_layout('S.#D'))
    with pytest.raises(InputError, match='no way'):
        planner.step(0)


@pytest.mark.parametrize(
    ('frame', 'state'), [('/map', 'active'), ('r1/map', 'active'), ('r2/map', 'refused')]
)
def test_a_goals_frame_may_carry_our_own_namespace_and_no_other(frame, state):
    planner = Planner({}, namespace='/r1')
    planner.request_goal(GoalRequest(THERE, 1, frame), 0, 0)
    assert planner.goal.state == state
