"""The shortest path that the robot fits through, as the yardstick for the path that it takes."""

import itertools
import math

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from rusty_nav.arrays import Points
from rusty_nav.world.cells import Cells

REACH = 3  # cells; straight hops in 32 directions are at most 1.3% longer than any line


class ShortestPaths:
    def __init__(self, cells: Cells) -> None:
        self._cells = cells
        numbered = np.pad(
            np.where(cells.free, cells.free.cumsum().reshape(cells.free.shape) - 1, -1).astype(
                np.int32
            ),
            REACH,
            constant_values=-1,
        )
        width, here = numbered.shape[1], np.flatnonzero(numbered >= 0)
        sources, targets, lengths = [], [], []
        for row, column in itertools.product(range(REACH + 1), range(-REACH, REACH + 1)):
            if math.gcd(row, column) == 1 and (row, column) > (0, 0):
                passed = {
                    round(row * share) * width + round(column * share)
                    for share in (0.3, 0.49, 0.7, 1)
                }
                hops = here[np.all([numbered.take(here + step) >= 0 for step in passed], axis=0)]
                sources.append(numbered.take(hops))
                targets.append(numbered.take(hops + row * width + column))
                lengths.append(np.full(len(hops), math.hypot(row, column) * cells.grid.resolution))
        ends = np.concatenate(sources), np.concatenate(targets)
        one_way = sparse.csr_matrix((np.concatenate(lengths), ends), (len(here),) * 2)
        self._graph = one_way + one_way.T

    def between(self, start: complex, goal: complex) -> Points:
        first = self._cells.state_at(start, 'start')
        last = self._cells.state_at(goal, 'goal')
        _, onward = csgraph.dijkstra(self._graph, indices=last, return_predecessors=True)
        states = [first]
        while onward[states[-1]] >= 0:
            states.append(onward[states[-1]])
        return self._cells.grid.centres(self._cells.indices[states])
