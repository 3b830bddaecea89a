"""Work that may outlast a call. It goes on in a thread, and the same call made again finds it."""

import threading
import time
from collections.abc import Callable, Hashable, Iterable
from typing import Any, Generic, TypeVar

from drp._errors import CancelledError
from drp._records import Progress

T = TypeVar("T")

_KEPT_SECONDS = 600  # for a caller to come back for what was finished without it


class Job(Generic[T]):
    def __init__(self, work: Callable[[Progress], Iterable[T]], stop: threading.Event) -> None:
        self.results: list[T] = []
        self.activity = "Starting"
        self.error: Exception | None = None
        self.ended: float | None = None
        self._stop = stop
        threading.Thread(target=self._do, args=(work,), name="drp-job").start()

    def _do(self, work: Callable[[Progress], Iterable[T]]) -> None:
        try:
            for result in work(self._note):
                self.results.append(result)
        except Exception as error:  # noqa: BLE001  it is raised again for whoever collects the job
            self.error = error
        self.ended = time.monotonic()

    def _note(self, label: str, done: int, total: int | None) -> None:
        if self._stop.is_set():
            raise CancelledError
        self.activity = label + (f": {done / total:.0%}" if total else "")


class Jobs:
    """Used from the event loop alone."""

    def __init__(self) -> None:
        self._jobs: dict[Hashable, Job[Any]] = {}
        self._stop = threading.Event()

    def join(self, key: Hashable, work: Callable[[Progress], Iterable[T]]) -> Job[T]:
        """The job under this key, which is started if there is none."""
        oldest = time.monotonic() - _KEPT_SECONDS
        self._jobs = {name: job for name, job in self._jobs.items() if job.ended is None or job.ended > oldest}
        if key not in self._jobs:
            self._jobs[key] = Job(work, self._stop)
        return self._jobs[key]

    def collect(self, key: Hashable, job: Job[T]) -> list[T]:
        """Its results so far. A job that has ended is forgotten, so that the next call sees the notes afresh."""
        if job.ended is not None and self._jobs.get(key) is job:
            del self._jobs[key]
        if job.error:
            raise job.error
        return list(job.results)

    def close(self) -> None:
        self._stop.set()
