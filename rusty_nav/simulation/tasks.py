"""Where an episode starts and where it docks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rusty_nav.arrays import Ints
from rusty_nav.errors import InputError
from rusty_nav.world.cells import Cells


@dataclass(frozen=True, eq=False)
class Tasks:
    """A start or goal that is None is drawn, among the cells that connect to the other."""

    cells: Cells
    start: complex | None
    goal: complex | None

    @cached_property
    def room(self) -> Ints:
        """The states that episodes take place in."""
        rooms = self.cells.rooms()[self.cells.free]
        ends = {'start': self.start, 'goal': self.goal}
        given = {
            rooms[self.cells.state_at(at, role)] for role, at in ends.items() if at is not None
        }
        if len(given) > 1:
            raise InputError('the goal cannot be reached from the start: no way connects them')
        room = np.flatnonzero(
            rooms == (given.pop() if given else np.bincount(rooms, minlength=1).argmax())
        )
        if len(room) < 2:
            raise InputError('the robot has no room to move: no two free cells connect')
        return room

    def with_goal(self, goal: complex) -> 'Tasks':
        """The same tasks with this dock. If it is the start's own cell, the start is drawn."""
        on_start = (
            self.start is not None
            and len({*self.cells.grid.index_at(np.array([self.start, goal]))}) == 1
        )
        tasks = Tasks(self.cells, None if on_start else self.start, goal)
        if self.cells.state_at(goal, 'goal') not in self.room:
            raise InputError('the goal cannot be reached: no way connects it to the robot')
        return tasks

    def draw_dock(self, rng: np.random.Generator) -> int:
        if self.goal is not None:
            return self.cells.state_at(self.goal, 'goal')
        taken = -1 if self.start is None else self.cells.state_at(self.start, 'start')
        return int(rng.choice(self.room[self.room != taken]))

    def draw_starts(self, dock: int, count: int, rng: np.random.Generator) -> Ints:
        elsewhere = self.room[self.room != dock]
        if self.start is None:
            return rng.choice(elsewhere, count)
        return np.full(count, self.cells.state_at(self.start, 'start'))

    def position(self, state: int) -> complex:
        return complex(self.cells.grid.centres(self.cells.indices[state]))
