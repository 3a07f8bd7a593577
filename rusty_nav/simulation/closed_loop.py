"""The velocity level's closed loop without ROS, on the objects that the nodes use."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rusty_nav.control.controller import Controller
from rusty_nav.control.driver import Command
from rusty_nav.localization.localizer import Localizer
from rusty_nav.localization.pose_filter import PoseFilter
from rusty_nav.localization.wall_map import WallMap
from rusty_nav.parameters import Driving, Localizing
from rusty_nav.planning.goals import REACHED, Goal, reconcile
from rusty_nav.planning.plan import Plan
from rusty_nav.planning.replanner import Planner
from rusty_nav.sensing.scans import Scan
from rusty_nav.simulation.drive_base import TICKS_PER_SCAN
from rusty_nav.simulation.scores import DriveScore
from rusty_nav.simulation.velocity_world import Episode, VelocityWorld
from rusty_nav.world.belief import Belief


@dataclass(frozen=True, eq=False)
class Moment:
    """One scan's worth of the loop, for whoever watches."""

    scan: Scan
    belief: Belief
    plan: Plan | None
    command: Command


class ClosedLoop:
    def __init__(
        self,
        world: VelocityWorld,
        driving: Driving,
        localizing: Localizing,
        *,
        oracle: bool = False,
    ) -> None:
        self.world = world
        self._driving = driving
        self._oracle = oracle
        model = world.model
        self.controller = Controller(model, world.limits, driving)
        self.localizer = Localizer(
            PoseFilter(WallMap(world.site), model, localizing), self.controller.odometry
        )
        self.planner = Planner(world.cells, model)
        self._plan: Plan | None = None

    def begin(self, number: int) -> Episode:
        """Start an episode with no knowledge of the pose or of obstacles."""
        episode = self.world.begin(number)
        self.localizer.filter.forget()
        self.planner = Planner(self.world.cells, self.world.model)
        self.planner.set_goal(Goal(episode.goal))
        return episode

    def step(self) -> Moment:
        base, controller, planner = self.world.base, self.controller, self.planner
        for _ in range(TICKS_PER_SCAN):
            base.tick()
            controller.odometry.add(base.time, base.encoders.pose)
        now, scan = base.time, base.scan(base.time)
        belief = self._belief(scan)
        planner.set_goal(reconcile(planner.goal, controller.goal))
        if planner.wants_to_look(now):
            planner.observe(scan, belief, now)
        if solved := planner.poll():
            self._plan = solved.plan
            controller.set_plan(solved.plan, solved.goal.id)
        controller.hear_planner(planner.goal, now)
        controller.hear_odometry(now)
        controller.add_scan(scan, now)
        controller.set_belief(belief, now)
        command = controller.command(now)
        base.command(command.velocity)
        return Moment(scan, belief, self._plan, command)

    def _belief(self, scan: Scan) -> Belief:
        if self._oracle:
            pose = self.world.base.pose
            return Belief(
                scan.stamp, np.array([pose.position]), np.array([pose.yaw]), np.ones(1), np.zeros(1)
            )
        self.localizer.add_scan(scan)
        return next(self.localizer.fixes()).belief

    def moments(self, episode: Episode) -> Iterator[Moment]:
        """Step until the goal ends or the episode's time is up."""
        while self.world.base.time < episode.deadline:
            yield self.step()
            if self.controller.goal and not self.controller.goal.active:
                return

    def score(self, episode: Episode) -> DriveScore:
        reported = self.controller.goal is not None and self.controller.goal.state == REACHED
        return self.world.score(episode, reported, self._driving.goal_tolerance)

    def run(self, episodes: int) -> Iterator[DriveScore]:
        for number in range(episodes):
            episode = self.begin(number)
            for _ in self.moments(episode):
                pass
            yield self.score(episode)
