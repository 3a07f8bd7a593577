import numpy as np

from rusty_nav.control.policies import most_likely, qmdp, voting
from rusty_nav.geometry.poses import Pose
from rusty_nav.planning.plan import Plan
from rusty_nav.world.grid import Grid


def test_the_three_policies_can_each_choose_differently():
    q = np.array([[10.0, 0, 9], [0, 10, 9], [0, 10, 9]])
    plan = Plan(Grid(1, 3, 1.0, Pose()), np.arange(3), q, q.max(axis=1), q.argmax(axis=1), 0.0)
    beliefs = np.array([[0.4, 0.3, 0.3], [1, 0, 0]])
    assert [policy(plan)(beliefs).tolist() for policy in (most_likely, voting, qmdp)] == [
        [0, 0],
        [1, 0],
        [2, 0],
    ]
