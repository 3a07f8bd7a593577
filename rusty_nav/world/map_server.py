"""Maps in the format of Nav2's map_server: a YAML file that describes an image."""

import math
import reprlib
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from rusty_nav.arrays import Ints
from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.transforms import MAX_COORDINATE
from rusty_nav.world.grid import RESOLUTIONS, Grid
from rusty_nav.world.map_images import NEVER_SEEN_GREY, read_image
from rusty_nav.world.occupancy import FREE, OCCUPIED, UNKNOWN, OccupancyMap
from rusty_nav.yaml_files import read_mapping

TRUTH = {'1': True, 'true': True, 'yes': True, '0': False, 'false': False, 'no': False}


def read_map_server(path: Path) -> OccupancyMap:
    description = read_mapping(path)
    resolution = _number('resolution', _entry(description, 'resolution'), *RESOLUTIONS)
    origin = _entry(description, 'origin', list)
    if len(origin) != 3:
        raise InputError(f'origin must be [x, y, yaw], not {reprlib.repr(origin)}')
    if str(origin[2]).lower().strip('+-.') == 'nan':
        raise InputError(
            f"the origin's yaw is {origin[2]}, as some map savers write for 0; if the map is not "
            f'turned, write "origin: [{origin[0]}, {origin[1]}, 0]"'
        )
    pose = Pose(*(_number('origin', part, -MAX_COORDINATE, MAX_COORDINATE) for part in origin))
    pixel_of_grey = _pixel_of_grey(description)
    image = image_path(path)
    name = PureWindowsPath(image).name  # which splits at either kind of slash
    if not image.exists() and name and (path.parent / name).is_file():
        raise InputError(
            f'there is no image {image}, but one beside this file; write "image: {name}"'
        )
    grey, see_through = read_image(image)
    pixels = pixel_of_grey[grey[::-1]]
    if see_through is not None:
        pixels[see_through[::-1]] = UNKNOWN
    rows, columns = pixels.shape
    return OccupancyMap(Grid(rows, columns, resolution, pose), pixels)


def image_path(path: Path) -> Path:
    return path.parent / str(_entry(read_mapping(path), 'image'))


def _entry(description: dict[str, Any], key: str, kind: type = str, default: Any = None) -> Any:
    value = description.get(key) or default
    if value is None:
        raise InputError(f'{key} is missing')
    if not isinstance(value, kind):
        expected = 'a list' if kind is list else 'a single value'
        raise InputError(f'{key} must be {expected}, not {reprlib.repr(value)}')
    return value


def _number(key: str, text: Any, low: float, high: float) -> float:
    try:
        value = float(text)
    except (TypeError, ValueError):
        value = math.nan
    if not low <= value <= high:
        raise InputError(
            f'{key} must be a number from {low:g} to {high:g}, not {reprlib.repr(text)}'
        )
    return value


def _choice(description: dict[str, Any], key: str, choices: list[str], default: str) -> str:
    value = _entry(description, key, default=default).lower()
    if value not in choices:
        raise InputError(f'{key} must be one of {", ".join(choices)}, not {reprlib.repr(value)}')
    return str(value)


def _pixel_of_grey(description: dict[str, Any]) -> Ints:
    """The occupancy that each of the 256 greys stands for."""
    mode = _choice(description, 'mode', ['trinary', 'scale', 'raw'], 'trinary')
    negate = TRUTH[_choice(description, 'negate', list(TRUTH), '0')]
    grey = np.arange(256)
    if mode == 'raw':
        return np.where(grey <= OCCUPIED, grey, UNKNOWN).astype(np.int8)
    free, occupied = (
        _number(key, _entry(description, key), 0, 1) for key in ('free_thresh', 'occupied_thresh')
    )
    if free > occupied:
        raise InputError(f'free_thresh {free:g} is above occupied_thresh {occupied:g}')
    darkness = grey / 255 if negate else 1 - grey / 255
    scaled = np.rint(np.interp(darkness, [free, occupied], [FREE, OCCUPIED]))
    between = scaled if mode == 'scale' else UNKNOWN
    pixels = np.where(darkness >= occupied, OCCUPIED, np.where(darkness <= free, FREE, between))
    if mode == 'trinary':
        pixels[NEVER_SEEN_GREY] = UNKNOWN
    return pixels.astype(np.int8)
