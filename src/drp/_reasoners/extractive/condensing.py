"""Picks the statements of some passages that speak to a sub-query."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from drp._evidence.relevance import RELEVANT, Candidate, Relevance, log_odds, share_found
from drp._evidence.statements import Statement, statement_at
from drp._records import Document, Finding, Question, Reading, Source, SubQuery
from drp._text.words import shortened, subject_terms, term_set, uses_cue, word_count

_RERANKED = {"question": 48, "vault": 28, "facet": 24}
_KEPT = 20
_WORTH_KEEPING = 0.2  # below RELEVANT, but its names can still lead a follow-up somewhere
_PERSONAL = re.compile(r"\b(?:I|I['’](?:m|ve|d|ll)|[Mm]y|me|[Ll]et['’]s)\b|!")


@dataclass(frozen=True)
class _Option:
    source: Source
    document: Document
    statement: Statement
    candidate: Candidate
    hit_rank: int

    @property
    def heading(self) -> str:
        heading = self.statement.sentences[0].heading
        return "" if heading == self.source.title else heading


def condense(question: Question, sub_query: SubQuery, reading: Reading, relevance: Relevance) -> list[Finding]:
    rarity = reading.hits.rarity
    options = shortlist(sub_query, reading)
    scores = relevance.score(sub_query.text, question.in_full, [option.candidate for option in options], rarity)
    findings = [
        _finding(option, sub_query, score)
        for option, score in zip(options, scores, strict=True)
        if score >= _WORTH_KEEPING
    ]
    return sorted(findings, key=lambda finding: (finding.relevance < RELEVANT, -finding.rank))[:_KEPT]


def shortlist(sub_query: SubQuery, reading: Reading) -> list[_Option]:
    """The statements worth the reranker's time, by their words and their passage's rank."""
    wanted, rarity = subject_terms(f"{sub_query.text} {reading.query.text}"), reading.hits.rarity

    def promise(option: _Option) -> float:
        own = share_found(wanted, term_set(option.statement.sentences[-1].text), rarity)
        return own + 0.5 * share_found(wanted, term_set(option.candidate.text), rarity) + 1.2 / (4 + option.hit_rank)

    options = [option for option in _options(reading) if _is_on_point(option, sub_query)]
    return sorted(options, key=promise, reverse=True)[: _RERANKED[sub_query.origin]]


def _options(reading: Reading) -> Iterator[_Option]:
    for rank, hit in enumerate(reading.hits.hits):
        source, document = hit.source, reading.documents[hit.source.digest]
        sentences = document.sentences[hit.first : hit.end]
        label = ". ".join(dict.fromkeys(filter(None, [shortened(source.title, 90), sentences[0].heading])))
        surroundings = term_set(" ".join([label, *source.aliases, *(sentence.text for sentence in sentences)]))
        for number in range(hit.first, hit.end):
            if statement := statement_at(document, number):
                candidate = Candidate(f"{label}: {statement.text}", surroundings)
                yield _Option(source, document, statement, candidate, rank)


def _is_on_point(option: _Option, sub_query: SubQuery) -> bool:
    """The reranker likes anything that names the topic, so an aspect of it has to show in the words."""
    topic = subject_terms(sub_query.topic)
    named = term_set(" ".join([option.candidate.text, *option.source.aliases]))
    if 2 * len(topic & named) < len(topic):
        return False
    return not sub_query.cues or uses_cue(f"{option.heading}. {option.statement.text}", sub_query.cues)


def _finding(option: _Option, sub_query: SubQuery, relevance: float) -> Finding:
    context = _context(option, sub_query)
    return Finding(
        sub_query=sub_query.id,
        text=option.statement.text,
        quote=option.statement.quote(option.source.id, option.document),
        source=option.source,
        relevance=round(relevance, 4),
        rank=round(log_odds(relevance) + 2 * math.log(option.source.weight) - _awkwardness(option, context), 4),
        context=context,
    )


def _context(option: _Option, sub_query: SubQuery) -> str:
    """The title or heading that a reader needs in front of the statement, if any."""
    title, said = option.source.title, term_set(option.statement.text)
    borrows = (subject_terms(sub_query.text) & term_set(f"{title} {option.heading}")) - said
    names_subject = bool(said & term_set(" ".join([title, *option.source.aliases])))
    if not (
        option.statement.needs_subject or option.statement.sentences[0].form == "row" or (borrows and not names_subject)
    ):
        return ""
    return " › ".join(shortened(part, 60) for part in (title, option.heading) if part)


def _awkwardness(option: _Option, context: str) -> float:
    """How much worse than a plain, self-contained sentence this reads, in log odds."""
    text, form = option.statement.text, option.statement.sentences[0].form
    length = word_count(text)
    return (
        0.5 * bool(_PERSONAL.search(text))
        + 0.3 * bool(context and not option.statement.needs_subject)
        + 0.3 * (form in ("item", "row"))
        + 0.4 * (length < 9)
        + 0.01 * max(0, length - 45)
    )
