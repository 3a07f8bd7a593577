"""Printing results. Only the result goes to standard output."""

import json
import math
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from rusty_nav.errors import printable


def tell(text: object) -> None:
    print(f'rusty-nav: {printable(text)}', file=sys.stderr)


def warn(text: str) -> None:
    tell(f'warning: {text}')


def spelled(value: Any) -> str:
    if value is None:
        return '-'
    if isinstance(value, float):
        return f'{value:.6g}' if abs(value) < 1 else f'{value:.8g}'
    return f'{value:,}' if isinstance(value, int) else printable(value)


def show(result: Mapping[str, Any], as_json: bool) -> None:
    """What is not finite is null, because JSON has no infinity."""
    result = {
        key: None if isinstance(value, float) and not math.isfinite(value) else value
        for key, value in result.items()
    }
    if as_json:
        print(json.dumps(result))
    else:
        width = max(map(len, result))
        print(
            '\n'.join(
                f'{key.replace("_", " "):{width}}  {spelled(value)}'
                for key, value in result.items()
            )
        )


@contextmanager
def progress(label: str) -> Iterator[Callable[[float], None]]:
    """A function to tell the share that is done. It shows only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda share: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=1)
        yield lambda share: bar.update(task, completed=share)
