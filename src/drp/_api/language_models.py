"""Gives a run the language models that the user named, and no others."""

import threading
from collections.abc import Callable, Mapping

from drp._errors import DrpError
from drp._llm.budget import Budget
from drp._llm.completion import Completion
from drp._llm.spec import parse_spec
from drp._models import Models
from drp._pipeline.context import RunContext
from drp._pipeline.researcher import Researcher
from drp._records import Request
from drp._settings import Settings
from drp._store import EventLog
from drp._verify.checking import Checker
from drp._verify.judging import JudgedChecker

ROLES = ("plan", "read", "write")


def models_named(settings: Settings) -> dict[str, str]:
    """Return the language models by role, without the roles that are the extractive reasoner's."""
    models = {}
    for role in ROLES:
        name, origin = getattr(settings, f"{role}_model"), f"The setting {role}_model"
        if not name:
            name, origin = settings.model, "--model"
        if name != "extractive":
            models[role] = str(parse_spec(name, origin))
    return models


def check_models(models: Mapping[str, str], settings: Settings, max_cost: float | None) -> None:
    """Raise UsageError for a model that is not set up, before any work is done."""
    for name in set(models.values()):
        from drp._llm.model import LanguageModel

        model = LanguageModel(parse_spec(name), settings)
        if max_cost:
            model.check_price()


def check_prompts(log: EventLog) -> None:
    """Raise UsageError for a prompt of the user's that cannot be used, and warn of each that is retired."""
    from drp._reasoners.llm.instructions import RETIRED, load_instructions, unused_overrides

    load_instructions()
    for path in unused_overrides():
        log.emit("warning", f"{path} is no longer used. `drp prompts {RETIRED[path.stem]}` copies its successor.")


def researcher_for(run: RunContext, settings: Settings) -> Researcher:
    """Return a researcher with the run's language models, or the keyless one if it names none."""
    if not run.request.models:
        return Researcher()
    from drp._llm.model import LanguageModel
    from drp._pipeline.model_researcher import ModelResearcher
    from drp._reasoners.llm.client import LLMClient

    def step(about: str, inputs: object, call: Callable[[], Completion]) -> Completion:
        return run.journal.step("model", about, inputs, Completion, call)

    def warn(message: str) -> None:
        run.log.emit("warning", message)

    by_name = {name: LanguageModel(parse_spec(name), settings) for name in set(run.request.models.values())}
    by_role = {role: by_name[name] for role, name in run.request.models.items()}
    return ModelResearcher(LLMClient(by_role, run.budget, step, run.log.stop, warn))


def checker_with(model: str | None, settings: Settings, models: Models) -> Checker:
    """Return the local checker, with the named language model as its second judge. A judge that fails stops it."""
    if not model or model == "extractive":
        return Checker(models)
    from drp._llm.model import LanguageModel
    from drp._reasoners.llm.client import LLMClient
    from drp._reasoners.llm.judging import LLMJudge

    def stop(reason: str) -> None:
        raise DrpError(f"The second judge failed, so the verdicts would not be what you asked for. {reason}")

    limits = Request(question="", **settings.model_dump(include={"max_tokens", "max_cost", "max_seconds"}))
    budget, judge = Budget(limits, [], lambda *_: None), LanguageModel(parse_spec(model), settings)
    llm_client = LLMClient({"write": judge}, budget, lambda _, __, call: call(), threading.Event(), stop)
    return JudgedChecker(models, LLMJudge(llm_client))
