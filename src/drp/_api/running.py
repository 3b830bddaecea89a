"""Starts and resumes runs."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from drp._api.reasoning import check_models, engage_models
from drp._api.request import Options, make_request
from drp._api.sourcing import opened_sources
from drp._errors import DrpError, EmptyVaultError, UsageError
from drp._features.agent import DRAFT, AgentSession
from drp._features.map import map_terrain
from drp._llm.budget import Pool
from drp._models import Models
from drp._pipeline.context import AskUser, Parked, ReviewPlan, RunContext
from drp._pipeline.pipeline import run_pipeline
from drp._pipeline.planning import as_plan
from drp._reasoners.extractive import ExtractiveReasoner
from drp._records import Event, Plan, Request, Result, Usage
from drp._settings import Settings, load_settings
from drp._sources.vault import check_vault
from drp._store import EventLog, RunRow, Store

_WATCH_SECONDS = 0.3


@dataclass
class Callbacks:
    on_event: Callable[[Event], object] | None = None
    on_questions: AskUser | None = None
    on_plan: ReviewPlan | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    parks: bool = False  # whether a vague question waits for its answers, whoever the caller is
    pool: Callable[[], Pool] | None = None  # gives the limits that the run shares with others, once it is held


def start(question: str, options: Options, callbacks: Callbacks) -> Result:
    return begin(make_request(question, options), callbacks)


def begin(request: Request, callbacks: Callbacks) -> Result:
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
    """A plan that is handed in needs no further approval."""
    with Store() as store:
        row = store.find(run)
        done = take_replies(store, row, answers, approve or plan is not None, plan, budgets)
        return done or execute(store, row.run_id, callbacks)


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
            store.put(run_id, "request", request.replace(vault=str(folder), report_folder=str(reports)))


def take_replies(
    store: Store,
    row: RunRow,
    answers: Sequence[str],
    approve: bool,
    plan: Plan | Sequence[str] | None,
    budgets: Mapping[str, float | None],
) -> Result | None:
    """Stores them for the run to find. `budgets` replace its own. Returns its result if nothing is left to do."""
    settings = load_settings(budgets)
    stored, request = store.get(row.run_id, "result"), store.request(row.run_id)
    last = Result.model_validate(stored) if stored and row.status in ("waiting", "finished") else None
    changes = _replies(row, last, answers, approve, plan, has_plan=bool(store.get(row.run_id, "proposed_plan")))
    if raised := {name: getattr(settings, name) for name, value in budgets.items() if value is not None}:
        changes["request"] = request.replace(**raised)
        check_models(request.models, settings, raised.get("max_cost"))
    # A run with a language model is always replayed, since its prompts may have been edited.
    if last and last.status == "finished" and last.verdict != "BLOCKED" and not (changes or request.models):
        return last
    with store.locked(row.run_id):
        for name, value in changes.items():
            store.put(row.run_id, name, value)
        if row.status == "cancelled":
            store.mark(row.run_id, "running")
    return None


def _replies(
    row: RunRow,
    last: Result | None,
    answers: Sequence[str],
    approve: bool,
    plan: Plan | Sequence[str] | None,
    has_plan: bool,
) -> dict[str, object]:
    waiting_for = last.waiting_for if last else None
    state = {"answers": "waiting for --answer", "plan_review": "waiting for --approve or --plan"}.get(
        waiting_for or "", row.status
    )
    if answers and waiting_for != "answers":
        raise UsageError(f"Run {row.run_id} has no question to answer: it is {state}. Resume it without --answer.")
    if not has_plan if plan is not None else approve and waiting_for != "plan_review":
        raise UsageError(
            f"Run {row.run_id} has no plan to review: it is {state}. Resume it without --approve or --plan."
        )
    if plan is not None:
        return {"edited_plan": as_plan(plan), "approved": approve}
    return {"answers": list(answers)} if answers else {"approved": True} if approve else {}


def execute(store: Store, run_id: str, callbacks: Callbacks) -> Result:
    """Runs the protocol, over whatever the run's journal holds already."""
    with store.holding(run_id), _watched(store, run_id, callbacks.stop):
        return _execute(store, store.find(run_id), load_settings(), callbacks)


@contextmanager
def _watched(store: Store, run_id: str, stop: threading.Event) -> Iterator[None]:
    """Any process can cancel a run, by marking it so."""
    over = threading.Event()

    def watch() -> None:
        while not over.wait(_WATCH_SECONDS):
            with suppress(DrpError):  # a store that fails stops the run by itself
                if store.shared_state.has_lost(run_id) or store.marked(run_id) == "cancelled":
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
    with prepared(store, row, settings, log) as run:
        log.emit("started", f"Run {row.run_id} {verb}")  # only now, since an empty vault is refused above
        run.ask_user, run.review_plan = callbacks.on_questions, callbacks.on_plan
        run.parks = callbacks.parks or run.request.caller == "project-agent"
        if callbacks.pool:
            run.budget.join(callbacks.pool(), callbacks.stop)
        try:
            result = _work(run)
        except Parked as parked:
            result = Result(
                run_id=run.id,
                question=row.question,
                status="waiting",
                waiting_for=parked.waiting_for,
                **parked.details,
            )
    kinds = [event.kind for event in log.history()]
    usage = Usage(
        seconds=round(time.monotonic() - began, 2),
        steps=kinds.count("step"),
        replayed_steps=kinds.count("replay"),
        model_calls=run.budget.spent.calls,
        **run.budget.spent.model_dump(exclude={"calls"}),
        requests=kinds.count("request"),
        tavily_credits=store.get(row.run_id, "tavily_credits") or 0,
    )
    result = result.replace(
        usage=Usage.total([usage, result.usage.replace(seconds=0)])
    )  # a map brings that of its runs
    run.keep("limits_reached", sorted(run.budget.reached))
    ending = f"Run {row.run_id} is {result.status}"
    log.emit(result.status, ending, partial(store.conclude, result), verdict=result.verdict, path=result.path)
    return result


def _work(run: RunContext) -> Result:
    if run.request.kind == "map":
        return map_terrain(run, partial(_inquire, run))
    if markdown := run.store.get(run.id, DRAFT):
        return AgentSession(run).publish(markdown)
    return run_pipeline(run)


def _inquire(terrain: RunContext, run_id: str) -> Result:
    """One run of a map, which shows its long tasks and warnings through the map's own events."""

    def pass_on(event: Event) -> None:
        if event.kind == "progress":
            terrain.log.progress(event.message, **event.data)
        elif event.kind in ("warning", "failure"):
            terrain.log.emit(event.kind, event.message)

    return execute(terrain.store, run_id, Callbacks(pass_on, stop=terrain.log.stop))


@contextmanager
def prepared(store: Store, row: RunRow, settings: Settings, log: EventLog) -> Iterator[RunContext]:
    run = RunContext(
        id=row.run_id,
        date=row.created.astimezone().date(),
        request=store.request(row.run_id),
        store=store,
        log=log,
        models=(models := Models(settings, log.progress)),
        reasoner=(local := ExtractiveReasoner(models, store.document)),
        local=local,
    )
    engage_models(run, settings)
    with opened_sources(run, settings):
        yield run
