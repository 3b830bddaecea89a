"""The web search that is built into the APIs of Anthropic, OpenAI and Gemini."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from itertools import chain
from typing import Any
from urllib.parse import quote

from httpx2 import URL, InvalidURL

from drp._errors import ModelError, UsageError
from drp._llm.budget import Spent
from drp._llm.completion import Completion
from drp._llm.failures import StatusError
from drp._llm.prices import price
from drp._llm.spec import KEYS, ModelSpec
from drp._llm.transport import send
from drp._net import NetError, Service
from drp._settings import Settings
from drp._sources.ai.answers import REDIRECT
from drp._sources.ai.provider import FailedCompletion, ProviderRequest

_MOST_SEARCHES = 5  # for one answer; each is charged for
_MOST_TURNS = 4
_ANTHROPIC_INPUTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_UNFINISHED = {"refusal": "it declined to answer", "pause_turn": f"it was still searching after {_MOST_TURNS} turns"}


def key_for(spec: ModelSpec) -> str:
    """Return the vendor's key from the environment. Raises UsageError if it is missing or malformed."""
    for variable in KEYS[spec.provider]:
        if key := os.environ.get(variable, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise UsageError(f"{variable} holds characters that no key has. Set it to the key alone.")
            return key
    raise UsageError(f"The setting api_ai names {spec}, which has no key: set {KEYS[spec.provider][0]}.")


def address_of(spec: ModelSpec, settings: Settings) -> str:
    api = APIS[spec.provider]
    return settings.service_urls.get(spec.provider) or os.environ.get(api.url_variable) or api.url


def cost_of(spec: ModelSpec, tokens: Spent, searches: int = _MOST_SEARCHES) -> float | None:
    """Return the cost of tokens and searches in US dollars, or None if the model's price is unknown."""
    for_tokens = price(spec, tokens.input_tokens, tokens.output_tokens)
    return None if for_tokens is None else for_tokens + searches * APIS[spec.provider].search_fee


def ask(spec: ModelSpec, request: ProviderRequest) -> Completion:
    """Return the vendor's answer, with the pages that it cites before those that it only retrieved."""
    answer = APIS[spec.provider].search(_VendorSession(spec, request))
    usage: dict[str, Any] = {"input_tokens": answer.input_tokens, "output_tokens": answer.output_tokens}
    cost = cost_of(spec, Spent(**usage), answer.searches)
    if answer.failure:
        return FailedCompletion(reason=answer.failure, cost=cost, **usage)
    urls = list(dict.fromkeys([*answer.cited, *answer.retrieved]))
    return Completion(text=answer.text, urls=urls, is_cut_off=answer.is_cut_off, cost=cost, **usage)


class _VendorSession:
    """One question to one vendor. All of its requests share one time limit."""

    def __init__(self, spec: ModelSpec, request: ProviderRequest) -> None:
        self.model, self.key, self.message = spec.model, key_for(spec), request.message
        self.max_output_tokens, self.sites = request.prompt.max_output_tokens, list(request.context.sites)
        self._spec, self._request = spec, request
        self._deadline = time.monotonic() + request.seconds

    def post(self, path: str, body: Any, headers: Mapping[str, str]) -> Any:
        """Return the JSON reply. An outage is raised as a NetError, which the client's breaker counts."""
        spec, context, stop = self._spec, self._request.context, self._request.stop
        try:
            url = URL(address_of(spec, context.settings).rstrip("/") + path)
        except InvalidURL:
            raise UsageError(f"The address of {spec} is not a URL. Check {APIS[spec.provider].url_variable}.") from None
        headers = {"User-Agent": f"drp/{version('drp')}", **headers}
        with context.client.calling(Service(str(spec), str(url.copy_with(query=None, userinfo=b""))), self.message):
            seconds = self._deadline - time.monotonic()
            try:
                return send(lambda client: client.post(url, json=body, headers=headers), seconds, stop).json()
            except StatusError as error:
                explained = error.explain(spec, self.key)
                if error.cause == "transient":
                    raise NetError("status", str(explained), error.status) from None
                raise explained from None
            except ModelError as error:
                raise NetError("broken", str(error)) from None


@dataclass
class _VendorAnswer:
    text: str
    cited: list[str] = field(default_factory=list)
    retrieved: list[str] = field(default_factory=list)
    input_tokens: int = 0
    output_tokens: int = 0
    searches: int = 0
    is_cut_off: bool = False
    failure: str = ""  # where the request went through, and still brought no answer from the web


def _search_anthropic(session: _VendorSession) -> _VendorAnswer:
    """Ask the Messages API. A long search pauses, and goes on when it is sent what it has said so far."""
    tool = {"type": "web_search_20250305", "name": "web_search", "max_uses": _MOST_SEARCHES}
    if session.sites:
        tool["allowed_domains"] = session.sites
    blocks: list[Any] = []
    usages = []
    for _ in range(_MOST_TURNS):
        messages: list[Any] = [{"role": "user", "content": session.message}]
        if blocks:
            messages.append({"role": "assistant", "content": blocks})
        body = {"model": session.model, "max_tokens": session.max_output_tokens, "messages": messages, "tools": [tool]}
        reply = session.post("/v1/messages", body, {"x-api-key": session.key, "anthropic-version": "2023-06-01"})
        blocks += reply["content"]
        usages.append(reply["usage"])
        if reply["stop_reason"] != "pause_turn":
            break
    answer = _read_anthropic_blocks(blocks)
    answer.failure = answer.failure or _UNFINISHED.get(reply["stop_reason"], "")
    answer.is_cut_off = reply["stop_reason"] == "max_tokens"
    for usage in usages:
        answer.input_tokens += sum(usage.get(name) or 0 for name in _ANTHROPIC_INPUTS)
        answer.output_tokens += usage["output_tokens"]
        answer.searches += (usage.get("server_tool_use") or {}).get("web_search_requests", 0)
    return answer


def _read_anthropic_blocks(blocks: Sequence[Any]) -> _VendorAnswer:
    # A sentence is split over several text blocks where a citation covers part of it.
    answer = _VendorAnswer("".join(block["text"] if block["type"] == "text" else "\n\n" for block in blocks).strip())
    for block in blocks:
        answer.cited += [citation["url"] for citation in block.get("citations") or [] if "url" in citation]
    results = [block["content"] for block in blocks if block["type"] == "web_search_tool_result"]
    for result in results:
        if isinstance(result, list):
            answer.retrieved += [page["url"] for page in result]
    if results and all(isinstance(result, dict) for result in results):
        answer.failure = f"its web search failed ({results[0]['error_code']})"
    return answer


def _search_openai(session: _VendorSession) -> _VendorAnswer:
    """Ask the Responses API."""
    filters = {"filters": {"allowed_domains": session.sites}} if session.sites else {}
    body = {
        "model": session.model,
        "input": session.message,
        "tools": [{"type": "web_search", **filters}],
        "include": ["web_search_call.action.sources"],
        "max_tool_calls": _MOST_SEARCHES,
        "max_output_tokens": session.max_output_tokens,
        "store": False,
    }
    reply = session.post("/responses", body, {"Authorization": f"Bearer {session.key}"})
    searches, parts, pages = [], [], list[Any]()
    for item in reply["output"]:
        if item["type"] == "message":
            parts += item["content"]
        elif item["type"] == "web_search_call":
            searches.append(item)
            pages += (item.get("action") or {}).get("sources") or []
    annotations = chain.from_iterable(part.get("annotations") or [] for part in parts)
    usage = reply.get("usage") or {}
    return _VendorAnswer(
        text="\n\n".join(part["text"] for part in parts if part["type"] == "output_text"),
        cited=[annotation["url"] for annotation in annotations if "url" in annotation],
        retrieved=[page["url"] for page in pages if page.get("url")],
        input_tokens=usage.get("input_tokens", 0),
        output_tokens=usage.get("output_tokens", 0),
        searches=len(searches),
        is_cut_off=reply["status"] == "incomplete",
        failure=_openai_failure(reply, searches, parts),
    )


def _openai_failure(reply: Any, searches: list[Any], parts: list[Any]) -> str:
    if reply.get("error"):
        return f"it failed ({reply['error']['code']})"
    if searches and all(search["status"] == "failed" for search in searches):
        return "its web search failed"
    return "it declined to answer" if any(part["type"] == "refusal" for part in parts) else ""


def _search_gemini(session: _VendorSession) -> _VendorAnswer:
    """Ask the Gemini API, grounded in Google Search."""
    body = {
        "contents": [{"role": "user", "parts": [{"text": session.message}]}],
        "tools": [{"googleSearch": {}}],
        "generationConfig": {"maxOutputTokens": session.max_output_tokens},
    }
    path = f"/v1beta/models/{quote(session.model.removeprefix('models/'), safe='')}:generateContent"
    reply = session.post(path, body, {"x-goog-api-key": session.key})
    candidate = (reply.get("candidates") or [{}])[0]
    ending = candidate.get("finishReason") or reply["promptFeedback"]["blockReason"]
    grounding, usage = candidate.get("groundingMetadata") or {}, reply.get("usageMetadata") or {}
    chunks, supports = grounding.get("groundingChunks", []), grounding.get("groundingSupports", [])
    pages = {number: _gemini_address(chunk["web"]) for number, chunk in enumerate(chunks) if "web" in chunk}
    cited = chain.from_iterable(support.get("groundingChunkIndices", []) for support in supports)
    parts = candidate.get("content", {}).get("parts", [])
    return _VendorAnswer(
        text="".join(part.get("text", "") for part in parts if not part.get("thought")),
        cited=[pages[number] for number in cited if number in pages],
        retrieved=list(pages.values()),
        input_tokens=usage.get("promptTokenCount", 0) + usage.get("toolUsePromptTokenCount", 0),
        output_tokens=usage.get("candidatesTokenCount", 0) + usage.get("thoughtsTokenCount", 0),
        searches=len(grounding.get("webSearchQueries", [])),
        is_cut_off=ending == "MAX_TOKENS",
        failure="" if ending in ("STOP", "MAX_TOKENS") else f"it declined to answer ({ending})",
    )


def _gemini_address(web: Any) -> str:
    """Return a source's address. A redirect gets the source's domain as its fragment."""
    url = str(web["uri"])
    return f"{url}#{web.get('domain') or web.get('title', '')}" if REDIRECT.match(url) else url


@dataclass(frozen=True)
class VendorApi:
    url: str
    url_variable: str
    search_fee: float  # an estimate in US dollars for one search, which the price list of tokens lacks
    search: Callable[[_VendorSession], _VendorAnswer]


APIS = {
    "anthropic": VendorApi("https://api.anthropic.com", "ANTHROPIC_BASE_URL", 0.01, _search_anthropic),
    "openai": VendorApi("https://api.openai.com/v1", "OPENAI_BASE_URL", 0.01, _search_openai),
    "gemini": VendorApi("https://generativelanguage.googleapis.com", "GOOGLE_GEMINI_BASE_URL", 0.014, _search_gemini),
}
