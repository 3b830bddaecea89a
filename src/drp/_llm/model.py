"""A language model, whichever way it is reached."""

import threading
import time
from functools import cached_property
from urllib.parse import urlsplit

from drp._errors import UsageError
from drp._llm.api import RejectedError, ask_api, key_for, known_window, url_for
from drp._llm.clis import ask_cli, check_cli
from drp._llm.completion import Completion, Prompt
from drp._llm.prices import price
from drp._llm.spec import CLIS, KEYS, Spec
from drp._settings import Settings

_OLLAMA_WINDOW = 4096  # its default on most machines; it cuts a longer prompt without a word
_CALL_SECONDS = 600
_OLLAMA_PORT = 11434
_LOCAL_WINDOW, _HOSTED_WINDOW = 16_000, 100_000
_CLI_TOKENS = 12_000  # what a command-line tool's own instructions can add to a call
_THINKING_TOKENS = 6_000  # hosted models count their reasoning as output


def tokens_in(text: str) -> int:
    """An estimate that errs high. Digits, and scripts other than Latin, can take a token a character."""
    dense = sum(character.isdigit() or character > "\u024f" for character in text)
    return dense + (len(text) - dense) * 2 // 7 + 1


class LanguageModel:
    def __init__(self, spec: Spec, settings: Settings) -> None:
        """Raises UsageError if it is not set up. Asks nothing of it."""
        self.spec, self._settings, self._takes_schema = spec, settings, True
        # Ollama answers one call at a time, and a call that waited in its queue would time out there.
        self._turns = threading.Semaphore(1 if spec.provider == "ollama" else 10)
        self.overhead = _CLI_TOKENS * (spec.provider in CLIS)
        self.thinking = _THINKING_TOKENS * (spec.provider in KEYS)
        if spec.provider in CLIS:
            check_cli(spec)
        else:
            key_for(spec, settings)
            url_for(spec, settings)

    def check_price(self) -> None:
        if price(self.spec, 1, 1) is None and self.spec.provider != "claude-code":  # which reports its own
            raise UsageError(f"The price of {self.spec} is unknown, so --max-cost cannot hold it. Use --max-tokens.")

    @cached_property
    def window(self) -> int:
        """Tokens of prompt and reply together."""
        settings, provider = self._settings, self.spec.provider
        if settings.context_tokens:
            return settings.context_tokens
        if provider == "ollama" or (provider == "openai-compatible" and _port(settings.model_url) == _OLLAMA_PORT):
            return _OLLAMA_WINDOW
        if provider in KEYS:
            return known_window(self.spec, settings) or _HOSTED_WINDOW
        return _HOSTED_WINDOW if provider in CLIS else _LOCAL_WINDOW

    def complete(
        self, prompt: Prompt, total_seconds: float, stop: threading.Event, max_cost: float | None
    ) -> Completion:
        if self.spec.provider in CLIS:
            seconds = min(_CALL_SECONDS, total_seconds)
            return ask_cli(self.spec, prompt, search=False, seconds=seconds, stop=stop, max_cost=max_cost)
        deadline = time.monotonic() + total_seconds
        with self._turns:
            return self._ask(prompt, min(_CALL_SECONDS, deadline - time.monotonic()), stop)

    def _ask(self, prompt: Prompt, seconds: float, stop: threading.Event) -> Completion:
        if self._takes_schema:
            try:
                return ask_api(self.spec, self._settings, prompt, seconds, stop)
            except RejectedError as error:
                if error.is_too_long:
                    raise
        completion = ask_api(self.spec, self._settings, prompt.but(reply_schema=None), seconds, stop)
        self._takes_schema = False
        return completion


def _port(url: str | None) -> int | None:
    return int(port) if (port := urlsplit(url or "").netloc.rpartition(":")[2]).isdecimal() else None
