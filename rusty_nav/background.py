"""Slow work, such as a search or a solve. A node submits it to a thread."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

type Submit = Callable[[Callable[[], Any]], Future[Any]]


def run_into(work: Callable[[], Any], future: Future[Any]) -> None:
    try:
        future.set_result(work())
    except Exception as error:  # as on a thread, whoever asks for the result gets it
        future.set_exception(error)


def run_now(work: Callable[[], Any]) -> Future[Any]:
    future: Future[Any] = Future()
    run_into(work, future)
    return future
