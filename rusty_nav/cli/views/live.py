"""The warehouse, the belief and the robot, drawn in characters."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
from rich.text import Text

from rusty_nav.errors import printable
from rusty_nav.geometry.poses import Pose
from rusty_nav.simulation.scores import summarize
from rusty_nav.world.grid import OFF_GRID, Grid
from rusty_nav.world.occupancy import OCCUPIED, OccupancyMap
from rusty_nav.world.slip import nearest_action

if TYPE_CHECKING:
    from rusty_nav.ros.tools.simulation import Snapshot

LINES_OF_TEXT = 5
SHELF, FLOOR, UNSEEN = ('██', 'grey50'), (' ·', 'grey35'), ('  ', '')
SHADES = [(0.5, '▓▓'), (0.1, '▒▒'), (0.005, '░░')]
ROBOT = '▲▶▼◀'


class LiveView:
    def __init__(self, site: OccupancyMap, width: int, height: int, episodes: int) -> None:
        known = site.pixels >= 0
        rows, columns = (np.flatnonzero(known.any(axis=axis)) for axis in (1, 0))
        south, west = (int(seen[0]) if len(seen) else 0 for seen in (rows, columns))
        pixels = site.pixels[south : rows.max(initial=0) + 1, west : columns.max(initial=0) + 1]
        merged = math.ceil(
            max(len(pixels) / max(height - LINES_OF_TEXT, 4), pixels.shape[1] / max(width // 2, 4))
        )
        for axis in (0, 1):
            pixels = np.maximum.reduceat(pixels, np.arange(0, pixels.shape[axis], merged), axis)
        size = site.grid.resolution
        corner = site.grid.origin.then(Pose(west * size, south * size))
        self._grid = Grid(len(pixels), pixels.shape[1], merged * size, corner)
        self._background = [
            SHELF if value == OCCUPIED else FLOOR if value >= 0 else UNSEEN for value in pixels.flat
        ]
        self._episodes = episodes

    def render(self, snapshot: Snapshot) -> Text:
        grid, squares = self._grid, [*self._background, UNSEEN]  # the spare square takes OFF_GRID
        if snapshot.belief is not None:
            mass = np.bincount(
                grid.index_at(snapshot.belief.positions) - OFF_GRID,
                snapshot.belief.probabilities,
                1,
            )[1:]
            for least, shade in reversed(SHADES):
                for index in np.flatnonzero(mass >= least).tolist():
                    squares[index] = shade, 'cyan'
        squares[grid.index_at(snapshot.goal)] = ' D', 'bold green'
        if snapshot.pose is not None:
            index = int(grid.index_at(snapshot.pose.position))
            under, style = squares[index]
            squares[index] = (
                (under[0] if style == 'cyan' else ' ')
                + ROBOT[nearest_action(snapshot.pose.yaw - grid.origin.yaw)],
                'bold yellow',
            )
        text = Text(no_wrap=True)
        for row in reversed(range(grid.rows)):
            text.append_tokens(
                [*squares[row * grid.columns : (row + 1) * grid.columns], ('\n', '')]
            )
        text.append_tokens(
            [('▶ robot  ', 'bold yellow'), ('D dock  ', 'bold green'), ('░▒▓ belief\n', 'cyan')]
        )
        summary = summarize(snapshot.scores)
        so_far = (
            f', {summary["dock_rate"]:.0%} docked, mean return {summary["mean_return"]:.1f}'
            if snapshot.scores
            else ''
        )
        episode = min(len(snapshot.scores) + 1, self._episodes)
        return text.append(
            f'episode {episode} of {self._episodes}{so_far}\n{printable(snapshot.status)}'
        )
