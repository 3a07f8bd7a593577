from concurrent.futures import CancelledError, Future

import numpy as np
import pytest
from support.drives import Tracker
from support.worlds import room

from rusty_nav.geometry.poses import Pose
from rusty_nav.parameters import Model
from rusty_nav.planning.goals import CANCELLED, REFUSED, Goal, reconcile
from rusty_nav.planning.replanner import Planner
from rusty_nav.world.belief import Belief
from rusty_nav.world.cells import make_cells

HALL, HERE, THERE = room(6, 4), Pose(1, 2, 0), Pose(5, 2, 0)


def planner_for(site, **options):
    planner = Planner(make_cells(site, Model()), Model(), **options)
    planner.set_goal(Goal(THERE))
    return planner


def watch(planner, world, since, seconds):
    """Show the planner a world from HERE, and return the plans that it makes."""
    scan, plans = Tracker(world).scan(HERE), []
    belief = Belief(0, np.array([HERE.position]), np.zeros(1), np.ones(1), np.zeros(1))
    for now in np.arange(since, since + seconds, 0.3):
        plans += [planner.poll()]
        planner.observe(scan, belief, now)
    return [solved.plan for solved in [*plans, planner.poll()] if solved]


def test_the_newest_goal_wins_and_the_older_solve_is_abandoned():
    queued = []
    planner = planner_for(
        HALL, submit=lambda work: queued.append((work, Future())) or queued[-1][1]
    )
    planner.set_goal(Goal(HERE))
    (older, _), (newer, future) = queued
    with pytest.raises(CancelledError):
        older()
    future.set_result(newer())
    assert planner.poll().plan.goal == pytest.approx(HERE.position, abs=0.08)


def test_an_obstacle_enters_the_plan_when_it_stays_and_leaves_when_it_is_gone():
    planner, cluttered = planner_for(HALL), room(6, 4, (3, 1.5, 3.5, 2.5))
    clear = planner.poll().plan
    assert not watch(planner, cluttered, 0, 1) + watch(planner, HALL, 1, 1)
    spot = int(clear.grid.index_at(2.9 + 2j))
    assert watch(planner, cluttered, 2, 3)[-1].row_of(spot) is None
    assert np.array_equal(watch(planner, HALL, 5, 2)[-1].indices, clear.indices)


def test_a_goal_in_a_sealed_room_is_refused():
    site = room(6, 4, (3, 0, 3.1, 4))
    planner = planner_for(site)
    watch(planner, site, 0, 0.3)
    assert planner.goal.state == REFUSED and 'no way' in planner.goal.reason


def test_an_ended_goal_is_never_resumed_and_an_active_one_survives_a_restart():
    goal, newer = Goal(HERE), Goal(THERE)
    cancelled = goal.ended(CANCELLED)
    assert reconcile(goal, cancelled) == reconcile(cancelled, goal) == cancelled
    assert reconcile(None, goal) == reconcile(goal, None) == goal
    assert reconcile(newer, cancelled) == newer
