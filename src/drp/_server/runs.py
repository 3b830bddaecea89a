"""Starting runs, finding them, and answering them."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import ConfigDict, Field

from drp._jobs.allowed import Ask
from drp._jobs.status import RunStatus
from drp._pipeline.context import LAYERS
from drp._pipeline.planning import MOST_SUB_QUERIES
from drp._records import Record, SourceName
from drp._server.replies import TheDesk, page, wants_page
from drp._server.threads import fold_maps, thread_of
from drp._settings import load_settings
from drp._store import RunRow
from drp._store.store import LAST

router = APIRouter()

_RECENT = 8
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


@router.get("/", include_in_schema=False)
def home(manager: TheDesk) -> Response:
    rows = manager.store.runs()
    return page(
        "home.html", choices=get_choices(manager), allowed=manager.allowed, listed=fold_maps(rows, rows)[:_RECENT]
    )


@router.get("/choices")
def get_choices(manager: TheDesk) -> Choices:
    """What a run on this server can choose from."""
    return Choices(sources=manager.allowed.sources, models=manager.allowed.models, depth_cap=load_settings().depth_cap)


@router.post("/runs", status_code=202)
def start_run(ask: Ask, manager: TheDesk, response: Response) -> RunStatus:
    """Start a run. It goes on by itself until it finishes, or waits for answers or for a review of its plan."""
    status = manager.start(ask)
    response.headers["Location"] = f"/runs/{status.run_id}"
    return status


@router.post("/runs/{run}/ask", status_code=202)
def ask_follow_up(run: str, ask: Ask, manager: TheDesk, response: Response) -> RunStatus:
    """Start a follow-up, with a finished run's question and evidence as context. Choices left out stay as they were."""
    status = manager.follow_up(run, ask)
    response.headers["Location"] = f"/runs/{status.run_id}"
    return status


@router.get("/runs", response_model=list[RunRow])
def list_runs(
    request: Request,
    manager: TheDesk,
    q: Annotated[str, Query(description="Words to find in the question or the findings.")] = "",
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> list[RunRow] | Response:
    """The runs, newest first."""
    found = manager.store.search(q)
    if not wants_page(request):
        return found[offset : offset + limit]
    listed = fold_maps(found, manager.store.runs())
    return page("runs.html", listed=listed[offset : offset + limit], q=q, total=len(listed), onward=offset + limit)


@router.get("/runs/{run}", response_model=RunStatus)
def get_run(run: str, request: Request, manager: TheDesk) -> RunStatus | Response:
    """Where a run stands, and what it is waiting for."""
    status = manager.status(run)
    if not wants_page(request):
        return status
    if run == LAST:  # or the page would become another run's when it is next loaded
        return RedirectResponse(f"/runs/{status.run_id}", 303)
    if status.status == "finished":
        return page("finished.html", run=status, thread=thread_of(manager, status))
    parents = manager.store.among([status.parent or ""])
    return page("progress.html", run=status, parents=parents, layers=LAYERS, most_sub_queries=MOST_SUB_QUERIES)


@router.post("/runs/{run}/resume", status_code=202)
def resume_run(run: str, manager: TheDesk, reply: Resumption | None = None) -> RunStatus:
    """Answer a run's questions, edit or approve its plan, or continue one that stopped. No step is repeated."""
    reply = reply or Resumption()
    plan = reply.plan and [text for text in reply.plan if text.strip()]
    return manager.resume(run, reply.answers, reply.approve, plan, reply.replan)


@router.post("/runs/{run}/cancel", status_code=202)
def cancel_run(run: str, manager: TheDesk) -> RunStatus:
    """Stop a run after its current step. Its work is kept."""
    return manager.cancel(run)
