"""OpenAI's Responses API with its web search tool."""

from typing import Any

from drp._sources.ai.native.api import MOST_SEARCHES, Api, Assignment, Found


def _search(inquiry: Assignment) -> Found:
    body = {
        "model": inquiry.model,
        "input": inquiry.message,
        "tools": [{"type": "web_search"} | ({"filters": {"allowed_domains": inquiry.sites}} if inquiry.sites else {})],
        "include": ["web_search_call.action.sources"],
        "max_tool_calls": MOST_SEARCHES,
        "max_output_tokens": inquiry.max_output_tokens,
        "store": False,
    }
    reply = inquiry.post("/responses", body, {"Authorization": f"Bearer {inquiry.key}"})
    searches = [item for item in reply["output"] if item["type"] == "web_search_call"]
    parts = [part for item in reply["output"] if item["type"] == "message" for part in item["content"]]
    pages = [page for search in searches for page in (search.get("action") or {}).get("sources") or []]
    usage = reply.get("usage") or {}
    return Found(
        text="\n\n".join(part["text"] for part in parts if part["type"] == "output_text"),
        cited=[note["url"] for part in parts for note in part.get("annotations") or [] if "url" in note],
        retrieved=[page["url"] for page in pages if page.get("url")],
        input_tokens=usage.get("input_tokens", 0),
        output_tokens=usage.get("output_tokens", 0),
        searches=len(searches),
        is_cut_off=reply["status"] == "incomplete",
        failure=_failure(reply, searches, parts),
    )


def _failure(reply: Any, searches: list[Any], parts: list[Any]) -> str:
    if reply.get("error"):
        return f"it failed ({reply['error']['code']})"
    if searches and all(search["status"] == "failed" for search in searches):
        return "its web search failed"
    return "it declined to answer" if any(part["type"] == "refusal" for part in parts) else ""


API = Api("https://api.openai.com/v1", "OPENAI_BASE_URL", 0.01, _search)
