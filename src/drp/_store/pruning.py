"""Removes runs, and then whatever nothing refers to any more."""

import re
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import sqlalchemy as sa

from drp._errors import HeldError
from drp._settings import home
from drp._store import tables
from drp._store.store import Store

# Any 32 hex digits count as a reference, so a new kind of step or state keeps its texts without being known here.
_DIGEST = re.compile(r"[0-9a-f]{32}")
_AT_ONCE = 500  # rows


@dataclass
class Swept:
    cache_entries: int = 0
    texts: int = 0
    size: int = 0  # in bytes, of the rows
    held_by: str | None = None  # a run that is going, for whose sake every text was left


def needed_by(store: Store, leaving: Collection[str]) -> dict[str, str]:
    """The child runs of each unfinished map that stays, with that map. Other runs can outlive their parent."""
    rows = store.runs()
    staying = [row.run_id for row in rows if row.status != "finished" and row.run_id not in leaving]
    maps = [run_id for run_id in staying if store.request(run_id).kind == "map"]
    parents = {row.run_id: store.request(row.run_id).parent for row in rows} if maps else {}
    return {child: parent for child, parent in parents.items() if parent in maps}


def remove_run(store: Store, run_id: str) -> None:
    """Raises HeldError if it is going."""
    with store.locked(run_id):
        if store.marked(run_id) == "queued":
            raise HeldError(f"Run {run_id} is queued. Wait for it, or cancel it.")
        store.discard(run_id)
    (home() / "locks" / run_id).unlink(missing_ok=True)


def sweep(store: Store, cache_seconds: float | None, supposing: Collection[str] | None = None) -> Swept:
    """Removes older cache entries, if an age is given, and unused texts. `supposing` these runs gone, it only counts.

    A run relies on a stored text before its journal names it, so no text goes while one is at work.
    """
    cache, documents = tables.cache, tables.documents
    is_old = sa.false() if cache_seconds is None else cache.c.stored <= time.time() - cache_seconds
    with store.database.transaction() as connection:
        if supposing is None:
            _keep_runs_from_starting(connection)
        swept = Swept(held_by=next((r.run_id for r in store.runs() if r.is_going and r.status != "queued"), None))
        sizes = connection.scalars(sa.select(sa.func.length(sa.cast(cache.c.value, sa.Text))).where(is_old)).all()
        swept.cache_entries, swept.size = len(sizes), sum(sizes)
        stored = connection.execute(sa.select(documents.c.digest, sa.func.length(documents.c.document)))
        unused: dict[str, int] = {name: size for name, size in stored if not swept.held_by}
        for is_leaving, value in _values(connection, is_old, set(supposing or ())) if unused or supposing else ():
            if is_leaving:
                swept.size += len(value)
            for name in () if is_leaving else _DIGEST.findall(value):
                unused.pop(name, None)
        swept.texts, swept.size = len(unused), swept.size + sum(unused.values())
        if supposing is None:
            connection.execute(cache.delete().where(is_old))
            _remove_texts(connection, list(unused))
    return swept


def _keep_runs_from_starting(connection: sa.Connection) -> None:
    """Until the transaction ends. A run writes its status before it reads anything."""
    is_sqlite = connection.dialect.name == "sqlite"
    connection.exec_driver_sql("BEGIN IMMEDIATE" if is_sqlite else "LOCK TABLE runs IN EXCLUSIVE MODE")


def _values(
    connection: sa.Connection, is_old: sa.ColumnElement[bool], leaving: Collection[str]
) -> Iterator[tuple[bool, str]]:
    """Everything that can name a text, as JSON, and whether its run is leaving."""
    queries = [
        sa.select(column.table.c.run_id, sa.cast(column, sa.Text))
        for column in (tables.state.c.value, tables.steps.c.output, tables.events.c.event)
    ]
    for query in [*queries, sa.select(tables.cache.c.key, sa.cast(tables.cache.c.value, sa.Text)).where(~is_old)]:
        for owner, value in connection.execute(query.execution_options(yield_per=_AT_ONCE)):
            yield owner in leaving, value or ""


def _remove_texts(connection: sa.Connection, names: list[str]) -> None:
    for start in range(0, len(names), _AT_ONCE):
        for table in (tables.copies, tables.documents):
            connection.execute(table.delete().where(table.c.digest.in_(names[start : start + _AT_ONCE])))


def write_in_place(store: Store) -> None:
    """Keep the journal in memory until `compact`. That is not safe in a crash, but a full disk has room for none."""
    with store.database.transaction() as connection:
        connection.exec_driver_sql("PRAGMA journal_mode = MEMORY")


def compact(store: Store, was_in_place: bool = False) -> None:
    """SQLite keeps deleted rows, readable, in its file and its log until they are rewritten."""
    with store.database.transaction() as connection:
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("VACUUM")
            connection.exec_driver_sql(
                "PRAGMA journal_mode = WAL" if was_in_place else "PRAGMA wal_checkpoint(TRUNCATE)"
            )
