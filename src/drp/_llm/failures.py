"""The failures of model calls: their cause, whether to try again, and the server's words with keys removed."""

import datetime
import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any, Literal

from drp._errors import DrpError, ModelError, UsageError
from drp._llm.spec import KEYS, ModelSpec
from drp._text.words import flat, shortened

if TYPE_CHECKING:
    import httpx2

SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
_KEY_SHAPED = re.compile(
    r"\b(?:sk-|AIza|ya29\.)[\w*.-]{4,}|(?<=[?&]key=)[^\s&]+|(?<=Bearer )\S+|(?<=Basic )\S{12,}|(?<=://)[^\s/]+(?=@)"
)
_SHORTEST_SECRET = 6
_LONGEST_MESSAGE = 300  # characters

Cause = Literal["quota", "moderation", "key", "model", "length", "request", "transient", "other"]

# A spent quota comes as a 429, or from Anthropic as a 400, so only the body tells it from a rate limit.
QUOTA = re.compile(
    r"insufficient_quota|billing_hard_limit|billing_not_active|credit.balance|(?:spend|usage)_limit_(?:exceeded|reached)"
    r'|reached your .{0,30}usage limit|"quotaId":\s*"\w*PerDay|free-models-per-day',
    re.IGNORECASE,
)
_MODERATION = re.compile(r"flagged|moderation|guardrail|request blocked", re.IGNORECASE)
_TOO_LONG = re.compile(r"context|prompt is too long|maximum number of tokens", re.IGNORECASE)
_BAD_KEY = re.compile(r"API_KEY_INVALID|API key (?:not valid|expired)|(?:invalid|incorrect) API key", re.IGNORECASE)


def redact(text: str, variables: Mapping[str, str]) -> str:
    """Return the text as one short line, without the secrets in the environment or in `variables`."""
    secrets = [value.strip() for name, value in [*os.environ.items(), *variables.items()] if SECRET_NAME.search(name)]
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, "[key]")
    return shortened(flat(_KEY_SHAPED.sub("[key]", text)), _LONGEST_MESSAGE).rstrip(".")


class RejectedError(ModelError):
    """The server refused the request as it stands: it was too long, or one of its options was not understood."""

    def __init__(self, message: str, is_too_long: bool) -> None:
        super().__init__(message)
        self.is_too_long = is_too_long


class CallTimeoutError(ModelError):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"it did not answer within {seconds:.0f} seconds")


class StatusError(Exception):
    """An error reply. `explain` turns it into the error that a user may see."""

    def __init__(self, status: int, response: "httpx2.Response", error: Any) -> None:
        self.status, self.retry_after = status, _retry_after(response)
        self._message = _message(error)
        self.cause = _cause(status, response.text)

    def explain(self, spec: ModelSpec, key: str) -> DrpError:
        """Return a UsageError for what only the user can mend, and a ModelError for the rest."""
        message = redact(self._message, {"KEY": key})
        detail = f"{self.status}: {message}" if message else str(self.status)
        if self.cause == "key":
            return UsageError(f"The key for {spec} was refused ({detail}). {_key_fix(spec)}.")
        if self.cause == "model":
            is_local = spec.provider == "ollama" and not spec.is_ollama_cloud
            fix = f"Run `ollama pull {spec.model}`" if is_local else "Check its name, and the address"
            return UsageError(f"The model {spec} is unknown to its server ({detail}). {fix}.")
        if self.cause == "quota":
            return UsageError(f"The quota for {spec} is spent ({detail}). Add credit or wait, then use `drp resume`.")
        if self.cause == "moderation":
            return ModelError(f"its moderation refused the prompt ({detail})")
        if self.cause in ("length", "request"):
            return RejectedError(f"it rejected the request ({detail})", self.cause == "length")
        return ModelError(f"its server answered {detail}")


def error_in(response: "httpx2.Response") -> StatusError | None:
    """Return the error that a reply holds. OpenRouter sends one with status 200 once the model has started."""
    body: Any = "" if "html" in response.headers.get("content-type", "") else response.text
    with suppress(ValueError):
        body = json.loads(response.text)
    if not response.is_success:
        return StatusError(response.status_code, response, body)
    with suppress(LookupError, TypeError, AttributeError):
        # A failed response of OpenAI has an error too, beside the output and the usage that was charged.
        if "output" not in body and (error := body.get("error") or body["choices"][0]["error"]):
            code = str(error.get("code")) if isinstance(error, dict) else ""
            return StatusError(int(code) if code.isdecimal() else response.status_code, response, error)
    return None


def _cause(status: int, body: str) -> Cause:
    if status == 402 or (status in (400, 403, 429) and QUOTA.search(body)):
        return "quota"
    if status == 403 and _MODERATION.search(body):
        return "moderation"
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(body)):
        return "key"
    if status == 404 or "not a valid model" in body:
        return "model"
    if status == 413:
        return "length"
    if status in (400, 422):
        return "length" if _TOO_LONG.search(body) else "request"
    return "transient" if status in (408, 409, 429) or status >= 500 else "other"


def _message(error: Any) -> str:
    """Return the message in an error body, whichever vendor's shape it has."""
    if isinstance(error, list) and error:
        return _message(error[0])
    if not isinstance(error, dict):
        return str(error or "")
    message = _message(error.get("error") or error.get("message") or error.get("detail"))
    with suppress(LookupError, TypeError):  # OpenRouter says "Provider returned error", and gives the reason here
        return f"{message}: {error['metadata']['raw']}"
    return message


def _retry_after(response: "httpx2.Response") -> float | None:
    """Return the pause that the server asks for, in seconds. Gemini gives it in the body."""
    headers = response.headers
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError, TypeError):
        return (parsedate_to_datetime(headers["retry-after"]) - datetime.datetime.now(datetime.UTC)).total_seconds()
    delay = re.search(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"', response.text)
    return float(delay[1]) if delay else None


def _key_fix(spec: ModelSpec) -> str:
    if spec.is_ollama_cloud:
        return "Enable Ollama's cloud and run `ollama signin`, or for ollama.com itself check DRP_MODEL_API_KEY"
    return f"Check {KEYS[spec.provider][0]}" if spec.provider in KEYS else "Check DRP_MODEL_API_KEY"
