"""A language model, whichever way it is reached."""

import re
import threading
import time
from dataclasses import replace
from functools import cached_property

from drp._errors import ModelError, UsageError
from drp._llm.api import ask_api, key_for, known_window, url_for
from drp._llm.clis import ask_cli, check_cli
from drp._llm.completion import Completion, Prompt
from drp._llm.failures import CallTimeoutError, RejectedError
from drp._llm.prices import price
from drp._llm.spec import CLIS, KEYS, LOCAL, ModelSpec, is_ollama, least_effort, runs_in_ollama_cloud
from drp._settings import Settings

_OLLAMA_WINDOW = 4096  # its default on most machines; it cuts a longer prompt without a word
_LOCAL_WINDOW, _HOSTED_WINDOW = 16_000, 100_000
_CLI_TOKENS = 12_000  # what a command-line tool's own instructions can add to a call
_THINKING_TOKENS = 6_000  # reasoning counts as output
_CALLS_AT_ONCE = 10
_ABOUT_EFFORT = re.compile(r"think|reasoning", re.IGNORECASE)


def tokens_in(text: str) -> int:
    """Return a high estimate of the tokens in a text."""
    # Digits, and scripts other than Latin, can take a token a character. The rest takes one for 3.5 characters.
    dense = sum(character.isdigit() or character > "\u024f" for character in text)
    return dense + (len(text) - dense) * 2 // 7 + 1


class LanguageModel:
    def __init__(self, spec: ModelSpec, settings: Settings) -> None:
        """Check the set-up, without sending a request. Raises UsageError if something is missing."""
        if spec.provider in CLIS:
            check_cli(spec)
        else:
            key_for(spec, settings)
        url = url_for(spec, settings)
        self.spec = replace(spec, is_ollama_cloud=runs_in_ollama_cloud(spec, url))
        self._settings, self._takes_schema = settings, True
        self._effort: str | None = settings.reasoning_effort if spec.provider in LOCAL else None
        uses_ollama = is_ollama(spec, url)
        if uses_ollama and not self._effort:
            self._effort = least_effort(spec)
        self._is_local_ollama = uses_ollama and not self.spec.is_ollama_cloud
        # Ollama answers one call at a time, and a call that waited in its queue would time out there.
        self._slots = threading.Semaphore(1 if self._is_local_ollama else _CALLS_AT_ONCE)
        self.overhead = _CLI_TOKENS if spec.provider in CLIS else 0
        may_think = spec.provider in KEYS or self.spec.is_ollama_cloud or self._effort not in (None, "none")
        self.thinking = _THINKING_TOKENS if may_think else 0
        self.reply_tokens = settings.reply_tokens

    def check_price(self) -> None:
        if price(self.spec, 1, 1) is None and self.spec.provider != "claude-code":  # which reports its own
            raise UsageError(f"The price of {self.spec} is unknown, so --max-cost cannot hold it. Use --max-tokens.")

    @cached_property
    def window(self) -> int:
        """The context window: tokens of prompt and reply together."""
        settings, provider = self._settings, self.spec.provider
        if settings.context_tokens:
            return settings.context_tokens
        if self._is_local_ollama:
            return _OLLAMA_WINDOW
        if provider in KEYS:
            return known_window(self.spec, settings) or _HOSTED_WINDOW
        return _HOSTED_WINDOW if provider in CLIS or self.spec.is_ollama_cloud else _LOCAL_WINDOW

    def complete(
        self, prompt: Prompt, total_seconds: float, stop: threading.Event, max_cost: float | None
    ) -> Completion:
        deadline, limit = time.monotonic() + total_seconds, self._settings.model_seconds
        with self._slots:
            seconds = min(limit, deadline - time.monotonic())
            try:
                if self.spec.provider in CLIS:
                    return ask_cli(self.spec, prompt, search=False, seconds=seconds, stop=stop, max_cost=max_cost)
                return self._ask_api(prompt, seconds, stop)
            except CallTimeoutError as error:
                if seconds < limit:
                    raise
                raise ModelError(f"{error}; the setting model_seconds allows more") from None

    def _ask_api(self, prompt: Prompt, seconds: float, stop: threading.Event) -> Completion:
        """Ask the API. An option that the server rejects is left out, and stays out if the call then succeeds."""
        schema = prompt.reply_schema if self._takes_schema else None
        effort = self._effort
        while True:
            try:
                sent = prompt.replace(reply_schema=schema)
                completion = ask_api(self.spec, self._settings, sent, effort, seconds, stop)
                break
            except RejectedError as error:
                if error.is_too_long:
                    raise
                if effort and _ABOUT_EFFORT.search(str(error)):
                    if self._settings.reasoning_effort:
                        fix = "Change or remove the setting reasoning_effort"
                        raise UsageError(f"{self.spec} does not take the effort {effort}: {error}. {fix}.") from None
                    effort = None
                elif schema:
                    schema = None
                else:
                    raise
        self._effort = effort
        if prompt.reply_schema and not schema:
            self._takes_schema = False
        return completion
