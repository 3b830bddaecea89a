"""PostgreSQL as the store's database, for several machines.

A process takes its locks and does all its writing on one connection. If that is cut, the locks are gone and so
is the means to write under them. It also makes a run's events commit in the order of their ids.
"""

import json
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql

from drp._errors import RunLockedError, StoreError, UsageError, require_extra
from drp._records import digest
from drp._store.tables import is_current, migrate

SILENCE_SECONDS = 20  # after which the server drops a process that vanished or froze, and frees its locks
_PULSE_SECONDS = 2
_DEFAULTS = {
    "application_name": "drp",
    "connect_timeout": "10",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "tcp_user_timeout": str(SILENCE_SECONDS * 1000),
}
_IS_HELD = sa.text(
    "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND (classid::bigint << 32) | objid::bigint = :key"
    " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
)
_WAY_OUT = "set store to another database"


class Postgres:
    is_shared = True

    def __init__(self, url: str) -> None:
        given = _parameters(url)
        self.name = f"postgresql://{given.get('host', '')}:{given.get('port', 5432)}/{given.get('dbname', '')}"
        self.engine = _engine(given)
        self._session_lock, self._closing = threading.RLock(), threading.Event()
        self._session: sa.Connection | None = None
        self._taken: set[str] = set()
        self._lost: set[str] = set()
        try:
            self._refuse_transaction_pooling()
            self._prepare()
        except BaseException:
            self.engine.dispose()
            raise
        threading.Thread(target=self._pulse, name="drp-pulse", daemon=True).start()

    def insert(self, table: sa.Table) -> Any:
        return postgresql.insert(table)

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        with self._as_store_errors(), self.engine.begin() as connection:
            yield connection

    @contextmanager
    def writing(self, under: str = "") -> Iterator[sa.Connection]:
        with self._session_lock, self._as_store_errors():
            if under in self._lost:
                raise RunLockedError(
                    f"Run {under} was stopped, since the connection to {self.name} was cut. Its work is kept."
                )
            session = self._session = self._session or self._connect()
            try:
                with session.begin():
                    yield session
            finally:
                if session.invalidated:
                    session.close()
                    self._session = None
                    self._lost |= self._taken

    def now(self, connection: sa.Connection) -> float:
        return float(connection.exec_driver_sql("SELECT extract(epoch FROM clock_timestamp())").scalar_one())

    def take(self, lock: str, fleeting: bool = False) -> bool:
        with self.writing() as session:
            if lock in self._taken or not session.scalar(_lock_call("pg_try_advisory_lock", lock)):
                return False
            self._taken.add(lock)
            return True

    def retake(self, lock: str) -> bool:
        with self.writing() as session:
            if is_free := bool(session.scalar(_lock_call("pg_try_advisory_lock", lock))):
                self._lost.discard(lock)
            return is_free

    def release(self, lock: str) -> None:
        with self._session_lock:
            with suppress(StoreError, RunLockedError), self.writing(lock) as session:  # or it went with the connection
                session.execute(_lock_call("pg_advisory_unlock", lock))
            self._taken.discard(lock)
            self._lost.discard(lock)

    def is_held(self, lock: str) -> bool:
        with self.transaction() as connection:
            return bool(connection.scalar(_IS_HELD, {"key": _lock_number(lock)}))

    def has_lost(self, lock: str) -> bool:
        return lock in self._lost

    def close(self) -> None:
        with self._session_lock:
            self._closing.set()
            if self._session:
                self._session.close()
            self._session = None
        self.engine.dispose()

    def _refuse_transaction_pooling(self) -> None:
        """Raise UsageError unless each connection keeps a server process of its own, as session locks need."""
        with self._as_store_errors(), self.engine.connect() as first, self.engine.connect() as second:
            pids = []
            for connection in (first, second, first, second):
                pids.append(connection.exec_driver_sql("SELECT pg_backend_pid()").scalar_one())
                connection.commit()
        if pids[0] == pids[1] or pids[:2] != pids[2:]:
            raise UsageError(
                f"The run store {self.name} is behind a pooler in transaction mode, such as PgBouncer, so two workers "
                "could hold one run. Set store to the server's own port, or to a pool in session mode."
            )

    def _prepare(self) -> None:
        with self._as_store_errors(), self.engine.connect() as connection:
            if not is_current(connection, self.name, _WAY_OUT):
                connection.rollback()
                connection.execute(_lock_call("pg_advisory_xact_lock", "migration"))
                migrate(connection)

    def _connect(self) -> sa.Connection:
        with suppress(sa.exc.ProgrammingError):
            session = self.engine.connect()
            session.detach()  # its locks must never pass to another user of the pool
            session.exec_driver_sql(f"SET idle_in_transaction_session_timeout = '{SILENCE_SECONDS}s'")
            session.exec_driver_sql(f"SET idle_session_timeout = '{SILENCE_SECONDS}s'")
            session.commit()
            return session
        raise UsageError(f"The server of {self.name} is too old. drp needs PostgreSQL 14 or newer.")

    def _pulse(self) -> None:
        """Use the session every few seconds, or the server would drop it as silent."""
        while not self._closing.wait(_PULSE_SECONDS):
            with self._session_lock, suppress(StoreError):
                if self._session:
                    with self.writing() as session:
                        session.exec_driver_sql("SELECT 1")

    @contextmanager
    def _as_store_errors(self) -> Iterator[None]:
        try:
            yield
        except (sa.exc.DBAPIError, sa.exc.TimeoutError) as error:
            reason = str(getattr(error, "orig", error)).partition("\n")[0].rstrip(".")
            raise StoreError(
                f"The run store {self.name} failed: {reason}. Check that server, and the setting store."
            ) from None


def _parameters(url: str) -> dict[str, Any]:
    """Return the parts of a URL. No error repeats it or the parser's complaint, since either can hold the password."""
    rest, matched = re.subn(r"(?i)^postgres(ql)?(\+\w+)?://", "", url.strip())
    if matched:
        require_extra("workers", "A PostgreSQL store", "psycopg")
        from psycopg import ProgrammingError, conninfo

        with suppress(ProgrammingError, ValueError):
            given = conninfo.conninfo_to_dict(f"postgresql://{rest}")
            # A bare @ or / in the password leaves a part of it in one of these.
            if not any("@" in str(given.get(part, "")) for part in ("host", "port", "dbname")):
                return given
    raise UsageError(
        "The setting store (DRP_STORE) is not valid. It must be a PostgreSQL URL, such as "
        "postgresql://USER:PASSWORD@HOST/DATABASE, with any @, / or % in the password written as %40, %2F or %25."
    )


def _engine(given: dict[str, Any]) -> sa.Engine:
    engine = sa.create_engine(
        "postgresql+psycopg://",
        connect_args=_DEFAULTS | given | {"client_encoding": "utf8"},
        pool_size=3,
        max_overflow=0,
        pool_timeout=60,
        pool_pre_ping=True,
        json_serializer=_as_json,
    )
    sa.event.listen(engine, "connect", _configure)
    return engine


def _configure(connection: Any, _: Any) -> None:
    # A process that froze within a transaction would keep its rows locked for ever.
    connection.execute(f"SET idle_in_transaction_session_timeout = '{SILENCE_SECONDS * 3}s'")
    connection.commit()


def _as_json(value: Any) -> str:
    """Return JSON with NaN and Infinity as strings, since PostgreSQL refuses them. Pydantic reads them as numbers."""
    try:
        return json.dumps(value, allow_nan=False)
    except ValueError:
        return json.dumps(json.loads(json.dumps(value), parse_constant=str))


def _lock_number(lock: str) -> int:
    return int(digest(lock)[:15], 16)


def _lock_call(function: str, lock: str) -> sa.TextClause:
    return sa.text(f"SELECT {function}({_lock_number(lock)})")
