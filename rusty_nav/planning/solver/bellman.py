"""The warehouse's Bellman operator, worked directly on the grid with no transition matrix.

Each cell holds its arrival value A = step_reward + γV: what a move into it is worth. The dock
holds dock_reward. A wall holds bump_reward − step_reward, because a blocked move is worth that
plus the mover's own A. Then for an action that is blocked with chance b,

    Q = kernel · (the four neighbours' entries) + b·A.

Relaxing solves A = step_reward + γ max Q for A, so bumping any number of times costs one update.
"""

import numpy as np

from rusty_nav.arrays import Floats, Ints, Mask
from rusty_nav.parameters import Model
from rusty_nav.world.cells import flat_steps
from rusty_nav.world.slip import slip_kernel

TILE = 4
CELLS_PER_BLOCK = 4096  # keeps a block in the processor's cache, and BLAS on one thread
LEAK = 1e-9  # keeps a leap's system regular where the greedy actions go round in circles
WALL_PATTERNS = np.arange(16) >> np.arange(4)[:, None] & 1  # direction × pattern


class ValueField:
    """Arrival values over the grid, walled all round and padded to whole tiles, as a flat array.

    With `actions`, each cell may take only that action, and the operator evaluates the policy.
    All rewards must then be negative.
    """

    def __init__(self, room: Mask, dock: int, model: Model, actions: Ints | None = None) -> None:
        self.model, self._inner = model, np.s_[1 : 1 + room.shape[0], 1 : 1 + room.shape[1]]
        self.shape = tuple(-(-(size + 2) // TILE) * TILE for size in room.shape)
        self.steps = flat_steps(self.shape[1])[:, None]
        self.movers = self._padded(room)
        self._cases = np.zeros(len(self.movers), np.uint8)
        for direction, step in enumerate(self.steps[:, 0]):
            self._cases |= np.roll(~self.movers, -step).view(np.uint8) << direction
        row, column = divmod(dock, room.shape[1])
        self.dock = (row + 1) * self.shape[1] + column + 1
        self.movers[self.dock] = False
        self.arrival = np.full(len(self.movers), model.bump_reward - model.step_reward)
        self.arrival[self.dock] = model.dock_reward

        self._kernel = slip_kernel(model.slip)
        self._blocked = self._kernel @ WALL_PATTERNS
        self._weights = np.c_[model.discount * self._kernel, np.full(4, model.step_reward)]
        with np.errstate(divide='ignore'):
            self._repeats = 1 / np.maximum(1 - model.discount * self._blocked, 0)
        self._fixed = actions is not None
        if actions is not None:
            self._cases |= self._padded(actions.astype(np.uint8) % 4) << 4
            self._blocked = np.tile(self._blocked, 4)
            chosen = np.eye(4, dtype=bool).repeat(16, axis=1)
            self._repeats = np.where(chosen, np.tile(self._repeats, 4), np.inf)

    def _padded(self, inner: Ints) -> Ints:
        padded = np.zeros(self.shape, inner.dtype)
        padded[self._inner] = inner
        return padded.ravel()

    def least_cost(self) -> float:
        """The least that any action here costs on average, counting docking as a step."""
        blocked = self._blocked[
            :, np.bincount(self._cases[self.movers], minlength=self._blocked.shape[1]) > 0
        ]
        costs = -blocked * self.model.bump_reward - (1 - blocked) * self.model.step_reward
        return float(costs.min(initial=np.inf))

    def q_values(self, cells: Ints) -> Floats:
        """Q of each action (rows) in each cell (columns)."""
        cases = self._cases[cells]
        q = self._kernel @ self.arrival.take(cells + self.steps)
        q += self._blocked.take(cases, axis=1) * self.arrival[cells]
        return np.where(np.arange(4)[:, None] == cases >> 4, q, -np.inf) if self._fixed else q

    def blocks(self, cells: Ints) -> list['Block']:
        parts = (cells[at : at + CELLS_PER_BLOCK] for at in range(0, len(cells), CELLS_PER_BLOCK))
        return [
            Block(part, part + self.steps, self._repeats.take(self._cases[part], axis=1))
            for part in parts
        ]

    def relax(self, blocks: list['Block'], sweeps: int, floor: float) -> None:
        """Update the blocks in turn. No value falls below the floor."""
        arrival, weights = self.arrival, self._weights
        for _ in range(sweeps):
            for block in blocks:
                arrival.take(block.neighbours, out=block.beside, mode='wrap')
                options = weights.dot(block.beside_and_one)
                options *= block.repeats
                arrival[block.cells] = np.maximum.reduce(options, axis=0, initial=floor)

    def leap(self, cells: Ints, floor: float) -> None:
        """Move these cells to the exact values of their greedy actions, given those around them.

        This step of policy iteration is for places where sweeps crawl, because the robot
        gets on only by a random walk.
        """
        from scipy import sparse  # slow to load, and most maps never come here
        from scipy.sparse.linalg import spsolve

        if not len(cells):
            return
        cells = np.sort(cells)
        q, discount = self.q_values(cells), self.model.discount
        actions, own = q.argmax(axis=0), np.arange(len(cells))
        residual = self.model.step_reward + discount * q.max(axis=0) - self.arrival[cells]
        neighbours = cells + self.steps
        place = np.searchsorted(cells, neighbours).clip(max=len(cells) - 1)
        chance = self._kernel[actions].T * (cells[place] == neighbours)
        direction, source = np.nonzero(chance)
        moves = sparse.csc_matrix(
            (chance[direction, source], (source, place[direction, source])), (len(cells),) * 2
        )
        leaving = 1 + LEAK - discount * self._blocked[actions, self._cases[cells]]
        system = sparse.csc_matrix((leaving, (own, own))) - discount * moves
        self.arrival[cells] = np.maximum(
            self.arrival[cells] + spsolve(system, residual, 'MMD_AT_PLUS_A'), floor
        )

    def rounding(self, values: Floats) -> Floats:
        """A bound on float64's error in one update of values of this size."""
        model = self.model
        return (
            4
            * np.finfo(float).eps
            * (abs(values) + abs(model.bump_reward) + abs(model.step_reward))
        )


class Block:
    """Cells of one chessboard colour, which are no neighbours and so can be updated at once."""

    def __init__(self, cells: Ints, neighbours: Ints, repeats: Floats) -> None:
        self.cells, self.neighbours, self.repeats = cells, neighbours, repeats
        self.beside_and_one = np.empty((5, len(cells)))
        self.beside_and_one[4] = 1
        self.beside = self.beside_and_one[:4]
