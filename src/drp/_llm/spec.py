"""The names of language models: PROVIDER:MODEL."""

from dataclasses import dataclass

from drp._errors import UsageError

# For each vendor's API, the variables that may hold its key. One is read only once the user names that vendor.
KEYS = {
    "anthropic": ("ANTHROPIC_API_KEY",),
    "openai": ("OPENAI_API_KEY",),
    "gemini": ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    "openrouter": ("OPENROUTER_API_KEY",),
}
LOCAL = ("ollama", "openai-compatible")
CLIS = ("claude-code", "gemini-cli", "codex")
_ALIASES = {"google": "gemini", "claude-cli": "claude-code", "codex-cli": "codex"}


@dataclass(frozen=True)
class Spec:
    provider: str
    model: str  # empty for a command-line tool's own default
    is_ollama_cloud: bool = False  # set by LanguageModel, which knows the server's address

    def __str__(self) -> str:
        return f"{self.provider}:{self.model}" if self.model else self.provider


def parse_spec(text: str, origin: str = "--model") -> Spec:
    provider, _, model = text.strip().partition(":")
    provider = _ALIASES.get(provider.lower(), provider.lower())
    if provider not in (*KEYS, *LOCAL, *CLIS):
        forms = ", ".join([*(f"{name}:MODEL" for name in (*KEYS, *LOCAL)), *CLIS])
        raise UsageError(f"{origin} is {text!r}, but it must be extractive, or one of {forms}.")
    if not model and provider not in CLIS:
        raise UsageError(f"{origin} is {text!r}, which names no model. Write {provider}:MODEL.")
    return Spec(provider, model)
