"""What the localizers of the two levels have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from rusty_nav.arrays import Floats
from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose
from rusty_nav.sensing.observation import Observation
from rusty_nav.world.belief import Belief
from rusty_nav.world.grid import OFF_GRID
from rusty_nav.world.occupancy import OccupancyMap


@dataclass(frozen=True, eq=False)
class Estimate:
    """A belief, and its best pose if it has any. The covariance covers the whole belief."""

    belief: Belief
    pose: Pose | None
    covariance: Floats | None
    map_to_odom: Pose | None
    observation: Observation | None = None  # that was matched for it


class BaseLocalizer(ABC):
    """An initial pose that comes before the map waits for it."""

    def __init__(self) -> None:
        self.site: OccupancyMap | None = None
        self._initial_pose: tuple[Pose, Floats] | None = None

    def set_map(self, site: OccupancyMap) -> None:
        self._use_map(site)
        self.site = site
        waiting, self._initial_pose = self._initial_pose, None
        if waiting and site.grid.index_at(waiting[0].position) != OFF_GRID:
            self._start_at(*waiting)

    def set_initial_pose(self, pose: Pose, covariance: Floats) -> None:
        if self.site is None:
            self._initial_pose = pose, covariance
        elif self.site.grid.index_at(pose.position) == OFF_GRID:
            raise InputError(f'({pose.x:g}, {pose.y:g}) is off the map')
        else:
            self._start_at(pose, covariance)

    @abstractmethod
    def forget(self) -> None:
        """Start again from a uniform belief."""

    @abstractmethod
    def look_again(self) -> None:
        """Count the next scan as a new view, though the robot has not moved."""

    @abstractmethod
    def _use_map(self, site: OccupancyMap) -> None: ...

    @abstractmethod
    def _start_at(self, pose: Pose, covariance: Floats) -> None: ...
