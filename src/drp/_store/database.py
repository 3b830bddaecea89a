"""What the store needs of a database, and the one on this machine: SQLite, with files as locks."""

import shutil
import sqlite3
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
from drp._files import is_read_only
from drp._settings import private_home, store_url
from drp._store.tables import is_current, migrate

_LEAST_ROOM = 1_000_000  # bytes


class Database(Protocol):
    """A database with named locks, each of which ends with the process that took it."""

    name: str  # for messages
    is_shared: bool  # with other machines
    engine: sa.Engine

    def insert(self, table: sa.Table) -> Any:
        """Return an INSERT that can say what to do on a conflict."""

    def transaction(self) -> AbstractContextManager[sa.Connection]: ...

    def writing(self, under: str = "") -> AbstractContextManager[sa.Connection]:
        """Open a transaction to write in. Raises RunLockedError if this process has lost the lock `under`."""

    def now(self, connection: sa.Connection) -> float:
        """Return the Unix time, by a clock that all who use the database agree on."""

    def take(self, lock: str, fleeting: bool = False) -> bool:
        """Take a lock if it is free, and return whether it was. A fleeting one only saves work, and leaves no file."""

    def retake(self, lock: str) -> bool:
        """Take again a lock that was lost with a connection, and return whether it was still free."""

    def release(self, lock: str) -> None: ...

    def is_held(self, lock: str) -> bool: ...

    def has_lost(self, lock: str) -> bool: ...

    def close(self) -> None: ...


def open_database(when_full: bool = False) -> Database:
    if url := store_url():
        from drp._store.postgres import Postgres

        return Postgres(url)
    return Sqlite(private_home(), when_full)


class Sqlite:
    """The database in drp's home folder."""

    is_shared = False

    def __init__(self, folder: Path, when_full: bool = False) -> None:
        """With `when_full`, it also opens on a full or read-only disk, for one thread to read or to delete."""
        self.name, self._folder = str(folder), folder
        path = folder / "runs.sqlite"
        self._is_read_only = when_full and path.exists() and is_read_only(folder)
        if self._is_read_only:
            self.engine = _read_only_engine(path)
        elif when_full and path.exists() and is_full(folder):
            # A connection that holds the file alone needs no other file beside it.
            self.engine = _engine(str(path), ["locking_mode = EXCLUSIVE", "temp_store = MEMORY"], pool=sa.StaticPool)
        else:
            # With the write-ahead log, this survives a killed process; only a power cut can lose the last steps.
            self.engine = _engine(str(path), ["synchronous = NORMAL"])
        _prepare(path, self.engine)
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
        if self._is_read_only:
            return False
        if is_free := self.take(lock):
            self.release(lock)
        return not is_free

    def has_lost(self, lock: str) -> bool:
        return False

    def close(self) -> None:
        self.engine.dispose()


def is_full(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < _LEAST_ROOM


def _read_only_engine(path: Path) -> sa.Engine:
    # SQLite can read a write-ahead log only if its index is there too. Without one, the file is all there is.
    has_log = path.with_name(f"{path.name}-shm").exists()
    mode = "mode=ro" if has_log else "immutable=1"
    return _engine(f"{path.as_uri()}?{mode}", [], uri=True)


def _engine(name: str, pragmas: list[str], uri: bool = False, pool: type[sa.Pool] = sa.QueuePool) -> sa.Engine:
    def connect() -> sqlite3.Connection:
        connection = sqlite3.connect(name, timeout=60, uri=uri, check_same_thread=False)
        for pragma in pragmas:
            connection.execute(f"PRAGMA {pragma}")
        return connection

    return sa.create_engine("sqlite://", creator=connect, poolclass=pool)


def _prepare(path: Path, engine: sa.Engine) -> None:
    """Create the file if need be, and bring its tables up to date."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)  # its log takes the same permissions
        with engine.connect() as connection:
            if not is_current(connection, str(path), "set DRP_HOME to another folder"):
                _migrate(connection, path)
    except OSError as error:
        raise UsageError(
            f"drp cannot write to {path.parent}: {error.strerror}. Set DRP_HOME to a folder that it can."
        ) from error
    except sa.exc.DatabaseError as error:
        raise _failure(path.parent, error) from error


def _failure(folder: Path, error: sa.exc.DatabaseError) -> StoreError:
    if getattr(error.orig, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        fix = "Move it aside, put back a backup, or set DRP_HOME to another folder."
        return StoreError(f"The run store {folder / 'runs.sqlite'} is damaged: {error.orig}. {fix}")
    fix = "Check that folder, and the room on its disk: `drp runs prune --keep N` frees some."
    return StoreError(f"The run store in {folder} failed: {error.orig}. {fix}")


def _migrate(connection: sa.Connection, path: Path) -> None:
    with FileLock(path.with_suffix(".lock")):
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        connection.exec_driver_sql("BEGIN IMMEDIATE")  # the driver would otherwise commit each CREATE on its own
        migrate(connection)
