"""Deleting runs, and pruning what drp has stored."""

import datetime
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from drp._errors import RunLockedError, UsageError
from drp._records import Record
from drp._settings import home, load_settings
from drp._sources.vault.index import old_indexes
from drp._store import RunRow, Store
from drp._store.database import is_full
from drp._store.pruning import compact, needed_by_maps, remove_run, sweep, write_in_place

_DAY = 86400


class Removal(Record):
    """What was deleted, or in a dry run would be."""

    runs: list[RunRow] = []
    spared: dict[str, str] = {}  # runs that would have gone, with the reason
    cache_entries: int = 0
    texts: int = 0
    indexes: int = 0
    freed: int = 0  # bytes; in a dry run, an estimate
    held_by: str | None = None  # a run that is going, for whose sake texts and indexes were left


def delete(names: Sequence[str]) -> Removal:
    with Store(when_full=True) as store:
        rows = list({row.run_id: row for row in map(store.find, names)}.values())
        for run_id, reason in _spared(store, rows).items():
            raise UsageError(f"Nothing was deleted: run {run_id} {reason}. Leave it out, or try again later.")
        return _remove(store, rows, None, [])


def prune(older_than: float | None, keep: int | None, dry_run: bool) -> Removal:
    """Remove stale data, and the runs that are `older_than` so many days and not among the newest `keep`."""
    cache_seconds, now = load_settings().cache_days * _DAY, datetime.datetime.now(datetime.UTC)
    with Store(when_full=True) as store:
        beyond = [] if older_than is None and keep is None else store.runs()[keep:]
        rows = [row for row in beyond if (now - row.created).total_seconds() >= (older_than or 0) * _DAY]
        spared: dict[str, str] = {}
        while more := _spared(store, rows):  # a map that stays keeps its children
            spared |= more
            rows = [row for row in rows if row.run_id not in more]
        remove = _estimate if dry_run else _remove
        done = remove(store, rows, cache_seconds, old_indexes())
        return done.replace(spared=spared | done.spared)


def _spared(store: Store, rows: Sequence[RunRow]) -> dict[str, str]:
    """Return those of the runs that have to stay, with the reason."""
    maps = needed_by_maps(store, [row.run_id for row in rows])
    needed = {row.run_id: f"is part of the unfinished map {maps[row.run_id]}" for row in rows if row.run_id in maps}
    return needed | {row.run_id: f"is {row.status}" for row in rows if row.is_going}


def _estimate(store: Store, rows: list[RunRow], cache_seconds: float | None, indexes: list[Path]) -> Removal:
    swept = sweep(store, cache_seconds, supposing=[row.run_id for row in rows])
    indexes = [] if swept.held_by else indexes
    return Removal(runs=rows, indexes=len(indexes), freed=swept.size + _size(indexes), **vars(swept))


def _remove(store: Store, rows: list[RunRow], cache_seconds: float | None, indexes: list[Path]) -> Removal:
    before, spared = _size([*home().glob("runs.sqlite*"), *indexes]), {}
    is_disk_full = not store.database.is_shared and is_full(home())
    if is_disk_full:
        write_in_place(store)
    for row in rows:
        try:
            remove_run(store, row.run_id)
        except RunLockedError:
            spared[row.run_id] = "has just been resumed"
    swept = sweep(store, cache_seconds)
    if is_disk_full or not swept.held_by:  # it may be an older drp's, and compacting would make it wait
        compact(store, is_disk_full)
        for folder in indexes:
            shutil.rmtree(folder)
            folder.with_suffix(".lock").unlink(missing_ok=True)
    return Removal(
        runs=[row for row in rows if row.run_id not in spared],
        spared=spared,
        indexes=sum(not folder.exists() for folder in indexes),
        freed=max(0, before - _size([*home().glob("runs.sqlite*"), *indexes])),
        **vars(swept),
    )


def _size(paths: Iterable[Path]) -> int:
    total = 0
    for path in paths:
        for file in (path, *path.rglob("*")):
            with suppress(FileNotFoundError):
                total += file.stat().st_size if file.is_file() else 0
    return total
