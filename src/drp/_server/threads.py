"""How runs belong together: the follow-ups of a thread, and the parts of a map."""

from dataclasses import dataclass, field
from pathlib import Path

from drp._api.reports import report_of, result_of
from drp._jobs.manager import RunManager
from drp._jobs.status import RunStatus
from drp._report.layout import lay_out
from drp._report.outline import Outline
from drp._store import RunRow


@dataclass
class ListedRun:
    row: RunRow
    parent: RunRow | None  # None also where it was deleted
    parts: list[RunRow] = field(default_factory=list)


@dataclass
class ThreadEntry:
    run: RunStatus
    parent: RunRow | None
    outline: Outline | None  # None until the run has finished
    vault: Path | None


def fold_maps(rows: list[RunRow], all_rows: list[RunRow]) -> list[ListedRun]:
    """Return the rows with their origins. The parts of a map go under it, if it is among the rows."""
    by_id = {row.run_id: row for row in all_rows}
    listed = {row.run_id: ListedRun(row, by_id.get(row.parent or "")) for row in rows}
    for row in reversed(rows):
        if row.is_part_of_map and row.parent in listed:
            listed[row.parent].parts.append(row)
            del listed[row.run_id]
    return list(listed.values())


def thread_of(manager: RunManager, run: RunRow) -> list[ThreadEntry]:
    """Return the first question of a run's thread and all its follow-ups, oldest first."""
    by_id = {row.run_id: row for row in reversed(manager.store.runs())}
    first = run
    while first.kind == "ask" and first.parent in by_id:
        first = by_id[first.parent]
    members = [first.run_id]
    for row in by_id.values():
        if row.kind == "ask" and row.parent in members:
            members.append(row.run_id)
    return [_entry(manager, manager.status(run_id), by_id) for run_id in members]


def _entry(manager: RunManager, run: RunStatus, by_id: dict[str, RunRow]) -> ThreadEntry:
    outline = None
    if run.status == "finished":
        outline = lay_out(report_of(manager.store, result_of(manager.store, run)))
    vault = manager.store.request(run.run_id).vault
    return ThreadEntry(run, by_id.get(run.parent or ""), outline, Path(vault) if vault else None)
