"""The outside AIs that the setting `api_ai` can name."""

from contextlib import suppress

from drp._errors import UsageError
from drp._llm.budget import Spent
from drp._llm.clis import ask_cli, check_cli
from drp._llm.completion import Completion
from drp._llm.spec import CLIS, Spec, parse_spec
from drp._net import Service
from drp._settings import Settings
from drp._sources.ai import native
from drp._sources.ai.consultant import Consultant, Errand
from drp._sources.ai.prompting import OUTPUT_TOKENS
from drp._sources.web import tavily

_FORMS = ", ".join([*(f"{name}[:MODEL]" for name in CLIS), *(f"{name}:MODEL" for name in native.APIS), "tavily"])
# The pages that a search finds count as input, and no vendor lets a caller limit them. This is a generous guess.
_SEARCH_TOKENS = Spent(input_tokens=40_000, output_tokens=OUTPUT_TOKENS)


def vendors(settings: Settings) -> list[Consultant]:
    if not settings.api_ai:
        raise UsageError(f"The source api_ai needs the setting api_ai, or DRP_API_AI, to name any of: {_FORMS}.")
    named = [_vendor(name, settings) for name in settings.api_ai]
    return list({consultant.name: consultant for consultant in named}.values())


def _vendor(name: str, settings: Settings) -> Consultant:
    if name == "tavily":
        return _tavily(settings)
    with suppress(UsageError):
        spec = parse_spec(name)
        if spec.provider in CLIS:
            return _cli(spec)
        if spec.provider in native.APIS:
            return _api(spec, settings)
    raise UsageError(f"The setting api_ai names {name!r}. Choose from: {_FORMS}.")


def _cli(spec: Spec) -> Consultant:
    def ask(errand: Errand) -> Completion:
        with errand.outing.client.calling(Service(str(spec), ""), errand.message):
            return ask_cli(
                spec, errand.prompt, search=True, seconds=errand.seconds, stop=errand.stop, max_cost=errand.max_cost
            )

    tells_cost = spec.provider == "claude-code"
    return Consultant(str(spec), lambda: check_cli(spec), ask, lambda cost: _SEARCH_TOKENS.but(cost=cost * tells_cost))


def _api(spec: Spec, settings: Settings) -> Consultant:
    return Consultant(
        str(spec),
        lambda: native.key_for(spec),
        lambda errand: native.ask(spec, errand),
        lambda _: _SEARCH_TOKENS.but(cost=native.most_cost(spec, _SEARCH_TOKENS)),
        [native.address_of(spec, settings)],
    )


def _tavily(settings: Settings) -> Consultant:
    def check() -> None:
        if not tavily.key_of(settings):
            raise UsageError("The setting api_ai names tavily, which is not set up: set DRP_TAVILY_API_KEY.")

    def ask(errand: Errand) -> Completion:
        text, urls = tavily.research(errand.outing, errand.prompt.text, errand.seconds)
        return Completion(text=text, urls=urls)

    return Consultant("tavily", check, ask)
