"""Loading a map in any of the formats, chosen by the file's ending."""

from pathlib import Path

from rusty_nav.errors import InputError
from rusty_nav.parameters import REFERENCE_MAP, YAML_ENDINGS
from rusty_nav.world.grid import MAX_PIXELS
from rusty_nav.world.layouts import parse_layout, parse_movingai
from rusty_nav.world.map_server import image_path, read_map_server
from rusty_nav.world.occupancy import OccupancyMap

TEXT_PARSERS = {'.txt': parse_layout, '.map': parse_movingai}


def load_map(name: str | Path = REFERENCE_MAP) -> OccupancyMap:
    """Load a file, or the reference warehouse. An InputError names the file and the cause."""
    reference = Path(__file__).with_name('reference_warehouse.txt')
    try:
        return _read(reference if name == REFERENCE_MAP else Path(name).expanduser())
    except InputError as error:
        raise InputError(f'{name}: {error}') from None
    except UnicodeDecodeError:
        raise InputError(f'{name}: the file is not UTF-8 text') from None
    except OSError as error:
        raise InputError(f'{name}: {error.strerror}') from None


def files_of(name: str) -> list[Path]:
    """The files that a map, which has been loaded, consists of."""
    path = Path(name).expanduser()
    return [path, image_path(path)] if path.suffix.lower() in YAML_ENDINGS else [path]


def _read(path: Path) -> OccupancyMap:
    ending = path.suffix.lower()
    if ending in YAML_ENDINGS:
        return read_map_server(path)
    if ending not in TEXT_PARSERS:
        raise InputError("a map is a .txt layout, a MovingAI .map, or an image's .yaml file")
    if path.stat().st_size > MAX_PIXELS:
        raise InputError(f'the file is past the limit of {MAX_PIXELS:,} characters')
    return TEXT_PARSERS[ending](path.read_text(encoding='utf-8-sig'))
