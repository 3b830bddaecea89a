"""The names of language models, PROVIDER:MODEL, and how to tell Ollama and its cloud from other servers."""

from dataclasses import dataclass
from urllib.parse import urlsplit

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
_OLLAMA_PORT = ":11434"


@dataclass(frozen=True)
class ModelSpec:
    provider: str
    model: str  # empty for a command-line tool's own default
    is_ollama_cloud: bool = False  # set by LanguageModel, which knows the server's address

    def __str__(self) -> str:
        return f"{self.provider}:{self.model}" if self.model else self.provider


def parse_spec(text: str, origin: str = "--model") -> ModelSpec:
    provider, _, model = text.strip().partition(":")
    provider = _ALIASES.get(provider.lower(), provider.lower())
    if provider not in (*KEYS, *LOCAL, *CLIS):
        forms = ", ".join([*(f"{name}:MODEL" for name in (*KEYS, *LOCAL)), *CLIS])
        raise UsageError(f"{origin} is {text!r}, but it must be extractive, or one of {forms}.")
    if not model and provider not in CLIS:
        raise UsageError(f"{origin} is {text!r}, which names no model. Write {provider}:MODEL.")
    return ModelSpec(provider, model)


def is_ollama(spec: ModelSpec, url: str | None) -> bool:
    """Return whether Ollama serves the model, which may have been named as `openai-compatible`."""
    if spec.provider not in LOCAL:
        return False
    return spec.provider == "ollama" or urlsplit(url or "").netloc.endswith(_OLLAMA_PORT) or _is_ollama_com(url)


def runs_in_ollama_cloud(spec: ModelSpec, url: str | None) -> bool:
    """Return whether the model runs at ollama.com, to which a local Ollama forwards names with a cloud tag."""
    return is_ollama(spec, url) and (spec.model.lower().endswith((":cloud", "-cloud")) or _is_ollama_com(url))


def least_effort(spec: ModelSpec) -> str:
    """Return the lowest `reasoning_effort` that the model heeds. gpt-oss cannot stop thinking."""
    return "low" if "gpt-oss" in spec.model.lower() else "none"


def _is_ollama_com(url: str | None) -> bool:
    return f".{urlsplit(url or '').hostname}".endswith(".ollama.com")
