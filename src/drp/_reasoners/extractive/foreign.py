"""The extractive reasoner's steps where the question, or a passage, is not English."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from drp._evidence.likeness import Labelled, Likeness, shared
from drp._evidence.relevance import log_odds
from drp._evidence.statements import statement_at
from drp._reasoners.extractive.hints import source_hints
from drp._records import Clarification, Finding, Plan, Query, Question, Quote, Reading, Source, SubQuery
from drp._text.language import ENGLISH, language_of
from drp._text.questions import asks, question_parts
from drp._text.stems import content_words
from drp._text.words import counted, word_count

_MOST_PARTS = 7
_DETAILED_WORDS = 4
_OWN_SUBJECT_WORDS = 3
_SHORTLISTED, _KEPT = 40, 24
_WORTH_KEEPING = 0.1


@dataclass(frozen=True)
class Quotable:
    offer: Labelled
    source: Source
    quote: Quote
    context: str  # what a reader needs in front of it
    surroundings: str
    hit_rank: int


def clarify(question: str) -> list[Clarification]:
    language = language_of(question)
    subject = content_words(question, language)
    is_question = asks(question, language) or question.endswith(("?", "？"))
    if subject and (is_question or word_count(question) >= _DETAILED_WORDS):
        return []
    ask, assumed = f"What do you want to find out about “{question}”?", f"A general overview of “{question}” is wanted."
    return [Clarification(question=ask, assumption=assumed)]


def plan(question: Question) -> Plan:
    """The question's own parts and no more: themes and facets are worded in English."""
    first, *later = question_parts(question.text, language_of(question.text))
    # A later part or an answer seldom names the subject again, so it is searched for along with the first.
    subs = [SubQuery(text=first), *(SubQuery(text=t, query=f"{first} {t}") for t in [*later, *question.answers])]
    if len(subs) > _MOST_PARTS:
        subs = [SubQuery(text=question.in_full), *subs[: _MOST_PARTS - 1]]
    return Plan(
        sub_queries=[sub.but(source_hints=source_hints(question.in_full)) for sub in subs],
        topic=first,
        title=question.text if language_of(first) != language_of(question.text) else first,
        reasons=[f"{counted(len(subs), 'sub-query', 'sub-queries')} from the question's own parts"],
    )


def follow_up(sub_query: SubQuery) -> list[Query]:
    """Without the question's wording, a search lands on other passages."""
    language = language_of(sub_query.wording)
    return [
        Query(text=" ".join(content_words(sub_query.wording, language)) or sub_query.wording, context=sub_query.wording)
    ]


def condense(question: Question, sub_query: SubQuery, reading: Reading, likeness: Likeness) -> list[Finding]:
    """Of the hits whose language is named. A facet is known by its English cues, so none is answered here."""
    if sub_query.origin != "question" or not (options := shortlist(question, sub_query, reading)):
        return []
    scores = likeness.score(sub_query.text, question.in_full, [o.offer for o in options], reading.hits.rarity)
    found = [_finding(o, sub_query, score) for o, score in zip(options, scores, strict=True) if score >= _WORTH_KEEPING]
    return sorted(found, key=lambda finding: -finding.rank)[:_KEPT]


def shortlist(question: Question, sub_query: SubQuery, reading: Reading) -> list[Quotable]:
    def promise(option: Quotable) -> float:
        own = shared(sub_query.text, question.in_full, option.offer.text, reading.hits.rarity)
        return own + 2 / (2 + option.hit_rank)

    options = [option for option in _quotables(reading) if _is_on_subject(option, sub_query)]
    return sorted(options, key=promise, reverse=True)[:_SHORTLISTED]


def _is_on_subject(option: Quotable, sub_query: SubQuery) -> bool:
    """A short later part, like "and what does it cost?", is about what the first part names."""
    first, language = sub_query.query.removesuffix(sub_query.text), language_of(sub_query.wording)
    if first == sub_query.query or language == ENGLISH:
        return True
    if len(content_words(sub_query.text, language)) >= _OWN_SUBJECT_WORDS:
        return True
    if option.offer.language != language:
        return option.hit_rank == 0
    return shared(first, sub_query.wording, option.surroundings, {}) > 0


def _quotables(reading: Reading) -> Iterator[Quotable]:
    for rank, hit in enumerate(hit for hit in reading.hits.hits if hit.language):
        source, document = hit.source, reading.documents[hit.source.digest]
        sentences = document.sentences[hit.first : hit.end]
        label = " › ".join(dict.fromkeys(filter(None, [source.title, sentences[0].heading])))
        passage = " ".join(sentence.text for sentence in sentences)
        for number in range(hit.first, hit.end):
            if statement := statement_at(document, number):
                offer = Labelled(statement.text, label, hit.language)
                quote, context = document.quote(source.id, statement.sentences), label * statement.needs_subject
                yield Quotable(offer, source, quote, context, f"{label} {passage}", rank)


def _finding(option: Quotable, sub_query: SubQuery, relevance: float) -> Finding:
    return Finding(
        sub_query=sub_query.id,
        text=option.offer.text,
        quote=option.quote,
        source=option.source,
        relevance=round(relevance, 4),
        rank=round(log_odds(relevance) + 2 * math.log(option.source.weight), 4),
        context=option.context,
        # Judged already: the protocol's own test, by shared English words, would refuse it.
        covers=[dimension.name for dimension in sub_query.dimensions],
    )
