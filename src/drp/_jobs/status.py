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
    events = store.events(row.run_id)
    # A resumed run tells its whole story again.
    events = events[max((n for n, event in enumerate(events) if event.kind == "started"), default=0) :]
    state = store.state(row.run_id)
    plan, awaited = state.plan, state.result if row.status == "waiting" else None
    layer = events[-1].layer if events else 0
    return RunStatus(
        **row.model_dump(),
        layer=layer,
        activity={"running": activity or (LAYERS[layer - 1] if layer else "Starting"), "queued": activity}.get(
            row.status, ""
        ),
        sub_queries=[_sub_query(sub, events) for sub in plan.sub_queries] if plan else [],
        waiting_for=awaited.waiting_for if awaited else None,
        questions=awaited.questions if awaited else [],
        warnings=list(dict.fromkeys(e.message for e in events if e.kind in ("assumption", "warning", "failure"))),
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


def _sub_query(sub: SubQuery, events: list[Event]) -> SubQueryStatus:
    coverage: dict[str, Coverage] = next(
        (event.data["coverage"] for event in reversed(events) if "coverage" in event.data), {}
    )
    own = [event for event in events if event.data.get("sub_query") == sub.id]
    return SubQueryStatus(
        id=sub.id,
        text=sub.text,
        coverage=coverage.get(sub.id),
        searches=sum(event.kind == "search" for event in own),
        sources=list(dict.fromkeys(title for event in own if event.kind == "found" for title in event.data["sources"])),
    )
