"""The Gemini API, grounded in Google Search."""

from typing import Any
from urllib.parse import quote

from drp._sources.ai.native.api import Api, Assignment, Found
from drp._sources.ai.wording import REDIRECT


def _search(inquiry: Assignment) -> Found:
    body = {
        "contents": [{"role": "user", "parts": [{"text": inquiry.message}]}],
        "tools": [{"googleSearch": {}}],
        "generationConfig": {"maxOutputTokens": inquiry.max_output_tokens},
    }
    path = f"/v1beta/models/{quote(inquiry.model.removeprefix('models/'), safe='')}:generateContent"
    reply = inquiry.post(path, body, {"x-goog-api-key": inquiry.key})
    candidate = (reply.get("candidates") or [{}])[0]
    ending = candidate.get("finishReason") or reply["promptFeedback"]["blockReason"]
    grounding, usage = candidate.get("groundingMetadata") or {}, reply.get("usageMetadata") or {}
    pages = {
        n: _address(chunk["web"]) for n, chunk in enumerate(grounding.get("groundingChunks", [])) if "web" in chunk
    }
    cited = [n for support in grounding.get("groundingSupports", []) for n in support.get("groundingChunkIndices", [])]
    parts = candidate.get("content", {}).get("parts", [])
    return Found(
        text="".join(part.get("text", "") for part in parts if not part.get("thought")),
        cited=[pages[n] for n in cited if n in pages],
        retrieved=list(pages.values()),
        input_tokens=usage.get("promptTokenCount", 0) + usage.get("toolUsePromptTokenCount", 0),
        output_tokens=usage.get("candidatesTokenCount", 0) + usage.get("thoughtsTokenCount", 0),
        searches=len(grounding.get("webSearchQueries", [])),
        is_cut_off=ending == "MAX_TOKENS",
        failure="" if ending in ("STOP", "MAX_TOKENS") else f"it declined to answer ({ending})",
    )


def _address(web: Any) -> str:
    """Return a source's address. A redirect gets the source's domain as its fragment."""
    url = str(web["uri"])
    return f"{url}#{web.get('domain') or web.get('title', '')}" if REDIRECT.match(url) else url


API = Api("https://generativelanguage.googleapis.com", "GOOGLE_GEMINI_BASE_URL", 0.014, _search)
