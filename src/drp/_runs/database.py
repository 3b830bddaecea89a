"""What the store needs of a database, and the one on this machine: SQLite, with files as locks."""

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Protocol

import sqlalchemy as sa
from filelock import FileLock, Timeout
from sqlalchemy.dialects import sqlite

from drp._errors import StoreError, UsageError
from drp._runs.schema import is_current, migrate
from drp._settings import home, store_url


class Database(Protocol):
    name: str  # for messages
    is_shared: bool  # with other machines
    engine: sa.Engine

    def insert(self, table: sa.Table) -> Any:
        """One that can say what to do on a conflict."""

    def transaction(self) -> AbstractContextManager[sa.Connection]: ...

    def writing(self, under: str = "") -> AbstractContextManager[sa.Connection]:
        """A transaction. Raises HeldError if this process had the lock `under`, and has lost it."""

    def now(self, connection: sa.Connection) -> float:
        """Unix time, by a clock that all who use the database agree on."""

    def take(self, lock: str, fleeting: bool = False) -> bool:
        """Does not wait. A lock ends with its process. A fleeting one only saves work, and must leave no trace."""

    def retake(self, lock: str) -> bool:
        """One that was lost."""

    def release(self, lock: str) -> None: ...

    def is_held(self, lock: str) -> bool: ...

    def has_lost(self, lock: str) -> bool: ...

    def close(self) -> None: ...


def open_database() -> Database:
    if url := store_url():
        from drp._runs.postgres import Postgres

        return Postgres(url)
    return Sqlite(home())


class Sqlite:
    is_shared = False

    def __init__(self, folder: Path) -> None:
        self.name, self._folder = str(folder), folder
        self.engine = _opened(folder / "runs.sqlite")
        self._writing = threading.Lock()  # cheaper than workers waiting on SQLite's own lock
        self._taken: dict[str, FileLock] = {}

    def insert(self, table: sa.Table) -> Any:
        return sqlite.insert(table)

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.begin() as connection:
                yield connection
        except sa.exc.DatabaseError as error:
            raise _failure(self._folder, error) from error

    @contextmanager
    def writing(self, under: str = "") -> Iterator[sa.Connection]:
        with self._writing, self.transaction() as connection:
            yield connection

    def now(self, connection: sa.Connection) -> float:
        return time.time()

    def take(self, lock: str, fleeting: bool = False) -> bool:
        file = FileLock(self._folder / "locks" / lock, thread_local=False)
        try:
            if not fleeting:
                (self._folder / "locks").mkdir(exist_ok=True)
                file.acquire(blocking=False)
        except Timeout:
            return False
        return self._taken.setdefault(lock, file) is file

    def retake(self, lock: str) -> bool:
        return True

    def release(self, lock: str) -> None:
        self._taken.pop(lock).release()

    def is_held(self, lock: str) -> bool:
        if is_free := self.take(lock):
            self.release(lock)
        return not is_free

    def has_lost(self, lock: str) -> bool:
        return False

    def close(self) -> None:
        self.engine.dispose()


def _opened(path: Path) -> sa.Engine:
    engine = sa.create_engine(sa.URL.create("sqlite", database=str(path)), connect_args={"timeout": 60})
    sa.event.listen(engine, "connect", _configure)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with engine.connect() as connection:
            if not is_current(connection, str(path), "set DRP_HOME to another folder"):
                _migrate(connection, path)
    except OSError as error:
        raise UsageError(
            f"drp cannot write to {path.parent}: {error.strerror}. Set DRP_HOME to a folder that it can."
        ) from error
    except sa.exc.OperationalError as error:  # full, busy or read-only, which says nothing against the file
        raise _failure(path.parent, error) from error
    except sa.exc.DatabaseError as error:
        raise UsageError(
            f"The run store {path} cannot be opened: {error.orig}. Move it aside, or set DRP_HOME to another folder."
        ) from error
    return engine


def _failure(folder: Path, error: sa.exc.DatabaseError) -> StoreError:
    return StoreError(f"The run store in {folder} failed: {error.orig}. Check that folder, and the room on its disk.")


def _configure(connection: Any, _: Any) -> None:
    # With the write-ahead log, this survives a killed process; only a power cut can lose the last steps.
    connection.execute("PRAGMA synchronous = NORMAL")


def _migrate(connection: sa.Connection, path: Path) -> None:
    with FileLock(path.with_suffix(".lock")):
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        connection.exec_driver_sql("BEGIN IMMEDIATE")  # the driver would otherwise commit each CREATE on its own
        migrate(connection)
