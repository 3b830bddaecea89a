"""Removes runs, and then whatever nothing refers to any more."""

import re
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import sqlalchemy as sa

from drp._errors import RunLockedError
from drp._settings import home
from drp._store import tables
from drp._store.store import Store

# Any 32 hex digits count as a reference, so a new kind of step or state keeps its texts without being known here.
_DIGEST = re.compile(r"[0-9a-f]{32}")
_AT_ONCE = 500  # rows


@dataclass
class Swept:
    """What a sweep removed, or would remove."""

    cache_entries: int = 0
    texts: int = 0
    size: int = 0  # in bytes, of the rows
    held_by: str | None = None  # a run that is going, for whose sake every text was left


def needed_by_maps(store: Store, leaving: Collection[str]) -> dict[str, str]:
    """Return the child runs of each unfinished map that stays, with that map. Other runs can outlive their parent."""
    rows = store.runs()
    maps = [row.run_id for row in rows if row.kind == "map" and row.status != "finished" and row.run_id not in leaving]
    return {row.run_id: row.parent for row in rows if row.parent in maps}


def remove_run(store: Store, run_id: str) -> None:
    """Delete a run. Raises RunLockedError if it is going."""
    with store.locked(run_id):
        if store.stored_status(run_id) == "queued":
            raise RunLockedError(f"Run {run_id} is queued. Wait for it, or cancel it.")
        store.discard(run_id)
    (home() / "locks" / run_id).unlink(missing_ok=True)


def sweep(store: Store, cache_seconds: float | None, supposing: Collection[str] | None = None) -> Swept:
    """Remove older cache entries, if an age is given, and unused texts. `supposing` these runs gone, only count.

    A run relies on a stored text before its journal names it, so no text goes while one is at work.
    """
    cache, documents = tables.cache, tables.documents
    is_old = sa.false() if cache_seconds is None else cache.c.stored <= time.time() - cache_seconds
    with store.database.transaction() as connection:
        if supposing is None:
            _keep_runs_from_starting(connection)
        held_by = next((row.run_id for row in store.runs() if row.status in ("running", "stopping")), None)
        cache_sizes = connection.scalars(sa.select(sa.func.length(sa.cast(cache.c.value, sa.Text))).where(is_old)).all()
        size = sum(cache_sizes)
        unused: dict[str, int] = {}  # sizes by digest
        if not held_by:
            texts = connection.execute(sa.select(documents.c.digest, sa.func.length(documents.c.document)))
            unused = {text.digest: text[1] for text in texts}
        if unused or supposing:
            leaving = set(supposing or ())
            for owner, value in _stored_json(connection, is_old):
                if owner in leaving:
                    size += len(value)
                else:
                    for name in _DIGEST.findall(value):
                        unused.pop(name, None)
        if supposing is None:
            connection.execute(cache.delete().where(is_old))
            _remove_texts(connection, list(unused))
    return Swept(len(cache_sizes), len(unused), size + sum(unused.values()), held_by)


def _keep_runs_from_starting(connection: sa.Connection) -> None:
    """Lock the runs' table until the transaction ends. A run writes its status before it reads anything."""
    is_sqlite = connection.dialect.name == "sqlite"
    connection.exec_driver_sql("BEGIN IMMEDIATE" if is_sqlite else "LOCK TABLE runs IN EXCLUSIVE MODE")


def _stored_json(connection: sa.Connection, is_old: sa.ColumnElement[bool]) -> Iterator[tuple[str, str]]:
    """Yield every value that can name a text, after its run's id or its key in the cache."""
    columns = tables.state.c.value, tables.steps.c.output, tables.events.c.event
    queries = [sa.select(column.table.c.run_id, sa.cast(column, sa.Text)) for column in columns]
    queries.append(sa.select(tables.cache.c.key, sa.cast(tables.cache.c.value, sa.Text)).where(~is_old))
    for query in queries:
        for owner, value in connection.execute(query.execution_options(yield_per=_AT_ONCE)):
            yield owner, value or ""


def _remove_texts(connection: sa.Connection, names: list[str]) -> None:
    for start in range(0, len(names), _AT_ONCE):
        for table in (tables.copies, tables.documents):
            connection.execute(table.delete().where(table.c.digest.in_(names[start : start + _AT_ONCE])))


def write_in_place(store: Store) -> None:
    """Keep SQLite's log in memory until `compact`. That is not safe in a crash, but a full disk has room for none."""
    with store.database.transaction() as connection:
        connection.exec_driver_sql("PRAGMA journal_mode = MEMORY")


def compact(store: Store, was_in_place: bool = False) -> None:
    """Rewrite SQLite's file and log, which until then keep deleted rows readable."""
    with store.database.transaction() as connection:
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("VACUUM")
            pragma = "journal_mode = WAL" if was_in_place else "wal_checkpoint(TRUNCATE)"
            connection.exec_driver_sql(f"PRAGMA {pragma}")
