"""A map's image as 8-bit greys, whatever its own depth."""

import math
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from rusty_nav.arrays import Ints, Mask
from rusty_nav.errors import InputError
from rusty_nav.world.grid import MAX_PIXELS, check_size

NEVER_SEEN_GREY = 205  # what map savers write for unknown space


def read_image(path: Path) -> tuple[Ints, Mask | None]:
    """The image's luma, and which of its pixels are not opaque."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter('ignore', Image.DecompressionBombWarning)  # we have our own limit
            with Image.open(path) as image:
                check_size(*image.size)
                return _greys(image, path)
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError(f'the image {path} is past the limit of {MAX_PIXELS:,} pixels') from None
    except (OSError, ValueError, SyntaxError) as error:
        cause = getattr(error, 'strerror', None) or f'it is truncated or damaged ({error})'
        raise InputError(f'cannot read the image {path}: {cause}') from None


def _greys(image: Any, path: Path) -> tuple[Ints, Mask | None]:
    if image.mode == 'F' or (image.mode == 'I' and image.format == 'TIFF'):
        raise InputError(f'the image {path} holds numbers of no known scale; save it as 8-bit grey')
    if image.mode.startswith('I'):
        wide, clear = np.asarray(image), image.info.get('transparency')
        # The high byte is right whether greys were widened by 256 or by 257.
        return (wide >> 8).astype(np.uint8), None if clear is None else wide == clear
    if 'A' in image.mode or 'transparency' in image.info:
        grey, alpha = image.convert('RGBA').convert('LA').split()
        return np.asarray(grey), np.asarray(alpha) < 255
    white = _white_of(image)
    greys = np.array(image.convert('L'))
    # With fewer than 255 levels, the never-seen grey was saved as one of the two beside it.
    exact = NEVER_SEEN_GREY * white / 255
    for level in {math.floor(exact), round(exact)} - {0, white}:
        greys[greys == round(level / white * 255)] = NEVER_SEEN_GREY
    return greys, None


def _white_of(image: Any) -> int:
    """The maximum in a PGM's header, which Pillow scales to 255."""
    if image.format != 'PPM' or image.mode == '1':
        return 255
    decoder, _, _, arguments = image.tile[0]
    return 255 if decoder == 'raw' else int(min(arguments[-1], 255))
