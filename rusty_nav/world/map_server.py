"""Maps in the format of Nav2's map_server: a YAML file that describes an image."""

import math
import reprlib
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from rusty_nav.arrays import Ints, Mask
from rusty_nav.errors import InputError
from rusty_nav.geometry.poses import Pose
from rusty_nav.geometry.transforms import MAX_COORDINATE
from rusty_nav.world.grid import MAX_PIXELS, RESOLUTIONS, Grid, check_size
from rusty_nav.world.occupancy import FREE, OCCUPIED, UNKNOWN, OccupancyMap
from rusty_nav.yaml_files import read_mapping

NEVER_SEEN_GREY = 205  # what map savers write for unknown space
TRUTH = {'1': True, 'true': True, 'yes': True, '0': False, 'false': False, 'no': False}


def read_map_server(path: Path) -> OccupancyMap:
    description = read_mapping(path)
    resolution = _number('resolution', _entry(description, 'resolution'), *RESOLUTIONS)
    origin = _entry(description, 'origin', list)
    if len(origin) != 3:
        raise InputError(f'origin must be [x, y, yaw], not {reprlib.repr(origin)}')
    pose = Pose(*(_number('origin', part, -MAX_COORDINATE, MAX_COORDINATE) for part in origin))
    pixel_of_grey = _pixel_of_grey(description)
    grey, see_through = _read_image(image_path(path))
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


def _read_image(path: Path) -> tuple[Ints, Mask | None]:
    """The image's luma, and which of its pixels are not opaque."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter('ignore', Image.DecompressionBombWarning)  # we have our own limit
            with Image.open(path) as image:
                check_size(*image.size)
                if image.mode.startswith('I'):
                    sixteen_bit = np.asarray(image).astype(np.uint32, copy=False)
                    return ((sixteen_bit + 128) // 257).astype(np.uint8), None
                if 'A' in image.mode or 'transparency' in image.info:
                    grey, alpha = image.convert('RGBA').convert('LA').split()
                    return np.asarray(grey), np.asarray(alpha) < 255
                return np.asarray(image.convert('L')), None
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError(f'the image {path} is past the limit of {MAX_PIXELS:,} pixels') from None
    except (OSError, ValueError, SyntaxError) as error:
        cause = getattr(error, 'strerror', None) or f'it is truncated or damaged ({error})'
        raise InputError(f'cannot read the image {path}: {cause}') from None
