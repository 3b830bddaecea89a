"""Routes a query to the best outside AIs and asks them: within the budget, a few at a time, and never twice."""

import re
import threading
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import Literal

from drp._errors import BudgetError, ModelError, SourceError, UsageError
from drp._llm.budget import Budget
from drp._llm.completion import Completion, Prompt
from drp._records import Query, SubQuery
from drp._settings import Settings
from drp._sources.ai.provider import FailedCompletion, Provider, ProviderRequest, prompt_for
from drp._sources.context import FetchContext
from drp._text.dates import asks_about_now
from drp._threads import parallel_map

Strength = Literal["technical", "recent", "code"]

_CLAUDE, _GEMINI, _GPT = ("claude-code", "anthropic"), ("gemini-cli", "gemini"), ("codex", "openai")
_DEFAULT_ROUTES: dict[Strength, tuple[str, ...]] = {
    "technical": (*_CLAUDE, *_GPT, *_GEMINI),
    "recent": (*_GEMINI, *_GPT, *_CLAUDE),
    "code": (*_GPT, *_CLAUDE, *_GEMINI),
}
_ABOUT_CODE = re.compile(
    r"`[^`]+`|\w\(\)|\b(?:Python|Java|Rust|Ruby|Swift|React)\b|\bC(?:\+\+|#)|(?i:\b(?:source code|codebase|programming"
    r"|apis?|sdks?|compilers?|debug\w*|stack trace|regex\w*|javascript|typescript|golang|kotlin|sql|git|github|npm"
    r"|docker|kubernetes)\b)"
)
_MOST_COST, _SHARE_OF_COST = 1.0, 0.2  # for one call: US dollars, and of the run's limit


def strength_for(text: str) -> Strength:
    """Return the kind of a question. Historical ones count as technical, as does whatever is neither of the others."""
    if _ABOUT_CODE.search(text):
        return "code"
    return "recent" if asks_about_now(text) else "technical"


def rank_providers(names: Iterable[str], text: str, settings: Settings) -> list[str]:
    """Return the names, best first: the user's route, then the default routes, then in the order given."""
    strength = strength_for(text)
    routes = [settings.ai_routes.get(strength, "").lower(), *_DEFAULT_ROUTES[strength]]

    def place(name: str) -> int:
        return min((routes.index(form) for form in _route_names(name) if form in routes), default=len(routes))

    return sorted(names, key=place)


def check_routes(names: Collection[str], settings: Settings) -> None:
    for strength, wanted in settings.ai_routes.items():
        if not any(wanted.lower() in _route_names(name) for name in names):
            raise UsageError(
                f"The setting ai_routes gives {strength} to {wanted!r}, which neither api_ai nor browser_ai names. "
                f"Choose from: {', '.join(names)}."
            )


def _route_names(name: str) -> tuple[str, str]:
    return name, name.partition(":")[0]


class ProviderPool:
    def __init__(
        self, providers: Sequence[Provider], context: FetchContext, budget: Budget, stop: threading.Event
    ) -> None:
        self._providers = {provider.name: provider for provider in providers}
        self._context, self._budget, self._stop = context, budget, stop
        self._slots = {name: threading.Semaphore(context.settings.ai_calls_at_once) for name in self._providers}
        self._disabled: dict[str, str] = {}  # with the reason, which only the user can mend

    def route(self, sub_query: SubQuery) -> list[str]:
        """Return whom to ask. The main sub-query gets a second opinion, without which no disagreement could show."""
        return self._rank(sub_query.text)[: 2 if sub_query.id == "q1" else 1]

    def ask(self, query: Query) -> tuple[dict[str, Completion], list[str]]:
        """Return the answers by name, and the failures. For each AI that fails, the next best is asked."""
        prompt = prompt_for(query, self._context.sites)
        waiting = sorted(self._rank(query.text), key=lambda name: name not in query.hints)
        wanted = max(1, sum(name in query.hints for name in waiting))
        answers, failures = dict[str, Completion](), list[str]()
        while waiting and len(answers) < wanted:
            lacking = wanted - len(answers)
            names, waiting = waiting[:lacking], waiting[lacking:]
            outcomes = parallel_map(lambda name: self._answer_or_failure(name, prompt), names)
            for name, outcome in zip(names, outcomes, strict=True):
                if isinstance(outcome, Completion):
                    answers[name] = outcome
                else:
                    failures.append(outcome)
        return answers, failures

    def _rank(self, text: str) -> list[str]:
        return rank_providers(self._providers, text, self._context.settings)

    def _answer_or_failure(self, name: str, prompt: Prompt) -> Completion | str:
        provider, question = self._providers[name], prompt.text.partition("\n")[0]
        inputs = ["consultation", name, provider.identity, prompt]
        ask = partial(self._ask_provider, provider, prompt)
        try:
            return self._context.cached_search(f"{name}: {question}", inputs, Completion, ask)
        except (SourceError, ModelError, BudgetError) as error:
            return f"{name}: {str(error).removeprefix(name).lstrip(': ').rstrip('.')}"

    def _ask_provider(self, provider: Provider, prompt: Prompt) -> Completion:
        with self._slots[provider.name]:
            if provider.name not in self._disabled:
                try:
                    provider.check()
                    return _require_answer(self._ask_within_budget(provider, prompt))
                except UsageError as error:
                    self._disabled[provider.name] = str(error)
        raise SourceError(self._disabled[provider.name])

    def _ask_within_budget(self, provider: Provider, prompt: Prompt) -> Completion:
        max_cost = min(_MOST_COST, _SHARE_OF_COST * self._budget.max_cost)

        def call() -> Completion:
            seconds = min(self._context.settings.ai_seconds, self._budget.seconds_left())
            try:
                return provider.ask(ProviderRequest(self._context, prompt, seconds, max_cost, self._stop))
            except (SourceError, ModelError):
                self._budget.check_time()  # if it was the run's clock that cut the call short, say so
                raise

        return self._budget.spend(provider.name, provider.at_most(max_cost), call)


def _require_answer(completion: Completion) -> Completion:
    if isinstance(completion, FailedCompletion):
        raise SourceError(completion.reason)
    if not completion.text.strip():
        raise SourceError("its answer was empty")
    return completion
