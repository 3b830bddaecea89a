"""How often a host or service is asked, and when to stop asking."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from drp._net.failures import NetError

_REST_SECONDS = 60


class Pace:
    """The turns of one host or service. All the runs of a process share it."""

    def __init__(self, at_once: int) -> None:
        self._slots = threading.Semaphore(at_once)
        self._lock = threading.Lock()
        self._next = 0.0

    @contextmanager
    def turn(self, gap: float, patience: float, sleep: Callable[[float], None]) -> Iterator[None]:
        """Starts `gap` seconds after the turn before. Raises NetError rather than wait longer than `patience`."""
        with self._slots:
            with self._lock:
                wait = max(0.0, self._next - time.monotonic())
                if wait > patience:
                    raise NetError("skipped", f"it asks for a pause of another {wait:.0f} seconds")
                self._next = time.monotonic() + wait + gap
            sleep(wait)
            yield

    def hold(self, seconds: float) -> None:
        """Keeps everyone away, as a Retry-After asks."""
        with self._lock:
            self._next = max(self._next, time.monotonic() + seconds)


_paces: dict[str, Pace] = {}


def pace_of(name: str, at_once: int) -> Pace:
    return _paces.setdefault(name, Pace(at_once))


class Breaker:
    """Stops asking what keeps failing, and tries again after a rest."""

    def __init__(self, tolerance: int) -> None:
        self._tolerance = tolerance
        self._lock = threading.Lock()
        self._failures = 0
        self._succeeded = self._open_until = 0.0
        self._reason = ""

    def check(self) -> None:
        if time.monotonic() < self._open_until:
            raise NetError("skipped", self._reason)

    def trip(self, reason: str, seconds: float = _REST_SECONDS) -> None:
        self._reason, self._open_until = reason, max(self._open_until, time.monotonic() + seconds)

    @contextmanager
    def watching(self) -> Iterator[None]:
        self.check()
        began = time.monotonic()
        try:
            yield
        except NetError as error:
            self._count(error, began)
            raise
        with self._lock:
            self._failures, self._succeeded = 0, time.monotonic()

    def _count(self, error: NetError, began: float) -> None:
        is_outage = error.kind in ("unreachable", "timeout", "broken") or error.status == 429 or error.status >= 500
        with self._lock:
            # Requests that hang all fail together, long after their neighbours showed that the host works.
            if is_outage and began > self._succeeded:
                self._failures += 1
                if self._failures >= self._tolerance or (error.kind == "unreachable" and not self._succeeded):
                    self.trip(str(error))
