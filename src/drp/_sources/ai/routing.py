"""Which outside AI is best asked what."""

import re
from collections.abc import Collection, Iterable
from typing import Literal

from drp._errors import UsageError
from drp._settings import Settings
from drp._text.dates import asks_about_now

Strength = Literal["technical", "recent", "code"]

_CLAUDE, _GEMINI, _GPT = ("claude-code", "anthropic"), ("gemini-cli", "gemini"), ("codex", "openai")
_DEFAULTS: dict[Strength, tuple[str, ...]] = {
    "technical": (*_CLAUDE, *_GPT, *_GEMINI),
    "recent": (*_GEMINI, *_GPT, *_CLAUDE),
    "code": (*_GPT, *_CLAUDE, *_GEMINI),
}
_ABOUT_CODE = re.compile(
    r"`[^`]+`|\w\(\)|\b(?:Python|Java|Rust|Ruby|Swift|React)\b|\bC(?:\+\+|#)|(?i:\b(?:source code|codebase|programming"
    r"|apis?|sdks?|compilers?|debug\w*|stack trace|regex\w*|javascript|typescript|golang|kotlin|sql|git|github|npm"
    r"|docker|kubernetes)\b)"
)


def strength_for(text: str) -> Strength:
    """Historical questions go with the technical ones, as does whatever shows no sign of the other two."""
    return "code" if _ABOUT_CODE.search(text) else "recent" if asks_about_now(text) else "technical"


def ranked(names: Iterable[str], text: str, settings: Settings) -> list[str]:
    """The user's choice first, then by the defaults, then in the order in which they were named."""
    strength = strength_for(text)
    order = [settings.ai_routes.get(strength, "").lower(), *_DEFAULTS[strength]]
    return sorted(names, key=lambda name: next((n for n, want in enumerate(order) if want in _forms(name)), len(order)))


def check_routes(names: Collection[str], settings: Settings) -> None:
    for strength, wanted in settings.ai_routes.items():
        if not any(wanted.lower() in _forms(name) for name in names):
            raise UsageError(
                f"The setting ai_routes gives {strength} to {wanted!r}, which neither api_ai nor browser_ai names. "
                f"Choose from: {', '.join(names)}."
            )


def _forms(name: str) -> tuple[str, str]:
    return name, name.partition(":")[0]
