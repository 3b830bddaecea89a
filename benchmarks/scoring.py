"""Recall of gold evidence within the first 1,000 quoted words of a report."""

from collections.abc import Callable
from statistics import fmean
from typing import Any


def recall(
    result: dict[str, Any], evidence: list[dict[str, Any]], texts: dict[str, str], name: Callable[[str], str]
) -> float:
    """`texts` holds each document by id, and `name` turns a source's location into that id."""
    documents = {source["id"]: name(source["location"]) for source in result["sources"]}
    cited = [(documents[q["source"]], _flat(q["quote"])) for claim in result["claims"] for q in claim["citations"]]
    counted, words = [], 0
    for document, quote in dict.fromkeys(cited):
        words += len(quote.split())
        counted += [(document, quote)] * (len(quote.split()) >= 5 and words <= 1000)
    return fmean(
        _covers([q for document, q in counted if document == gold["doc"]], gold["quote"], texts[gold["doc"]])
        for gold in evidence
    )


def _covers(quotes: list[str], gold: str | None, text: str) -> bool:
    if not gold:
        return bool(quotes)
    text, gold = _flat(text), _flat(gold)
    start = text.index(gold)
    spans = [(at, at + len(quote)) for quote in quotes if (at := text.find(quote, max(0, start - len(quote)))) >= 0]
    return 2 * sum(any(a <= n < b for a, b in spans) for n in range(start, start + len(gold))) >= len(gold)


def _flat(text: str) -> str:
    return " ".join(text.split())
