"""Where a run stands."""

from typing import Literal

from drp._api.reports import result_of
from drp._pipeline.context import LAYERS
from drp._pipeline.saving import NOT_SAVED
from drp._records import Coverage, Event, Record, SubQuery
from drp._store import RunRow, Store


class SubQueryStatus(Record):
    id: str
    text: str
    coverage: Coverage | None = None  # until the vault has been searched
    searches: int = 0
    sources: list[str] = []  # the titles of those that hold relevant evidence


class RunStatus(RunRow):
    layer: int = 0
    activity: str = ""
    sub_queries: list[SubQueryStatus] = []
    waiting_for: Literal["answers", "plan_review"] | None = None
    questions: list[str] = []
    warnings: list[str] = []
    error: str = ""  # why it failed
    not_saved: str = ""  # why a finished run has no `path`


def status_of(store: Store, row: RunRow, activity: str = "") -> RunStatus:
    """Return where a run stands. `activity` is what its workers say of it."""
    events = store.events(row.run_id)
    last_start = max((n for n, event in enumerate(events) if event.kind == "started"), default=0)
    events = events[last_start:]  # a resumed run emits all its events again
    state = store.state(row.run_id)
    plan = state.plan
    parked = state.result if row.status == "waiting" else None
    layer = events[-1].layer if events else 0
    if row.status == "running" and not activity:
        activity = LAYERS[layer - 1] if layer else "Starting"
    warnings = [event.message for event in events if event.kind in ("assumption", "warning", "failure")]
    return RunStatus(
        **row.model_dump(),
        layer=layer,
        activity=activity if row.status in ("running", "queued") else "",
        sub_queries=[_sub_query_status(sub, events) for sub in plan.sub_queries] if plan else [],
        waiting_for=parked.waiting_for if parked else None,
        questions=parked.questions if parked else [],
        warnings=list(dict.fromkeys(warnings)),
        error=state.error if row.status == "failed" else "",
        not_saved=_why_not_saved(store, row, events),
    )


def _why_not_saved(store: Store, row: RunRow, events: list[Event]) -> str:
    if row.status != "finished" or row.path:
        return ""
    for event in events:
        if event.message.startswith(NOT_SAVED):
            return event.message
    if not store.request(row.run_id).persist:
        return "Not saved as a file, since saving was switched off."
    if not result_of(store, row).answered:
        return "Not saved as a file, since it answers nothing."
    if row.kind == "refresh":
        return "Not saved as a file, since nothing has changed."
    return "Not saved as a file."


def _sub_query_status(sub: SubQuery, events: list[Event]) -> SubQueryStatus:
    coverage, searches, titles = None, 0, []
    for event in events:
        if "coverage" in event.data:
            coverage = event.data["coverage"].get(sub.id)
        if event.data.get("sub_query") != sub.id:
            continue
        if event.kind == "search":
            searches += 1
        elif event.kind == "found":
            titles += event.data["sources"]
    sources = list(dict.fromkeys(titles))
    return SubQueryStatus(id=sub.id, text=sub.text, coverage=coverage, searches=searches, sources=sources)
