"""Locks and small JSON entries, by which the processes that use one store agree."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from drp._errors import RunLockedError
from drp._store import tables
from drp._store.database import Database

NO_WORKER = "No worker is at work on this store, so queued runs wait. Start one with: drp worker"
_HEARTBEAT = "workers-1"
_ABSENT_SECONDS = 8  # several of a worker's sweeps
_POLL_SECONDS = 0.05


class SharedState:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.is_held, self.has_lost = database.is_held, database.has_lost

    @contextmanager
    def edit(self, key: str) -> Iterator[tuple[dict[str, Any], float]]:
        """Yield an entry to change in place while nobody else can, and the time. The block must not use the store."""
        table = tables.shared_state
        with self._database.writing() as connection:
            connection.execute(self._database.insert(table).values(key=key, value={}).on_conflict_do_nothing())
            entry = connection.execute(sa.select(table.c.value).filter_by(key=key).with_for_update()).scalar_one()
            yield entry, self._database.now(connection)
            connection.execute(table.update().filter_by(key=key).values(value=entry))

    def read(self, key: str) -> tuple[dict[str, Any], float]:
        """Return an entry, which is empty if there is none, and the time."""
        with self._database.transaction() as connection:
            entry = connection.scalar(sa.select(tables.shared_state.c.value).filter_by(key=key))
            return entry or {}, self._database.now(connection)

    @contextmanager
    def lock(
        self,
        names: Sequence[str],
        seconds: float,
        sleep: Callable[[float], object] = time.sleep,
        fleeting: bool = False,
    ) -> Iterator[bool]:
        """Hold any one of these locks. Yield False if none came free within so many seconds."""
        deadline = time.monotonic() + seconds
        while not (taken := self._take_any(names, fleeting)):
            if time.monotonic() >= deadline:
                yield False
                return
            sleep(_POLL_SECONDS)
        try:
            yield True
        finally:
            self._database.release(taken)

    def _take_any(self, names: Sequence[str], fleeting: bool) -> str | None:
        return next((name for name in names if self._database.take(name, fleeting)), None)

    def regain(self, name: str) -> None:
        """Take a lock again that went with a connection, for a holder that can bear the gap."""
        if self.has_lost(name) and not self._database.retake(name):
            raise RunLockedError(
                "The connection to the run store was cut, and another process has taken over the work."
            )

    def record_heartbeat(self) -> None:
        """Show that a `drp worker` is at work."""
        with self.edit(_HEARTBEAT) as (entry, now):
            entry["seen"] = now

    def has_workers(self) -> bool:
        entry, now = self.read(_HEARTBEAT)
        return bool(now - entry.get("seen", 0) < _ABSENT_SECONDS)
