"""The outside AIs that the user named. No other is ever asked."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain

from drp._errors import UsageError
from drp._llm.budget import Spent
from drp._llm.clis import ask_cli, check_cli
from drp._llm.completion import Completion
from drp._llm.spec import CLIS, ModelSpec, parse_spec
from drp._net import Service
from drp._records import SourceName
from drp._settings import Settings
from drp._sources.ai import native
from drp._sources.ai.browser import chat_sites, name_of
from drp._sources.ai.pool import check_routes
from drp._sources.ai.provider import OUTPUT_TOKENS, Provider, ProviderRequest
from drp._sources.web import tavily

_FORMS = ", ".join([*(f"{name}[:MODEL]" for name in CLIS), *(f"{name}:MODEL" for name in native.APIS), "tavily"])
# The pages that a search finds count as input, and no vendor lets a caller limit them. This is a generous guess.
_SEARCH_TOKENS = Spent(input_tokens=40_000, output_tokens=OUTPUT_TOKENS)


def vendors(settings: Settings) -> list[Provider]:
    """Return a provider for each distinct name in the setting `api_ai`."""
    if not settings.api_ai:
        raise UsageError(f"The source api_ai needs the setting api_ai, or DRP_API_AI, to name any of: {_FORMS}.")
    named = [_vendor(name, settings) for name in settings.api_ai]
    return list({provider.name: provider for provider in named}.values())


def _vendor(name: str, settings: Settings) -> Provider:
    if name == "tavily":
        return _tavily(settings)
    with suppress(UsageError):
        spec = parse_spec(name)
        if spec.provider in CLIS:
            return _cli(spec)
        if spec.provider in native.APIS:
            return _api(spec, settings)
    raise UsageError(f"The setting api_ai names {name!r}. Choose from: {_FORMS}.")


def _cli(spec: ModelSpec) -> Provider:
    def ask(request: ProviderRequest) -> Completion:
        with request.context.client.calling(Service(str(spec), ""), request.message):
            return ask_cli(
                spec, request.prompt, search=True, seconds=request.seconds, stop=request.stop, max_cost=request.max_cost
            )

    def at_most(max_cost: float) -> Spent:  # only Claude Code reports a cost
        return _SEARCH_TOKENS.replace(cost=max_cost if spec.provider == "claude-code" else 0.0)

    return Provider(str(spec), lambda: check_cli(spec), ask, at_most)


def _api(spec: ModelSpec, settings: Settings) -> Provider:
    return Provider(
        name=str(spec),
        check=lambda: native.key_for(spec),
        ask=lambda request: native.ask(spec, request),
        at_most=lambda _: _SEARCH_TOKENS.replace(cost=native.cost_of(spec, _SEARCH_TOKENS) or 0.0),
        identity=[native.address_of(spec, settings)],
    )


def _tavily(settings: Settings) -> Provider:
    def check() -> None:
        if not tavily.key_of(settings):
            raise UsageError("The setting api_ai names tavily, which is not set up: set DRP_TAVILY_API_KEY.")

    def ask(request: ProviderRequest) -> Completion:
        text, urls = tavily.research(request.context, request.prompt.text, request.seconds)
        return Completion(text=text, urls=urls)

    return Provider("tavily", check, ask)


_PROVIDERS_OF = {"api_ai": vendors, "browser_ai": chat_sites}


def providers_by_source(sources: Sequence[SourceName], settings: Settings) -> dict[SourceName, list[Provider]]:
    """Return the providers of each AI source among these."""
    return {source: _PROVIDERS_OF[source](settings) for source in sources if source in _PROVIDERS_OF}


def check_ais(sources: Sequence[SourceName], settings: Settings) -> None:
    """Raise UsageError for a wrong setting. An AI that is not set up stops only a run with nothing else to ask."""
    named = providers_by_source(sources, settings)
    apis = vendors(settings) if settings.api_ai else []
    check_routes([*(vendor.name for vendor in apis), *map(name_of, settings.browser_ai)], settings)
    problems = [_setup_problem(provider) for provider in chain.from_iterable(named.values())]
    if all(problems) and set(sources) == set(named):
        raise UsageError(" ".join(dict.fromkeys(problems)))


def _setup_problem(provider: Provider) -> str:
    try:
        provider.check()
    except UsageError as error:
        return str(error)
    return ""
