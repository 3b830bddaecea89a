"""Runs that start from a finished one: a further question, and a refresh."""

from drp._api.language_models import check_models
from drp._api.reports import report_of, result_of
from drp._api.request import BUDGETS, Options, make_request
from drp._api.running import Callbacks, execute
from drp._errors import UsageError
from drp._records import Filter, Question, Request, Result, Source
from drp._settings import load_settings
from drp._store import Store
from drp._store.state import FirstState

_INHERITED = {"vault", "sources", "depth_cap", "subagent_cap", "nexus", "nexus_only", "site", "since", "until"}
_INHERITED |= {"max_words", "fact_check", "persist", *BUDGETS}
# Steps that depend on nothing but their inputs. Searches and fetches are what a refresh is there to repeat.
_REUSABLE_STEPS = ("model", "condense", "follow_up", "write", "check")


def ask(run: str, question: str, options: Options, callbacks: Callbacks) -> Result:
    with Store() as store:
        request, state = prepare_follow_up(store, run, question, options)
        return execute(store, store.create(request, **state).run_id, callbacks)


def prepare_follow_up(store: Store, run: str, question: str, options: Options) -> tuple[Request, FirstState]:
    """Return the request of a follow-up, and the state that it starts with: the earlier question and evidence."""
    earlier = result_of(store, store.find(run))
    request = _request(store, earlier, question, options).replace(kind="ask")
    before = _question_of(store, earlier.run_id)
    return request, {"stored": _sources_read(store, earlier), "follows": f"{before.follows} {before.text}".strip()}


def refresh(run: str, options: Options, callbacks: Callbacks) -> Result:
    """Run an earlier question again with the same plan, so that whatever differs comes from the sources."""
    with Store() as store:
        earlier = result_of(store, store.find(run))
        if earlier.terrain:
            raise UsageError(f"Run {earlier.run_id} is a map. Refresh one of its reports, or run `drp map` again.")
        request = _request(store, earlier, earlier.question, options | {"yes": True})
        window = {name: date for name in ("since", "until") if (date := getattr(request, name))}
        run_id = store.create(
            request.replace(kind="refresh"),
            stored=_sources_read(store, earlier),
            question=_question_of(store, earlier.run_id).replace(**window),
            proposed_plan=earlier.plan,
            earlier=report_of(store, earlier),
            earlier_time=store.find(earlier.run_id).created.timestamp(),
        ).run_id
        store.copy_steps(earlier.run_id, run_id, _REUSABLE_STEPS)
        return execute(store, run_id, callbacks)


def _request(store: Store, earlier: Result, question: str, given: Options) -> Request:
    """Return the new run's request. What is not given is as it was for the earlier run."""
    before = store.request(earlier.run_id)
    inherited: Options = before.model_dump(include=_INHERITED)  # type: ignore[assignment]
    request = make_request(question, inherited | {"model": "extractive"} | given).replace(parent=earlier.run_id)
    is_same_question = question == earlier.question and not (given.get("tag") or given.get("folder"))
    filters = _filters(store, earlier.run_id)
    if "vault" in request.sources and (is_same_question or not request.filters):
        request = request.replace(filters=filters)
    names_note = any(condition.names_note for condition in filters)
    if names_note and "sources" not in given:
        request = request.replace(sources=["vault"])
    if _is_from_vault(before):
        if request.sources != ["vault"] and not request.share_vault:
            raise UsageError(
                f"The question of run {earlier.run_id} is made of your notes' words, which stay on this machine. "
                "Leave out --sources, ask anew with `drp run`, or set share_vault."
            )
        request = request.replace(origin="vault")
    if "model" not in given:
        check_models(before.models, load_settings(), request.max_cost)
        request = request.replace(models=before.models)
    return request if "vault" in given else request.replace(report_folder=before.report_folder)


def _is_from_vault(request: Request) -> bool:
    """Return whether a run's question may be the notes' words. A map keeps such a question to the vault."""
    is_part_of_map = request.kind == "research" and request.parent is not None
    return request.origin == "vault" or (is_part_of_map and request.sources == ["vault"])


def _filters(store: Store, run_id: str) -> list[Filter]:
    """Return a run's filters, or else the one document that it read."""
    selection = _question_of(store, run_id).selection
    if selection and selection.document:
        return [Filter(kind="document", value=selection.document)]
    return store.request(run_id).filters


def _sources_read(store: Store, earlier: Result) -> list[Source]:
    """Return what a run read. The new run keeps the list as its own, and so can outlive the earlier one."""
    state = store.state(earlier.run_id)
    inherited = state.stored if state.request.kind == "ask" else []
    read = [*inherited, *(finding.source for finding in state.evidence), *earlier.sources]
    return list({source.location: source for source in read}.values())


def _question_of(store: Store, run_id: str) -> Question:
    """Return the question as it was understood, or the topic of a map."""
    state = store.state(run_id)
    return state.question or Question(text=state.request.question)
