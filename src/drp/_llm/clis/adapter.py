"""What the adapter of a command-line tool is given, and what it gives back."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from drp._llm.completion import Prompt
from drp._llm.failures import QUOTA

_CAUSES = {
    "version": r"unknown (?:option|argument|feature|configuration)|unexpected argument",
    "retired": r"IneligibleTier|no longer supported for Gemini Code Assist",
    "quota": QUOTA.pattern + r"|hit your .{0,30}limit|(?:usage|weekly|session|5-hour) limit reached|TerminalQuotaError"
    r"|out of (?:extra usage|credits)|exhausted your daily quota|quota will reset|quota exceeded\. check your plan",
    "cloud": r"(?:could not|unable to|failed to) load .{0,30}credentials|security token|ExpiredToken|invalid_grant"
    r"|missing environment variable|apiKeyHelper|(?:AWS|Google Cloud) (?:authentication|credentials)",
    "login": r"not logged in|/login|\b401\b|unauthori[sz]ed|(?:invalid|incorrect) (?:x-)?api.key|api key not valid"
    r"|auth method|authentication|(?:log|sign) in again",
    "model": r"model_not_found|ModelNotFound|\bmodels?\b.{0,80}\b(?:not (?:found|exist|supported)|may not exist)",
}
_STATUSES = {401: "login", 402: "quota", 404: "model"}


@dataclass(frozen=True)
class ToolCall:
    program: str
    model: str
    prompt: Prompt
    search: bool
    max_cost: float | None
    scratch: Path

    def file(self, name: str, content: str) -> str:
        """Write a file for the tool's options, outside the folder that it works in, and return its path."""
        (self.scratch / name).write_text(content, encoding="utf-8")
        return str(self.scratch / name)


@dataclass(frozen=True)
class ToolCommand:
    arguments: list[str]
    text: str  # for standard input
    variables: dict[str, str] = field(default_factory=dict)
    login_variables: tuple[str, ...] = ()  # prefixes of those that the user's cloud or gateway needs


@dataclass(frozen=True)
class ProcessResult:
    status: int
    output: str
    errors: str

    @property
    def events(self) -> list[dict[str, Any]]:
        """The JSON lines of the output. Tools print notices between them."""
        events = []
        for line in self.output.split("\n"):
            with suppress(ValueError):
                events.append(json.loads(line))
        return [event for event in events if isinstance(event, dict)]

    def failure(self) -> "ToolFailure":
        """Return the failure of a tool that gave no reply: its last error line, by preference one of known cause."""
        lines = [line for line in self.errors.splitlines() if line.strip()]
        if not lines:
            return ToolFailure(f"it ended with status {self.status} and no answer")
        recognised = [line for line in lines if ToolFailure(line).cause]
        return ToolFailure((recognised or lines)[-1])


class ToolFailure(Exception):
    """A tool gave no answer. `cause` is a key of _CAUSES if the user has to act, and "" if the failure may pass."""

    def __init__(self, reason: str, status: object = None) -> None:
        by_words = (cause for cause, pattern in _CAUSES.items() if re.search(pattern, reason, re.IGNORECASE))
        by_status = (cause for known, cause in _STATUSES.items() if known == status)
        self.reason, self.cause = reason, next(by_words, "") or next(by_status, "")
