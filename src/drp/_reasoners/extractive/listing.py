"""Quotes passages by date and in their sources' own order, for a question that has no subject."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date

from drp._documents.passages import trimmed
from drp._reasoners.extractive.selecting import Candidate, claim_of, joined
from drp._records import Document, Draft, Finding, Plan, Section


def list_in_order(plan: Plan, findings: Sequence[Finding], max_words: int, read: Callable[[str], Document]) -> Draft:
    distinct = {finding.place: finding for finding in findings}.values()
    excerpts = _fitted([_whole(finding, read(finding.source.digest)) for finding in distinct], max_words)
    ordered = sorted(excerpts, key=lambda e: (_day(e), e.finding.source.location, e.numbers.start))
    # Day by day, since a journal may have its newest entry at the top.
    by_day = [each for day in dict.fromkeys(map(_day, ordered)) for each in joined(_of_day(ordered, day))]
    claims = [claim_of(f"c{number}", excerpt) for number, excerpt in enumerate(by_day, 1)]
    sections = [Section(sub_query=sub.id) for sub in plan.sub_queries]
    return Draft(claims=claims, summary=[claim.id for claim in claims], sections=sections)


def _day(excerpt: Candidate) -> date:
    return excerpt.finding.date or date.max


def _of_day(excerpts: Sequence[Candidate], day: date) -> list[Candidate]:
    return [excerpt for excerpt in excerpts if _day(excerpt) == day]


def _whole(finding: Finding, document: Document) -> Candidate:
    numbers = document.numbers(finding.quote.start, finding.quote.end)
    return Candidate(finding, document, numbers, (), finding.sub_query, is_brief=False)


def _fitted(excerpts: Sequence[Candidate], max_words: int) -> Iterator[Candidate]:
    """Yield them whole if all fit. Otherwise each is trimmed to its share of the words that are left."""
    all_fit = sum(excerpt.words for excerpt in excerpts) <= max_words
    left = max_words
    for done, excerpt in enumerate(excerpts):
        share = left if all_fit else left // (len(excerpts) - done)
        fitted = _within(excerpt, share)
        if fitted.words <= left:
            left -= fitted.words
            yield fitted


def _within(excerpt: Candidate, words: int) -> Candidate:
    if excerpt.words <= words:
        return excerpt
    sentences, keys = excerpt.document.sentences, excerpt.finding.key_sentences
    key = next((number for number in excerpt.numbers if sentences[number].start in keys), excerpt.numbers.start)
    # Trimming adds whole sentences until it has enough, so it is asked for half.
    shorter = replace(excerpt, numbers=trimmed(excerpt.document, excerpt.numbers, key, words // 2))
    return shorter if shorter.words <= words else replace(excerpt, numbers=range(key, key + 1))
