"""Builds the context of a run. Nothing else does."""

from collections.abc import Iterator
from contextlib import contextmanager

from drp._api.language_models import check_models, check_prompts
from drp._api.sourcing import SourceOpener
from drp._llm.budget import Budget, Spent
from drp._models import Models
from drp._pipeline.context import RunContext
from drp._reasoners.extractive import ExtractiveReasoner
from drp._records import Request
from drp._settings import Settings
from drp._store import EventLog, Journal, RunRow, Store


@contextmanager
def open_context(store: Store, row: RunRow, settings: Settings, log: EventLog) -> Iterator[RunContext]:
    """Yield a stored run's context, with its sources open."""
    state = store.state(row.run_id)
    request = state.request
    if request.models:  # before the vault is read, which can take minutes
        check_models(request.models, settings, request.max_cost)
        check_prompts(log)
    journal = Journal(store, log)
    budget = _budget(request, log)
    models = Models(settings, log.progress)
    if not request.models:  # it is three times the size of all else that a keyless report needs
        models.never_downloaded.add("conflict_model")
    with SourceOpener(request, settings, store, log, journal, budget, models).open() as sources:
        yield RunContext(
            id=row.run_id,
            date=row.created.astimezone().date(),
            request=request,
            store=store,
            state=state,
            log=log,
            journal=journal,
            budget=budget,
            models=models,
            extractive=ExtractiveReasoner(models, store.document),
            sources=sources,
        )


def _budget(request: Request, log: EventLog) -> Budget:
    """Return the run's budget, less what its events show that it spent before it was resumed."""

    def record(who: str, used: Spent, total: Spent) -> None:
        line = f"{who}: {used.input_tokens:,} tokens in, {used.output_tokens:,} out"
        log.emit("usage", line, model=who, used=used.model_dump(), total=total.model_dump())

    earlier = [Spent(**event.data["used"]) for event in log.history() if event.kind == "usage"]
    return Budget(request, earlier, record)
