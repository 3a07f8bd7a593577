"""Writing files so that no input, old file or result is lost."""

import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import Self

from rusty_nav.cli.options import Given, flag
from rusty_nav.cli.views.terminal import tell
from rusty_nav.errors import InputError
from rusty_nav.parameters import YAML_ENDINGS
from rusty_nav.world.map_files import files_of
from rusty_nav.world.map_server import image_path


class Outputs:
    """Checks every output before the work starts. A failed write does not stop the others."""

    def __init__(self, given: Given, bag: Path | None = None) -> None:
        self._paths = {name: path for name, path in given.items() if isinstance(path, Path)}
        self._failures: list[str] = []
        inputs = [
            path for name in ('map', 'keepout') if given.get(name) for path in files_of(given[name])
        ]
        inputs += [Path(given['params_file']).expanduser()] if 'params_file' in given else []
        inputs += [bag] if bag else []
        taken = dict.fromkeys(inputs, 'it would overwrite an input')
        for name, path in self._paths.items():
            if reason := _objection(path, taken):
                raise InputError(f'{flag(name)} {path}: {reason}')
            taken[path] = f'it would overwrite that of {flag(name)}'

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, _error: object, _trace: TracebackType | None) -> None:
        if self._failures and kind is None:
            raise InputError('; '.join(self._failures))

    def write(self, name: str, writer: Callable[[Path], object]) -> None:
        """If this output was asked for, have it written beside its place, then moved in whole."""
        if (path := self._paths.get(name)) is None:
            return
        try:
            if _is_stream(path):
                writer(path)
            else:
                _replace(path.resolve(), path.suffix, writer)
        except OSError as error:
            self._failures.append(f'{flag(name)} {path} was not written: {error.strerror or error}')
        else:
            if name in ('plot', 'animate'):
                tell(f'drew {path}')


def _is_stream(path: Path) -> bool:
    return (
        path.exists() and not path.is_file() or path.parts[:2] == ('/', 'dev') and path.is_symlink()
    )


def _replace(path: Path, ending: str, writer: Callable[[Path], object]) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent, prefix='.rusty-nav-') as folder:
        draft = Path(folder, f'draft{ending}')
        writer(draft)
        with draft.open('rb') as file:
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)


def _objection(path: Path, taken: dict[Path, str]) -> str | None:
    if _is_stream(path):
        return None
    place = path.resolve()
    for other, reason in taken.items():
        if _same(place, other) or (
            other.is_dir() and place.exists() and other.resolve() in place.parents
        ):
            return reason
    if place.exists():
        for description in place.parent.iterdir():
            with suppress(InputError, OSError):
                if description.suffix.lower() in YAML_ENDINGS and _same(
                    place, image_path(description)
                ):
                    return f'it would overwrite the image of the map {description.name}'
        if not os.access(place, os.W_OK):
            return 'it is write-protected'
    try:
        tempfile.TemporaryFile(dir=place.parent).close()
    except OSError as error:
        return f'its folder cannot be written ({error.strerror})'
    return None


def _same(place: Path, other: Path) -> bool:
    return place == other.resolve() or (place.exists() and other.exists() and place.samefile(other))
