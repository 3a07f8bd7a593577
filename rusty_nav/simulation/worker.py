"""A node's background thread, on simulated time."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from rusty_nav.background import run_into
from rusty_nav.world.grid import Grid

# About what a solve takes in docs/benchmarks.md. A search of the same map is quicker.
OVERHEAD, SECONDS_PER_CELL = 0.05, 1e-6


class SimulatedWorker:
    """Jobs run in turn. Each takes a time set by the map's size, so that runs are repeatable."""

    def __init__(self, grid: Grid) -> None:
        self._duration = OVERHEAD + SECONDS_PER_CELL * grid.rows * grid.columns
        self._jobs = deque[tuple[Callable[[], Any], Future[Any]]]()
        self._spent = 0.0

    def submit(self, work: Callable[[], Any]) -> Future[Any]:
        self._jobs.append((work, Future()))
        return self._jobs[-1][1]

    def advance(self, seconds: float) -> bool:
        """Let time pass. Return whether a job ended."""
        self._spent = self._spent + seconds if self._jobs else 0.0
        if self._spent < self._duration:
            return False
        self._spent = 0.0
        run_into(*self._jobs.popleft())
        return True
