"""The solver's active set, kept as small square tiles so that growing it is cheap."""

import numpy as np

from rusty_nav.arrays import Ints
from rusty_nav.planning.solver.bellman import TILE, ValueField


class Tiles:
    """Converts between cells of a field and its TILE × TILE squares, both by flat index."""

    def __init__(self, field: ValueField) -> None:
        self._movers, self._width = field.movers, field.shape[1]
        self._columns = self._width // TILE
        tile_rows = field.movers.view(f'u{TILE}').reshape(-1, TILE, self._columns)
        self._in_use = tile_rows.any(axis=1).ravel()
        self._slot = np.zeros(len(self._in_use), np.intp)
        row, column = np.divmod(np.arange(TILE * TILE), TILE)
        offsets = row * self._width + column
        self._colours = [offsets[(row + column) % 2 == colour] for colour in (0, 1)]

    def diamond(self, layers: int) -> Ints:
        """Offsets to the tiles that hold everything within so many moves."""
        radius = -(-layers // TILE)
        row, column = np.indices((2 * radius + 1,) * 2) - radius
        return (row * self._columns + column)[abs(row) + abs(column) <= radius][:, None]

    def around(self, cells: Ints, diamond: Ints) -> Ints:
        """The tiles near these cells, with repeats. Wrapping round an edge only adds spare work."""
        row, column = np.divmod(cells, self._width)
        return (self._distinct(row // TILE * self._columns + column // TILE) + diamond).ravel()

    def cells_by_colour(self, tiles: Ints) -> list[Ints]:
        """The cells that can move in these tiles: those of one chessboard colour, and the rest."""
        tiles = tiles % len(self._in_use)
        row, column = np.divmod(np.sort(self._distinct(tiles[self._in_use[tiles]])), self._columns)
        corners = ((row * self._width + column) * TILE)[:, None]
        colours = ((corners + offsets).ravel() for offsets in self._colours)
        return [cells[self._movers[cells]] for cells in colours]

    def _distinct(self, tiles: Ints) -> Ints:
        order = np.arange(len(tiles))
        self._slot[tiles] = order  # of several writes to one slot, one stays
        return tiles[self._slot[tiles] == order]
