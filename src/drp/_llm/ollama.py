"""Tells Ollama from other servers, and its cloud from this machine."""

from urllib.parse import urlsplit

from drp._llm.spec import LOCAL, Spec

_PORT = ":11434"


def is_ollama(spec: Spec, url: str | None) -> bool:
    """Return whether Ollama serves the model, which may have been named as `openai-compatible`."""
    if spec.provider not in LOCAL:
        return False
    return spec.provider == "ollama" or urlsplit(url or "").netloc.endswith(_PORT) or _is_cloud_host(url)


def is_cloud(spec: Spec, url: str | None) -> bool:
    """Return whether the model runs at ollama.com, to which a local Ollama forwards names with a cloud tag."""
    return is_ollama(spec, url) and (spec.model.lower().endswith((":cloud", "-cloud")) or _is_cloud_host(url))


def least_effort(spec: Spec) -> str:
    """Return the lowest `reasoning_effort` that the model heeds. gpt-oss cannot stop thinking."""
    return "low" if "gpt-oss" in spec.model.lower() else "none"


def _is_cloud_host(url: str | None) -> bool:
    return f".{urlsplit(url or '').hostname}".endswith(".ollama.com")
