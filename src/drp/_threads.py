"""Running work in parallel, with a time limit, only once, or in another Python."""

import os
import sys
import threading
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")


def cores() -> int:
    """Return how many processor cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def parallel_map(
    work: Callable[[T], R], items: Sequence[T], at_once: int | None = None, stop: threading.Event | None = None
) -> list[R]:
    """Return the results in the items' order, from `at_once` threads or one for each item.

    A failure or Ctrl-C sets `stop`, by which the threads can end early. So with `stop`, even a lone item gets a
    thread: the caller then sees Ctrl-C at once, whatever the work is waiting for.
    """
    if not items or (len(items) == 1 and not stop):
        return list(map(work, items))
    with ThreadPoolExecutor(at_once or len(items)) as pool:
        try:
            return list(pool.map(work, items))
        except BaseException:
            if stop:
                stop.set()
            raise


def call_with_timeout(seconds: float, work: Callable[[], R]) -> R:
    """Return the result of a call that has no time limit of its own, or raise TimeoutError and leave it running."""
    outcome: Future[R] = Future()
    threading.Thread(target=_settle, args=(outcome, work), daemon=True).start()
    return outcome.result(seconds)


class Once:
    """Does the work for each key once. Whoever asks meanwhile or later gets the same result, or the same error."""

    def __init__(self) -> None:
        self._outcomes: dict[Hashable, Future[Any]] = {}

    def __call__(self, key: Hashable, work: Callable[[], R]) -> R:
        mine: Future[R] = Future()
        outcome: Future[R] = self._outcomes.setdefault(key, mine)
        if outcome is mine:
            _settle(mine, work)
        return outcome.result()


def _settle(outcome: Future[R], work: Callable[[], R]) -> None:
    try:
        outcome.set_result(work())
    except BaseException as error:  # noqa: BLE001  it is raised again by whoever takes the result
        outcome.set_exception(error)


def can_run_python() -> bool:
    """Return whether sys.executable is Python. In a frozen or embedding application, it is that application."""
    return Path(sys.executable or "").name.lower().startswith("python") and not hasattr(sys, "frozen")


def python_command(*arguments: str) -> tuple[list[str], dict[str, str]]:
    """Return the command and environment for another Python that imports what this one does."""
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    return [sys.executable, "-P", *arguments], environment
