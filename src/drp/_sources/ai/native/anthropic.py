"""Anthropic's Messages API with its web search tool."""

from collections.abc import Sequence
from typing import Any

from drp._sources.ai.native.api import MOST_SEARCHES, Api, Assignment, Found

_MOST_TURNS = 4
_INPUTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_UNFINISHED = {"refusal": "it declined to answer", "pause_turn": f"it was still searching after {_MOST_TURNS} turns"}


def _search(inquiry: Assignment) -> Found:
    """A long search pauses, and goes on when it is sent what it has said so far."""
    replies: list[Any] = []
    blocks: list[Any] = []
    while not replies or (replies[-1]["stop_reason"] == "pause_turn" and len(replies) < _MOST_TURNS):
        replies.append(_turn(inquiry, blocks))
        blocks = [*blocks, *replies[-1]["content"]]
    found, stop = _read(blocks), replies[-1]["stop_reason"]
    found.failure, found.is_cut_off = found.failure or _UNFINISHED.get(stop, ""), stop == "max_tokens"
    for usage in (reply["usage"] for reply in replies):
        found.input_tokens += sum(usage.get(name) or 0 for name in _INPUTS)
        found.output_tokens += usage["output_tokens"]
        found.searches += (usage.get("server_tool_use") or {}).get("web_search_requests", 0)
    return found


def _turn(inquiry: Assignment, so_far: Sequence[Any]) -> Any:
    tool = {"type": "web_search_20250305", "name": "web_search", "max_uses": MOST_SEARCHES}
    said = [{"role": "assistant", "content": so_far}] if so_far else []
    body = {
        "model": inquiry.model,
        "max_tokens": inquiry.max_output_tokens,
        "messages": [{"role": "user", "content": inquiry.message}, *said],
        "tools": [tool | ({"allowed_domains": inquiry.sites} if inquiry.sites else {})],
    }
    return inquiry.post("/v1/messages", body, {"x-api-key": inquiry.key, "anthropic-version": "2023-06-01"})


def _read(blocks: Sequence[Any]) -> Found:
    """A sentence is split over several text blocks where a citation covers part of it."""
    results = [block["content"] for block in blocks if block["type"] == "web_search_tool_result"]
    errors = [result["error_code"] for result in results if isinstance(result, dict)]
    return Found(
        text="".join(block["text"] if block["type"] == "text" else "\n\n" for block in blocks).strip(),
        cited=[citation["url"] for block in blocks for citation in block.get("citations") or [] if "url" in citation],
        retrieved=[page["url"] for result in results if isinstance(result, list) for page in result],
        failure=f"its web search failed ({errors[0]})" if errors and len(errors) == len(results) else "",
    )


API = Api("https://api.anthropic.com", "ANTHROPIC_BASE_URL", 0.01, _search)
