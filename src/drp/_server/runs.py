"""The routes that start runs, list them, show them in their threads, and answer them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import ConfigDict, Field

from drp._api.reports import report_of, result_of
from drp._jobs.allowed import Ask
from drp._jobs.manager import RunManager
from drp._jobs.status import RunStatus
from drp._pipeline.context import LAYERS
from drp._records import MOST_SUB_QUERIES, Record, SourceName
from drp._report.layout import lay_out
from drp._report.outline import Outline
from drp._server.replies import Manager, page, wants_page
from drp._settings import load_settings
from drp._store import RunRow
from drp._store.store import LAST

router = APIRouter()

_RECENT = 8  # runs on the home page
_Text = Annotated[str, Field(max_length=4000)]


class Choices(Record):
    sources: list[SourceName]
    models: list[str] = Field(description="The default first.")
    depth_cap: int = Field(description="The default.")


class Resumption(Record):
    """With none of these, a run goes on from where it stopped."""

    model_config = ConfigDict(extra="forbid", defer_build=False)

    answers: list[_Text] = Field([], max_length=10, description='In the order of the questions, or ["just go"].')
    plan: list[_Text] | None = Field(None, max_length=50, description="Sub-queries to replace those of the plan.")
    approve: bool = Field(False, description="Go on with the plan. Without this, an edited one is shown again.")
    replan: bool = Field(False, description="Take `plan` although the run is not waiting; its report is replaced.")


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


@router.get("/", include_in_schema=False)
def home(manager: Manager) -> Response:
    rows = manager.store.runs()
    recent = _fold_maps(rows, rows)[:_RECENT]
    return page("home.html", choices=get_choices(manager), allowed=manager.allowed, listed=recent)


@router.get("/choices")
def get_choices(manager: Manager) -> Choices:
    """What a run on this server can choose from."""
    return Choices(sources=manager.allowed.sources, models=manager.allowed.models, depth_cap=load_settings().depth_cap)


@router.post("/runs", status_code=202)
def start_run(ask: Ask, manager: Manager, response: Response) -> RunStatus:
    """Start a run. It goes on by itself until it finishes, or waits for answers or for a review of its plan."""
    status = manager.start(ask)
    response.headers["Location"] = f"/runs/{status.run_id}"
    return status


@router.post("/runs/{run}/ask", status_code=202)
def ask_follow_up(run: str, ask: Ask, manager: Manager, response: Response) -> RunStatus:
    """Start a follow-up, with a finished run's question and evidence as context. Choices left out stay as they were."""
    status = manager.follow_up(run, ask)
    response.headers["Location"] = f"/runs/{status.run_id}"
    return status


@router.get("/runs", response_model=list[RunRow])
def list_runs(
    request: Request,
    manager: Manager,
    q: Annotated[str, Query(description="Words to find in the question or the findings.")] = "",
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> list[RunRow] | Response:
    """The runs, newest first."""
    found = manager.store.search(q)
    if not wants_page(request):
        return found[offset : offset + limit]
    listed = _fold_maps(found, manager.store.runs())
    return page("runs.html", listed=listed[offset : offset + limit], q=q, total=len(listed), onward=offset + limit)


@router.get("/runs/{run}", response_model=RunStatus)
def get_run(run: str, request: Request, manager: Manager) -> RunStatus | Response:
    """Where a run stands, and what it is waiting for."""
    status = manager.status(run)
    if not wants_page(request):
        return status
    if run == LAST:  # or the page would become another run's when it is next loaded
        return RedirectResponse(f"/runs/{status.run_id}", 303)
    if status.status == "finished":
        return page("finished.html", run=status, thread=_thread_of(manager, status))
    parents = manager.store.runs_by_id([status.parent or ""])
    return page("progress.html", run=status, parents=parents, layers=LAYERS, most_sub_queries=MOST_SUB_QUERIES)


@router.post("/runs/{run}/resume", status_code=202)
def resume_run(run: str, manager: Manager, reply: Resumption | None = None) -> RunStatus:
    """Answer a run's questions, edit or approve its plan, or continue one that stopped. No step is repeated."""
    reply = reply or Resumption()
    plan = reply.plan and [text for text in reply.plan if text.strip()]
    return manager.resume(run, reply.answers, reply.approve, plan, reply.replan)


@router.post("/runs/{run}/cancel", status_code=202)
def cancel_run(run: str, manager: Manager) -> RunStatus:
    """Stop a run after its current step. Its work is kept."""
    return manager.cancel(run)


def _fold_maps(rows: list[RunRow], all_rows: list[RunRow]) -> list[ListedRun]:
    """Return the rows with their origins. The parts of a map go under it, if it is among the rows."""
    by_id = {row.run_id: row for row in all_rows}
    listed = {row.run_id: ListedRun(row, by_id.get(row.parent or "")) for row in rows}
    for row in reversed(rows):
        if row.is_part_of_map and row.parent in listed:
            listed[row.parent].parts.append(row)
            del listed[row.run_id]
    return list(listed.values())


def _thread_of(manager: RunManager, run: RunRow) -> list[ThreadEntry]:
    """Return the first question of a run's thread and all its follow-ups, oldest first."""
    by_id = {row.run_id: row for row in reversed(manager.store.runs())}
    first = run
    while first.kind == "ask" and first.parent in by_id:
        first = by_id[first.parent]
    members = [first.run_id]
    for row in by_id.values():
        if row.kind == "ask" and row.parent in members:
            members.append(row.run_id)
    entries = []
    for member in map(manager.status, members):
        is_finished = member.status == "finished"
        outline = lay_out(report_of(manager.store, result_of(manager.store, member))) if is_finished else None
        vault = manager.store.request(member.run_id).vault
        entries.append(ThreadEntry(member, by_id.get(member.parent or ""), outline, Path(vault) if vault else None))
    return entries
