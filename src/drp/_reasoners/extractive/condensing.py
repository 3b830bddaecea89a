"""Picks the statements of some passages that speak to a sub-query."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from drp._evidence.relevance import RELEVANT, Candidate, Relevance, log_odds, share_found
from drp._evidence.statements import Statement, statement_at
from drp._reasoners.extractive.aspects import DEFINITION
from drp._records import Document, Finding, Question, Reading, Source, SubQuery
from drp._text.words import shortened, subject_terms, term_set, uses_cue, word_count

_RERANKED = {"question": 56, "vault": 28, "facet": 28}
_KEPT = 20
_WORTH_KEEPING = 0.2  # below RELEVANT, but its names can still lead a follow-up somewhere
_LONGEST_LABEL = 5  # words
_COPULA = re.compile(r" (?:is|are|refers? to|means|describes|denotes|consists? of) ")
_PERSONAL = re.compile(r"\b(?:I|I['’](?:m|ve|d|ll)|[Mm]y|me|[Ll]et['’]s)\b|!")


@dataclass(frozen=True)
class _Option:
    source: Source
    document: Document
    statement: Statement
    candidate: Candidate
    hit_rank: int

    @property
    def in_place(self) -> str:
        """The statement with everything that it is filed under."""
        return " ".join([self.source.title, *self.source.aliases, self.statement.sentences[0].heading, self.candidate.text])

    def finding(self, sub_query: SubQuery, relevance: float) -> Finding:
        return Finding(
            sub_query=sub_query.id,
            text=self.candidate.text,
            quote=self.statement.quote(self.source.id, self.document),
            source=self.source,
            relevance=round(relevance, 4),
            rank=round(log_odds(relevance) + 2 * math.log(self.source.weight) - _awkwardness(self), 4),
            context=self.candidate.context,
        )


def condense(question: Question, sub_query: SubQuery, reading: Reading, relevance: Relevance) -> list[Finding]:
    rarity = reading.hits.rarity
    options = shortlist(sub_query, reading)
    scores = relevance.score(sub_query.text, question.in_full, [option.candidate for option in options], rarity)
    findings = [
        option.finding(sub_query, score)
        for option, score in zip(options, scores, strict=True)
        if score >= _WORTH_KEEPING
    ]
    return sorted(findings, key=lambda finding: (finding.relevance < RELEVANT, -finding.rank))[:_KEPT]


def shortlist(sub_query: SubQuery, reading: Reading) -> list[_Option]:
    """The statements worth the reranker's time, by their words and their passage's rank."""
    wanted, rarity = subject_terms(f"{sub_query.text} {reading.query.text}"), reading.hits.rarity

    def promise(option: _Option) -> float:
        own = share_found(wanted, term_set(option.statement.sentences[-1].text), rarity)
        return own + 0.5 * share_found(wanted, term_set(option.in_place), rarity) + 1.2 / (4 + option.hit_rank)

    options = [option for option in _options(reading, sub_query) if _is_on_point(option, sub_query)]
    return sorted(options, key=promise, reverse=True)[: _RERANKED[sub_query.origin]]


def _options(reading: Reading, sub_query: SubQuery) -> Iterator[_Option]:
    for rank, hit in enumerate(reading.hits.hits):
        source, document = hit.source, reading.documents[hit.source.digest]
        sentences = document.sentences[hit.first : hit.end]
        around = [source.title, *source.aliases, sentences[0].heading, *(sentence.text for sentence in sentences)]
        for number in range(hit.first, hit.end):
            if statement := statement_at(document, number):
                context = _context(statement, source, subject_terms(sub_query.text))
                candidate = Candidate(statement.text, context, term_set(" ".join(around)))
                yield _Option(source, document, statement, candidate, rank)


def _context(statement: Statement, source: Source, asked: frozenset[str]) -> str:
    """The title or heading that a reader needs in front of the statement, if any."""
    name, heading, said = _short_name(source), statement.sentences[0].heading, term_set(statement.text)
    heading = "" if heading == source.title or word_count(heading) > _LONGEST_LABEL else heading
    if statement.needs_subject or statement.sentences[0].form == "row":
        return ", ".join(filter(None, [shortened(name, 60), heading]))
    # "Each term begins with an election" is about Raft only because of where it stands.
    supplies = [part for part in (name, heading) if word_count(part) <= _LONGEST_LABEL and term_set(part) & asked]
    return next((part for part in supplies if not term_set(part) & asked & said), "")


def _short_name(source: Source) -> str:
    """The title, or the acronym or file name by which the title is known."""
    stem = PurePosixPath(source.location).stem
    return min((n for n in [stem, *source.aliases, source.title] if n in source.title), key=len)


def _is_on_point(option: _Option, sub_query: SubQuery) -> bool:
    """The reranker likes anything that names the topic, so an aspect of it has to show in the words."""
    topic = subject_terms(sub_query.topic)
    if 2 * len(topic & term_set(option.in_place)) < len(topic):
        return False
    last = option.statement.sentences[-1]
    opens_with_topic = option.statement.needs_subject and bool(topic & term_set(option.candidate.context))
    if sub_query.label == DEFINITION.label:
        return opens_with_topic or _defines(last.text, topic)
    return not sub_query.cues or uses_cue(f"{last.heading}. {last.text}", sub_query.cues)


def _defines(sentence: str, topic: frozenset[str]) -> bool:
    subject, *predicate = _COPULA.split(sentence, maxsplit=1)
    return bool(predicate) and topic <= term_set(subject) and len(term_set(subject)) <= len(topic) + 4


def _awkwardness(option: _Option) -> float:
    """How much worse than a plain, self-contained sentence this reads, in log odds."""
    text, form = option.statement.text, option.statement.sentences[0].form
    length = word_count(text)
    return (
        0.5 * bool(_PERSONAL.search(text))
        + 0.3 * bool(option.candidate.context and not option.statement.needs_subject)
        + 0.35 * (len(option.statement.sentences) - 1)
        + 0.3 * (text[0] in '"“')
        + 0.3 * (form in ("item", "row"))
        + 0.4 * (length < 10)
        + 0.01 * max(0, length - 45)
    )
