"""The run store: runs with their state, steps and events, the texts that they read, and the cache."""

import datetime
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, Literal, Self, Unpack

import sqlalchemy as sa
from pydantic_core import to_jsonable_python

from drp._errors import RunLockedError, UnknownRunError
from drp._records import Document, Event, Outcome, Record, Request, Result, Source, digest
from drp._store import tables
from drp._store.database import open_database
from drp._store.shared_state import SharedState
from drp._store.state import FirstState, RunState
from drp._text.words import flat

Status = Literal["queued", "running", "stopping", "waiting", "finished", "interrupted", "cancelled", "failed"]
LAST = "last"  # stands for the newest run wherever an id is taken
QUEUED_DOORS = ("batch", "serve")  # whose runs go to `drp worker` when the store is shared
_LABELS = {"research": "", "ask": "follow-up", "refresh": "refresh", "map": "map"}


class RunRow(Record):
    run_id: str
    created: datetime.datetime
    question: str
    status: Status
    verdict: str | None
    path: str | None
    outcome: Outcome | None = None  # None until it has finished, and in the runs of 0.1 and 0.2
    kind: Literal["research", "ask", "refresh", "map"] = "research"
    parent: str | None = None  # the run that it follows up or refreshes, or the map that it is part of

    @property
    def is_part_of_map(self) -> bool:
        return self.kind == "research" and self.parent is not None

    @property
    def label(self) -> str:
        """What kind of run it is, in words; nothing for a plain question."""
        return "part" if self.is_part_of_map else _LABELS[self.kind]

    @property
    def origin(self) -> str:
        """The label, with the run that it comes from."""
        return f"{self.label} of {self.parent}" if self.parent else self.label

    @property
    def standing(self) -> str:
        """How far the question is answered, or else the status."""
        return self.outcome if self.outcome and self.status == "finished" else self.status

    @property
    def is_going(self) -> bool:
        return self.status in ("queued", "running", "stopping")


class Store:
    def __init__(self, when_full: bool = False) -> None:
        """`when_full` is for commands that only read or delete, and have to work on a full or read-only disk."""
        self.database = open_database(when_full)
        self.shared_state, self._insert = SharedState(self.database), self.database.insert
        self.document = lru_cache(maxsize=512)(self._document)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def create(self, request: Request, status: Status = "running", **state: Unpack[FirstState]) -> RunRow:
        now = datetime.datetime.now(datetime.UTC)
        run_id = ""
        while not run_id or self.stored_status(run_id):  # a large batch makes a clash likely
            run_id = f"{now.astimezone():%Y%m%d}-{secrets.token_hex(3)}"
        self._write(
            tables.runs.insert().values(id=run_id, created=now.isoformat(), question=request.question, status=status),
            *(self._put(run_id, name, value) for name, value in {"request": request, **state}.items()),
        )
        return self.find(run_id)

    def discard(self, run_id: str) -> None:
        parts = [table.delete().filter_by(run_id=run_id) for table in (tables.state, tables.steps, tables.events)]
        self._write(*parts, tables.runs.delete().filter_by(id=run_id))

    def runs(self) -> list[RunRow]:
        """Return all runs, newest first."""
        return self._runs(sa.true())

    def runs_by_id(self, run_ids: Sequence[str]) -> list[RunRow]:
        return self._runs(tables.runs.c.id.in_(run_ids))

    def unattended(self) -> list[RunRow]:
        """Return the runs that are queued or interrupted, oldest first."""
        rows = self._runs(tables.runs.c.status.in_(["queued", "running"]))
        return [row for row in reversed(rows) if row.status in ("queued", "interrupted")]

    def search(self, words: str) -> list[RunRow]:
        """Return the runs with all these words in their id, question or findings; first those whose question has."""
        wanted = flat(words).casefold().split()
        results = self.state_by_run("result") if wanted else {}

        def has_all(*texts: str) -> bool:
            text = flat(" ".join(texts)).casefold()
            return all(word in text for word in wanted)

        found = [row for row in self.runs() if has_all(row.run_id, row.question, *_content(results.get(row.run_id)))]
        return sorted(found, key=lambda row: not has_all(row.question))

    def find(self, name: str) -> RunRow:
        """Return a run by its id, or by any part of its id that no other has. `last` is the newest run."""
        if name == LAST:
            return self._last()
        matches = self._runs(tables.runs.c.id.icontains(tables.storable(name), autoescape=True)) if name else []
        if len(matches) != 1:
            problem = f"{len(matches)} runs match" if matches else "There is no run"
            raise UnknownRunError(f"{problem} {name!r}. `drp runs` lists their ids.")
        return matches[0]

    def _last(self) -> RunRow:
        """Return the newest run that the user started, which the runs of a map are not."""
        for row in self.runs():
            if not row.is_part_of_map:
                return row
        raise UnknownRunError("There is no last run, since there are no runs yet. Ask a question first.")

    def _runs(self, condition: sa.ColumnElement[bool]) -> list[RunRow]:
        runs, state = tables.runs, tables.state
        outcome = sa.select(state.c.value).filter_by(run_id=runs.c.id, name="outcome").label("outcome")
        request = sa.select(state.c.value).filter_by(run_id=runs.c.id, name="request").label("request")
        found = []
        for row in self._read(sa.select(runs, outcome, request).where(condition).order_by(runs.c.created.desc())):
            origin = {name: value for name, value in (row.request or {}).items() if name in ("kind", "parent")}
            found.append(self._with_live_status(RunRow(run_id=row.id, **row._asdict(), **origin)))
        return found

    def _with_live_status(self, row: RunRow) -> RunRow:
        """Return the row with its true status. Only the lock tells whether a process is still at work."""
        if row.status == "cancelled" and self.shared_state.is_held(row.run_id):
            return row.replace(status="stopping")
        if row.status != "running" or self.shared_state.is_held(row.run_id):
            return row
        if self.stored_status(row.run_id) != "running":  # it has ended in good order since the row was read
            return self.find(row.run_id)
        return row.replace(status="queued" if self.is_for_workers(row.run_id) else "interrupted")

    def is_for_workers(self, run_id: str) -> bool:
        """Return whether a run is for `drp worker`. Such a run is never left interrupted: another worker takes it."""
        return self.database.is_shared and self.state(run_id).door in QUEUED_DOORS

    def mark(self, run_id: str, status: Status, error: str = "", unless: Status | None = None) -> None:
        update = tables.runs.update().where(tables.runs.c.id == run_id, tables.runs.c.status != unless)
        reason = [self._put(run_id, "error", error)] if error else []
        self._write(update.values(status=status), *reason, under=run_id)

    def mark_if(self, run_id: str, was: Status, status: Status) -> None:
        """Change a run's status from `was`, unless somebody has changed it meanwhile."""
        self._write(tables.runs.update().filter_by(id=run_id, status=was).values(status=status))

    def stored_status(self, run_id: str) -> Status | None:
        """Return a run's status as it is stored, whether or not its process lives; None if there is no such run."""
        statuses = self._values(sa.select(tables.runs.c.status).filter_by(id=run_id))
        return statuses[0] if statuses else None

    @contextmanager
    def running(self, run_id: str) -> Iterator[None]:
        """Lock the run and mark it as running, unless it was cancelled a moment ago."""
        with self.locked(run_id):
            self.mark(run_id, "running", unless="cancelled")
            yield

    @contextmanager
    def locked(self, run_id: str) -> Iterator[None]:
        """Keep other processes from the run, or raise RunLockedError. The lock ends if this process dies."""
        with self.shared_state.lock([run_id], 1) as is_mine:
            if not is_mine:
                raise RunLockedError(f"Run {run_id} is still going in another process. Wait for it, or stop it.")
            yield

    def conclude(self, result: Result, event: Event) -> None:
        """Store a result together with the last event, so that whoever sees the run ended can read all its events."""
        outcome = result.model_dump(include={"status", "verdict", "path"})
        self._write(
            self._put(result.run_id, "result", result),
            self._put(result.run_id, "outcome", result.outcome),
            tables.runs.update().where(tables.runs.c.id == result.run_id).values(outcome),
            _insert_event(event),
            under=result.run_id,
        )

    def state(self, run_id: str) -> RunState:
        return RunState(self, run_id)

    def put(self, run_id: str, name: str, value: Any) -> None:
        self._write(self._put(run_id, name, value), under=run_id)

    def get(self, run_id: str, name: str) -> Any:
        """Return one attribute of a run's state as the JSON data that was stored, or None."""
        values = self._values(sa.select(tables.state.c.value).filter_by(run_id=run_id, name=name))
        return values[0] if values else None

    def state_by_run(self, name: str) -> dict[str, Any]:
        """Return one attribute of the state of every run that has it, as JSON data."""
        return {row.run_id: row.value for row in self._read(tables.state.select().filter_by(name=name))}

    def request(self, run_id: str) -> Request:
        return self.state(run_id).request

    def add_step(self, run_id: str, key: str, kind: str, output: Any, event: Event) -> None:
        """Store a step together with its event, so that the log never disagrees with the journal."""
        step = self._insert(tables.steps).values(run_id=run_id, key=key, kind=kind, output=output)
        self._write(step.on_conflict_do_nothing(), _insert_event(event), under=run_id)

    def step(self, run_id: str, key: str) -> list[Any]:
        """Return the step's output as the one item of a list, which is empty if the step has not finished."""
        return self._values(sa.select(tables.steps.c.output).filter_by(run_id=run_id, key=key))

    def outputs(self, run_id: str, kind: str) -> list[Any]:
        """Return the outputs of all the run's steps of one kind."""
        return self._values(sa.select(tables.steps.c.output).filter_by(run_id=run_id, kind=kind))

    def copy_steps(self, run_id: str, to_run: str, kinds: Sequence[str]) -> None:
        """Put a run's steps of these kinds in the journal of a new run."""
        steps = tables.steps
        rows = sa.select(sa.literal(to_run), steps.c.key, steps.c.kind, steps.c.output)
        rows = rows.where(steps.c.run_id == run_id, steps.c.kind.in_(kinds))
        self._write(steps.insert().from_select(steps.c.keys(), rows))

    def add_event(self, event: Event) -> None:
        self._write(_insert_event(event), under=event.run_id)

    def events(self, run_id: str) -> list[Event]:
        return list(self.events_after(run_id, 0).values())

    def events_after(self, run_id: str, number: int) -> dict[int, Event]:
        """Return the events after this number, by their numbers, which rise but leave gaps."""
        later = tables.events.select().filter_by(run_id=run_id).where(tables.events.c.id > number)
        return {row.id: Event.model_validate(row.event) for row in self._read(later.order_by(tables.events.c.id))}

    def keep_documents(self, sources: list[Source], read: Callable[[Source], Document]) -> None:
        """Store the texts of these sources that are new, and where each was read from."""
        sources = sorted(sources, key=lambda s: (s.digest, s.location))  # or two workers' inserts could deadlock
        new = {source.digest: source for source in sources}
        column = tables.documents.c.digest
        for name in self._values(sa.select(column).where(column.in_(new))):
            del new[name]
        texts = [{"digest": name, "document": read(source).packed()} for name, source in new.items()]
        copies = [{"location": s.location, "digest": s.digest, "source": to_jsonable_python(s)} for s in sources]
        self._add_missing(tables.documents, texts)
        self._add_missing(tables.copies, copies)

    def keep_document(self, document: Document) -> str:
        """Store a text, and return the digest that names it."""
        name = digest(document.model_dump_json(exclude_defaults=True))
        self._add_missing(tables.documents, [{"digest": name, "document": document.packed()}])
        return name

    def _add_missing(self, table: sa.Table, rows: list[dict[str, Any]]) -> None:
        if rows:
            self._write(self._insert(table).values(rows).on_conflict_do_nothing())

    def cached(self, key: str, seconds: float) -> list[Any]:
        """Return the value as the one item of a list, which is empty unless it was stored within so many seconds."""
        is_fresh = tables.cache.c.stored > time.time() - seconds
        return self._values(sa.select(tables.cache.c.value).filter_by(key=key).where(is_fresh))

    def cache(self, key: str, value: Any) -> None:
        entry = {"stored": time.time(), "value": value}
        insert = self._insert(tables.cache).values(key=key, **entry)
        self._write(insert.on_conflict_do_update(index_elements=["key"], set_=entry))

    def latest_copy(self, location: str) -> tuple[Source, Document] | None:
        """Return a source as any run last read it."""
        copies = tables.copies
        newest = sa.select(copies.c.source).filter_by(location=location).order_by(copies.c.id.desc()).limit(1)
        if not (found := self._values(newest)):
            return None
        source = Source.model_validate(found[0])
        return source, self.document(source.digest)

    def _document(self, digest: str) -> Document:
        return Document.unpack(self._values(sa.select(tables.documents.c.document).filter_by(digest=digest))[0])

    def cited(self, run_id: str) -> list[tuple[Source, Document]]:
        """Return the sources that a run's report cites, as they were read; none for a run of another store."""
        result = self.state(run_id).result
        return [(source, self.document(source.digest)) for source in result.sources] if result else []

    def _read(self, query: sa.Executable) -> list[Any]:
        with self.database.transaction() as connection:
            return list(connection.execute(query))

    def _values(self, query: sa.Executable) -> list[Any]:
        return [row[0] for row in self._read(query)]

    def _write(self, *statements: sa.Executable, under: str = "") -> None:
        with self.database.writing(under) as connection:
            for statement in statements:
                connection.execute(statement)

    def _put(self, run_id: str, name: str, value: Any) -> Any:
        row = self._insert(tables.state).values(run_id=run_id, name=name, value=to_jsonable_python(value))
        return row.on_conflict_do_update(index_elements=["run_id", "name"], set_={"value": row.excluded.value})


def _content(result: dict[str, Any] | None) -> list[str]:
    """Return a result's statements and the titles of its sources: its report, less the words that every report has."""
    if not result:
        return []
    statements = [claim["text"] for claim in result.get("claims", [])]
    titles = [source["title"] for source in result.get("sources", [])]
    return statements + titles


def _insert_event(event: Event) -> sa.Executable:
    return tables.events.insert().values(run_id=event.run_id, event=event.model_dump(mode="json"))
