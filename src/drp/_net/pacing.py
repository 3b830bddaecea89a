"""Rate limiters and circuit breakers: how often a host or service is asked, and when to stop asking."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Protocol

from drp._net.failures import THROTTLED, NetError

RATE_LIMITED = "its rate limit allows no further request for now"
_REST_SECONDS = 60
_WINDOW_SECONDS = 62  # a minute, and a margin for requests that arrive late

Sleep = Callable[[float], None]
TimedState = tuple[dict[str, Any], float]  # the state, to be changed in place, and the time


class SharedLimits(Protocol):
    """State and locks that the processes of several machines share."""

    def edit(self, key: str) -> AbstractContextManager[TimedState]: ...

    def lock(self, names: Sequence[str], seconds: float, sleep: Sleep) -> AbstractContextManager[bool]: ...


class RateLimiter:
    """Spaces out the requests to one host or service. All the runs of a process share it."""

    def __init__(self, at_once: int) -> None:
        self._slots = threading.Semaphore(at_once)
        self._lock = threading.Lock()
        self._state: dict[str, Any] = {}

    @contextmanager
    def turn(self, gap: float, max_wait: float, sleep: Sleep, per_minute: int = 0) -> Iterator[None]:
        """Start `gap` seconds after the turn before, and at most `per_minute` times in any minute.

        Raises NetError rather than wait longer than `max_wait`.
        """
        with self._slot(sleep):
            with self._locked_state() as (state, now):
                start = max(now, state.get("next", 0.0))
                starts = state.get("starts", [])
                if per_minute and len(starts) >= per_minute:
                    start = max(start, starts[-per_minute] + _WINDOW_SECONDS)
                if start - now > max_wait:
                    raise NetError("skipped", RATE_LIMITED, 429)
                state["next"] = start + gap
                if per_minute:
                    state["starts"] = [*starts, start][-per_minute:]
            sleep(start - now)
            yield

    def hold(self, seconds: float) -> None:
        """Let no turn start for so many seconds, as a Retry-After asks."""
        with self._locked_state() as (state, now):
            state["next"] = max(state.get("next", 0.0), now + seconds)

    def _slot(self, sleep: Sleep) -> AbstractContextManager[bool]:
        return self._slots

    @contextmanager
    def _locked_state(self) -> Iterator[TimedState]:
        with self._lock:
            yield self._state, time.monotonic()


class _SharedRateLimiter(RateLimiter):
    """A rate limiter that all the processes of a store share."""

    def __init__(self, name: str, at_once: int, shared_state: SharedLimits) -> None:
        self._key, self._at_once, self._shared_state = f"pace-1 {name}", at_once, shared_state

    def _slot(self, sleep: Sleep) -> AbstractContextManager[bool]:
        return self._shared_state.lock([f"{self._key} {slot}" for slot in range(self._at_once)], math.inf, sleep)

    @contextmanager
    def _locked_state(self) -> Iterator[TimedState]:
        with self._shared_state.edit(self._key) as state:
            yield state


_rate_limiters: dict[str, RateLimiter] = {}


def rate_limiter_for(name: str, at_once: int, shared_state: SharedLimits | None = None) -> RateLimiter:
    if shared_state:
        return _SharedRateLimiter(name, at_once, shared_state)
    return _rate_limiters.setdefault(name, RateLimiter(at_once))


class Breaker:
    """A circuit breaker: it stops requests to what keeps failing, and allows them again after a rest."""

    def __init__(self, tolerance: int) -> None:
        self._tolerance = tolerance
        self._lock = threading.Lock()
        self._failures = 0
        self._last_success = self._open_until = 0.0
        self._reason = ""

    def check(self) -> None:
        if time.monotonic() < self._open_until:
            raise NetError("skipped", self._reason)

    def trip(self, reason: str, seconds: float = _REST_SECONDS) -> None:
        self._reason, self._open_until = reason, max(self._open_until, time.monotonic() + seconds)

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Count the outcome of the request made in the block. Raises NetError at once if the breaker is open."""
        self.check()
        began = time.monotonic()
        try:
            yield
        except NetError as error:
            self._count_failure(error, began)
            raise
        with self._lock:
            self._failures, self._last_success = 0, time.monotonic()

    def _count_failure(self, error: NetError, began: float) -> None:
        is_refusal = error.kind == "status" and (error.status in THROTTLED or error.status >= 500)
        is_outage = is_refusal or error.kind in ("unreachable", "timeout", "broken")
        with self._lock:
            # Requests that hang all fail together, long after their neighbours showed that the host works.
            if is_outage and began > self._last_success:
                self._failures += 1
                if self._failures >= self._tolerance or (error.kind == "unreachable" and not self._last_success):
                    self.trip(str(error))
