"""Tavily: search, extract, crawl and research, under one budget of credits for the run."""

import datetime
import math
import os
import time
from collections.abc import Sequence
from dataclasses import replace
from email.utils import parsedate
from typing import Any

from drp._errors import SourceError
from drp._net import NetError, Service
from drp._settings import Settings
from drp._sources.context import FetchContext
from drp._sources.web.search import Lead, Search
from drp._text.calendar import parse_date

ACCOUNT = "tavily_credits"
SERVICE = Service(
    "tavily",
    "https://api.tavily.com",
    gap=0.6,
    seconds=15,
    refusals={432: "the plan's credits are spent", 433: "the pay-as-you-go limit is reached"},
)
POLL_SECONDS = 3
_BUDGET, _BUDGET_WITH_RESEARCH = 30, 250
_LONGEST_QUERY = 399  # characters; it wants fewer than 400
PAGES_PER_CREDIT = 5  # of extraction
_CRAWLED_PAGES, _CRAWL_CREDITS = 20, 8  # a guided map costs 2 for ten pages, and extraction 1 for five
_RESEARCH_CREDITS = 110  # the most that its smaller model can cost; the reply does not say what it did


def key_of(settings: Settings) -> str:
    """Return the key, or "". TAVILY_API_KEY counts only once the user has named Tavily."""
    if settings.tavily_api_key:
        return settings.tavily_api_key.get_secret_value()
    is_named = "tavily" in [*(settings.search or []), *settings.api_ai]
    return os.environ.get("TAVILY_API_KEY", "").strip() if is_named else ""


def search(search: Search) -> list[Lead]:
    body = {
        "query": search.text[:_LONGEST_QUERY],
        "search_depth": "basic",
        "max_results": search.limit,
        "include_domains": search.sites,
        "exclude_domains": search._context.settings.block_domains,
        "start_date": search.since and search.since.isoformat(),
        "end_date": search.until and search.until.isoformat(),
    }
    reply = _post(search._context, "/search", {name: value for name, value in body.items() if value}, 1, search.text)
    return [
        Lead(
            url=result["url"],
            title=result.get("title") or "",
            snippet=result.get("content") or "",
            date=_date(result.get("published_date") or ""),
        )
        for result in reply["results"]
    ]


def extract(context: FetchContext, urls: Sequence[str]) -> list[Lead]:
    body = {"urls": list(urls), "format": "markdown"}
    credits = math.ceil(len(urls) / PAGES_PER_CREDIT)
    return _pages(_post(context, "/extract", body, credits, " ".join(urls), seconds=30))


def crawl(context: FetchContext, site: str) -> list[Lead]:
    body = {"url": f"https://{site}", "limit": _CRAWLED_PAGES, "max_depth": 2, "allow_external": False}
    body["instructions"] = question = context.question[:_LONGEST_QUERY]
    return _pages(_post(context, "/crawl", body, _CRAWL_CREDITS, f"{site}: {question}", seconds=150))


def research(context: FetchContext, question: str, seconds: float) -> tuple[str, list[str]]:
    """Return the answer of Tavily's research agent, and the addresses that it cites."""

    def start() -> str:
        body = {"input": question, "model": "mini"}
        return str(_post(context, "/research", body, _RESEARCH_CREDITS, question)["request_id"])

    # A step of its own, so that a run that is killed while it waits does not pay for a second task.
    task = context.fetch_cache.once("query", f"tavily research: {question}", ["tavily", question], str, start, 0)
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        reply = context.client.ask(SERVICE, f"/research/{task}", headers=_auth_headers(context)).json()
        if reply["status"] == "completed":
            return str(reply["content"]), [source["url"] for source in reply.get("sources") or []]
        if reply["status"] == "failed":
            raise SourceError("its research failed")
        context.client.sleep(POLL_SECONDS)
    raise SourceError(f"its research took more than {seconds:.0f} seconds")


def _date(text: str) -> datetime.date | None:
    """Parse an ISO date, or one such as "Tue, 11 Mar 2025" with or without a time."""
    parts = parsedate(f"{text} 00:00")  # it wants a time, and ignores a second one
    return parse_date("{}-{}-{}".format(*parts) if parts else text)


def _pages(reply: Any) -> list[Lead]:
    results = [result for result in reply["results"] if result.get("raw_content")]
    return [Lead(url=result["url"], title=result.get("title") or "", text=result["raw_content"]) for result in results]


def _post(
    context: FetchContext, path: str, body: Any, credits: int, about: str, seconds: float = SERVICE.seconds
) -> Any:
    """Charge the run's budget and return the JSON reply. Credits are given back if the request was not served."""
    settings = context.settings
    default = _BUDGET_WITH_RESEARCH if "tavily" in settings.api_ai else _BUDGET
    budget = default if settings.tavily_credits is None else settings.tavily_credits
    if not context.fetch_cache.spend(ACCOUNT, credits, budget):
        raise SourceError(f"the run's budget of {budget} credits does not cover it; tavily_credits raises that")
    try:
        reply = context.client.ask(replace(SERVICE, seconds=seconds), path, None, body, _auth_headers(context), about)
    except NetError as error:
        if error.kind not in ("timeout", "broken", "oversized"):  # those may have been served, and charged
            context.fetch_cache.spend(ACCOUNT, -credits, math.inf)
        raise
    return reply.json()


def _auth_headers(context: FetchContext) -> dict[str, str]:
    return {"Authorization": f"Bearer {key_of(context.settings)}"}
