"""Starts and resumes runs."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from drp._api.context import open_context
from drp._api.language_models import check_models, researcher_for
from drp._api.request import Options, make_request
from drp._errors import DrpError, EmptyVaultError, UsageError
from drp._features.agent import AgentSession
from drp._features.map import map_terrain
from drp._features.refresh import run_refresh
from drp._llm.budget import SharedBudget
from drp._pipeline.context import AskUser, Parked, ReviewPlan, RunContext, User
from drp._pipeline.pipeline import run_pipeline
from drp._pipeline.planning import as_plan
from drp._pipeline.researcher import Researcher
from drp._records import Event, Plan, Request, Result, Usage
from drp._settings import Settings, load_settings
from drp._sources.vault import check_vault
from drp._store import EventLog, RunRow, Store

_WATCH_SECONDS = 0.3
_WAITING_FOR: dict[str | None, str] = {
    "answers": "waiting for --answer",
    "plan_review": "waiting for --approve or --plan",
}


@dataclass
class Callbacks:
    """How a run reaches whoever started it."""

    on_event: Callable[[Event], object] | None = None
    on_questions: AskUser | None = None
    on_plan: ReviewPlan | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    parks: bool = False  # whether a vague question waits for its answers, whoever the caller is
    pool: Callable[[], SharedBudget] | None = None  # gives a batch's shared budget; called once the run is locked


def start(question: str, options: Options, callbacks: Callbacks) -> Result:
    return begin(make_request(question, options), callbacks)


def begin(request: Request, callbacks: Callbacks) -> Result:
    """Store a new run, and execute it."""
    with Store() as store:
        run_id = store.create(request).run_id
        try:
            return execute(store, run_id, callbacks)
        except EmptyVaultError:
            store.discard(run_id)  # refused before any work, so there is nothing to resume
            raise


def resume(
    run: str,
    answers: Sequence[str],
    approve: bool,
    plan: Plan | Sequence[str] | None,
    budgets: Mapping[str, float | None],
    callbacks: Callbacks,
) -> Result:
    """Go on with a run that has stopped. A plan that is handed in needs no further approval."""
    with Store() as store:
        row = store.find(run)
        if result := take_replies(store, row, answers, approve or plan is not None, plan, budgets):
            return result
        return execute(store, row.run_id, callbacks)


def move_vault(run: str, vault: Path) -> None:
    """Tell a run where its vault is now. Its report folder moves too, if that was inside."""
    folder = check_vault(vault)
    with Store() as store:
        run_id = store.find(run).run_id
        request = store.request(run_id)
        reports = Path(request.report_folder)
        if request.vault and reports.is_relative_to(request.vault):
            reports = folder / reports.relative_to(request.vault)
        with store.locked(run_id):
            store.state(run_id).request = request.replace(vault=str(folder), report_folder=str(reports))


def take_replies(
    store: Store,
    row: RunRow,
    answers: Sequence[str],
    approve: bool,
    plan: Plan | Sequence[str] | None,
    budgets: Mapping[str, float | None],
) -> Result | None:
    """Store a user's replies for the run to find. Return its result if nothing is left to do.

    `budgets` replace the run's own.
    """
    settings, state = load_settings(budgets), store.state(row.run_id)
    request = state.request
    last = state.result if row.status in ("waiting", "finished") else None
    waiting_for = last.waiting_for if last else None
    can_review = bool(state.proposed_plan) if plan is not None else waiting_for == "plan_review"
    standing = _WAITING_FOR.get(waiting_for, row.status)
    if answers and waiting_for != "answers":
        raise UsageError(f"Run {row.run_id} has no question to answer: it is {standing}. Resume it without --answer.")
    if (approve or plan is not None) and not can_review:
        fix = "Resume it without --approve or --plan."
        raise UsageError(f"Run {row.run_id} has no plan to review: it is {standing}. {fix}")
    edited = None if plan is None else as_plan(plan)
    new_budgets = {name: getattr(settings, name) for name, value in budgets.items() if value is not None}
    if new_budgets:
        check_models(request.models, settings, new_budgets.get("max_cost"))

    # A run with a language model is always replayed, since its prompts may have been edited.
    needs_replay = edited or new_budgets or request.models
    if last and last.status == "finished" and last.verdict != "BLOCKED" and not needs_replay:
        return last
    with store.locked(row.run_id):
        if edited:
            state.edited_plan, state.approved = edited, approve
        elif answers:
            state.answers = list(answers)
        elif approve:
            state.approved = True
        if new_budgets:
            state.request = request.replace(**new_budgets)
        if row.status == "cancelled":
            store.mark(row.run_id, "running")
    return None


def execute(store: Store, run_id: str, callbacks: Callbacks) -> Result:
    """Carry a stored run to its end, replaying whatever its journal holds already."""
    with store.running(run_id), _watching_for_cancel(store, run_id, callbacks.stop):
        return _execute(store, store.find(run_id), load_settings(), callbacks)


@contextmanager
def _watching_for_cancel(store: Store, run_id: str, stop: threading.Event) -> Iterator[None]:
    """Set `stop` when any process marks the run as cancelled."""
    over = threading.Event()

    def watch() -> None:
        while not over.wait(_WATCH_SECONDS):
            with suppress(DrpError):  # a store that fails stops the run by itself
                if store.shared_state.has_lost(run_id) or store.stored_status(run_id) == "cancelled":
                    stop.set()

    watcher = threading.Thread(target=watch, name="drp-watch", daemon=True)
    watcher.start()
    try:
        yield
    finally:
        over.set()
        watcher.join()


def _execute(store: Store, row: RunRow, settings: Settings, callbacks: Callbacks) -> Result:
    began = time.monotonic()
    log = EventLog(store, row.run_id, callbacks.on_event, callbacks.stop)
    verb = "resumed" if log.history() else "started"
    with open_context(store, row, settings, log) as run:
        researcher = researcher_for(run, settings)
        log.emit("started", f"Run {run.id} {verb}")  # only now, since an empty vault is refused above
        if callbacks.pool:
            run.budget.join(callbacks.pool(), callbacks.stop)
        answers_later = callbacks.parks or run.request.caller == "project-agent"
        try:
            result = _dispatch(run, researcher, User(callbacks.on_questions, callbacks.on_plan, answers_later))
        except Parked as parked:
            waiting = Result(run_id=run.id, question=row.question, status="waiting", waiting_for=parked.waiting_for)
            result = waiting.replace(**parked.details)
    own_usage = _usage(run, time.monotonic() - began)
    map_usage = result.usage.replace(seconds=0)  # a map brings that of its runs, whose time is already in its own
    result = result.replace(usage=Usage.total([own_usage, map_usage]))
    run.state.limits_reached = sorted(run.budget.reached)
    ending = f"Run {run.id} is {result.status}"
    log.emit(result.status, ending, partial(store.conclude, result), verdict=result.verdict, path=result.path)
    return result


def _dispatch(run: RunContext, researcher: Researcher, user: User) -> Result:
    """Hand the run to the code for its kind. A follow-up is a plain run with one more source."""
    if run.request.kind == "map":
        return map_terrain(run, researcher, partial(_execute_for_map, run))
    if run.request.kind == "refresh":
        return run_refresh(run, researcher, user)
    if markdown := run.state.agent_draft:
        return AgentSession(run).publish(markdown)
    return run_pipeline(run, researcher, user)


def _execute_for_map(map_run: RunContext, run_id: str) -> Result:
    """Execute one run of a map, and show its long tasks and warnings through the map's own events."""

    def pass_on(event: Event) -> None:
        if event.kind == "progress":
            map_run.log.progress(event.message, **event.data)
        elif event.kind in ("warning", "failure"):
            map_run.log.emit(event.kind, event.message)

    return execute(map_run.store, run_id, Callbacks(pass_on, stop=map_run.log.stop))


def _usage(run: RunContext, seconds: float) -> Usage:
    kinds = [event.kind for event in run.log.history()]
    return Usage(
        seconds=round(seconds, 2),
        steps=kinds.count("step"),
        replayed_steps=kinds.count("replay"),
        model_calls=run.budget.spent.calls,
        **run.budget.spent.model_dump(exclude={"calls"}),
        requests=kinds.count("request"),
        tavily_credits=run.state.tavily_credits,
    )
