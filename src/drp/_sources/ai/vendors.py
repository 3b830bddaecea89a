"""The outside AIs that the setting `api_ai` can name."""

from drp._errors import UsageError
from drp._settings import Settings
from drp._sources.ai.consultant import Answer, Consultant
from drp._sources.outing import Outing
from drp._sources.web import tavily

VENDORS = ("tavily",)


def check_vendors(settings: Settings) -> None:
    if not settings.api_ai:
        raise UsageError(
            f"The source api_ai needs the setting api_ai, or DRP_API_AI, to name one of: {', '.join(VENDORS)}."
        )
    if unknown := [name for name in settings.api_ai if name not in VENDORS]:
        raise UsageError(f"The setting api_ai names {unknown[0]!r}. Choose from: {', '.join(VENDORS)}.")
    if "tavily" in settings.api_ai and not tavily.key_of(settings):
        raise UsageError("The setting api_ai names tavily, which is not set up: set DRP_TAVILY_API_KEY.")


def consultants(outing: Outing) -> dict[str, Consultant]:
    def ask_tavily(question: str) -> Answer:
        text, urls = tavily.research(outing, question)
        return Answer(text=text, urls=urls)

    return {"tavily": ask_tavily}
