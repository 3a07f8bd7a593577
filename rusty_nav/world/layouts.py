"""Maps that are typed as characters: our text layouts, and MovingAI's benchmark grids."""

import numpy as np

from rusty_nav.arrays import Ints
from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose
from rusty_nav.world.grid import Grid, check_size
from rusty_nav.world.occupancy import FREE, LAYOUT_RESOLUTION, OCCUPIED, OccupancyMap

MOVINGAI_HEADER_LINES = 4
MAX_LINES = 1_000_000


def parse_layout(text: str) -> OccupancyMap:
    """Read `#` shelf, `.` floor, `S` start and `D` dock. The first row is north."""
    symbols = _symbols(_numbered_lines(text), allowed='#.SD')
    grid, pixels = _grid_and_pixels(symbols, floor='.SD')
    return OccupancyMap(grid, pixels, _marked(symbols, grid, 'S'), _marked(symbols, grid, 'D'))


def parse_movingai(text: str) -> OccupancyMap:
    """Read a MovingAI grid. Ground and swamp are floor; trees and water are not."""
    lines = _numbered_lines(text)
    header = {
        key: rest for key, *rest in (row.split() for _, row in lines[:MOVINGAI_HEADER_LINES] if row)
    }
    try:
        (height,) = map(int, header['HEIGHT'])
        (width,) = map(int, header['WIDTH'])
        () = header['MAP']
    except (KeyError, ValueError):
        raise InputError('a MovingAI map starts with the lines type, height, width, map') from None
    check_size(width, height)
    symbols = _symbols(lines[MOVINGAI_HEADER_LINES:], allowed='.GS@OTW')
    if symbols.shape != (height, width):
        rows, columns = symbols.shape
        raise InputError(f'the header says {width} × {height} cells, but {columns} × {rows} follow')
    return OccupancyMap(*_grid_and_pixels(symbols, floor='.GS'))


def _numbered_lines(text: str) -> list[tuple[int, str]]:
    if text.count('\n') > MAX_LINES:
        raise InputError(f'the file is past the limit of {MAX_LINES:,} lines')
    body = text.lstrip()
    if not body:
        raise InputError('the file is empty')
    first_number = len((text[: len(text) - len(body)] + '.').splitlines())
    return list(
        enumerate((row.strip() for row in body.rstrip().upper().splitlines()), first_number)
    )


def _symbols(lines: list[tuple[int, str]], allowed: str) -> Ints:
    if not lines:
        raise InputError('the map has no rows')
    width = len(lines[0][1])
    check_size(width, len(lines))
    remove_allowed = str.maketrans('', '', allowed)
    for number, row in lines:
        if strays := row.translate(remove_allowed):
            place = f'line {number}, column {row.index(strays[0]) + 1}'
            raise InputError(f'{place}: {strays[0]!r} is none of {" ".join(allowed)}')
        if len(row) != width:
            raise InputError(f'line {number} has {len(row)} cells, but the first row has {width}')
    south_first = ''.join(row for _, row in reversed(lines))
    return np.frombuffer(south_first.encode(), np.uint8).reshape(len(lines), width)


def _grid_and_pixels(symbols: Ints, floor: str) -> tuple[Grid, Ints]:
    pixel_of_symbol = np.full(256, OCCUPIED, np.int8)
    pixel_of_symbol[list(floor.encode())] = FREE
    rows, columns = symbols.shape
    return Grid(rows, columns, LAYOUT_RESOLUTION, Pose()), pixel_of_symbol[symbols]


def _marked(symbols: Ints, grid: Grid, letter: str) -> complex | None:
    indices = np.flatnonzero(symbols == ord(letter))
    if len(indices) > 1:
        raise InputError(f'{letter} stands {len(indices)} times, and a map has at most one')
    return complex(grid.centres(int(indices[0]))) if len(indices) else None
