"""Slow work, such as a search or a solve: on a thread in a node, and at once everywhere else."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

type Submit = Callable[[Callable[[], Any]], Future[Any]]


def run_now(work: Callable[[], Any]) -> Future[Any]:
    future: Future[Any] = Future()
    try:
        future.set_result(work())
    except Exception as error:  # as on a thread, whoever asks for the result gets it
        future.set_exception(error)
    return future
