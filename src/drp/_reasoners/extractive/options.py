"""The statements in a query's hits that could serve a sub-query."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from drp._evidence.relevance import Candidate, share_found
from drp._evidence.statements import Quotable, statement_at
from drp._reasoners.extractive.aspects import DEFINITION
from drp._reasoners.extractive.passages import text_of
from drp._reasoners.extractive.topics import topic_terms
from drp._records import Document, Reading, Source, SubQuery
from drp._text.lexicon import PREPOSITIONS
from drp._text.phrases import names
from drp._text.words import holds_phrase, shortened, subject_terms, term_set, uses_cue, words

_SHORTLISTED = {"question": 40, "vault": 20, "facet": 20}
_PER_PASSAGE = 3  # of each passage that is heard for its own sake
# A paper's statement of what it adds. A sentence about its field's importance could stand in any.
OWN_WORK = re.compile(
    r"\b(?:[Ww]e (?:\w+ )?(?:propose|present|introduce|show|demonstrate|report|develop|find|found|describe|extend)"
    r"|[Tt]his (?:paper|work|study|letter|review)|[Oo]ur (?:results|method|approach|model|framework|findings))\b"
)
_COPULA = re.compile(r" (?:is|are|refers? to|means|describes|denotes|consists? of) ")
_ONLY_NAMES = re.compile(r"(?:sometimes |often )?also (?:called|known as|referred to as)\b", re.IGNORECASE)
_NO_KIND = re.compile(
    r"(?:\w+(?:er|ed|ly|ive|ble|ful)|more|less|not|very|so|too|also|at|in|on|good|hard|easy) (?!of\b)"
)


@dataclass(frozen=True)
class Option:
    source: Source
    document: Document
    statement: Quotable
    candidate: Candidate
    passage: str
    hit_rank: int

    @cached_property
    def in_place(self) -> frozenset[str]:
        """The terms of the statement and of everything that it is filed under."""
        heading = self.statement.sentences[0].heading
        return term_set(" ".join([*self.source.names, heading, self.candidate.text]))


def shortlist(sub_query: SubQuery, reading: Reading, heard: Sequence[int] = ()) -> list[Option]:
    """The statements worth the reranker's time, by their words and their passage's rank."""
    wanted, rarity = subject_terms(f"{sub_query.text} {reading.query.text}"), reading.hits.rarity

    def promise(option: Option) -> float:
        own = share_found(wanted, term_set(option.statement.sentences[-1].text), rarity)
        return own + 0.5 * share_found(wanted, option.in_place, rarity) + 1.2 / (4 + option.hit_rank)

    options = [option for option in _options(reading, sub_query) if _is_on_point(option, sub_query)]
    options.sort(key=promise, reverse=True)
    assured = [o for number in heard for o in [o for o in options if o.hit_rank == number][:_PER_PASSAGE]]
    room = 0 if reading.query.links else max(_SHORTLISTED[sub_query.origin] - len(assured), _SHORTLISTED["facet"])
    return [*assured, *[option for option in options if not any(option is other for other in assured)][:room]]


def _options(reading: Reading, sub_query: SubQuery) -> Iterator[Option]:
    for rank, hit in enumerate(reading.hits.hits):
        source, document = hit.source, reading.documents[hit.source.digest]
        passage = text_of(hit, reading)
        surroundings = term_set(" ".join([*source.names, passage]))
        for number in range(hit.first, hit.end):
            if statement := statement_at(document, number):
                context = _context(
                    statement, source, subject_terms(sub_query.topic if sub_query.cues else sub_query.text)
                )
                yield Option(
                    source, document, statement, Candidate(statement.text, context, surroundings), passage, rank
                )


def _context(statement: Quotable, source: Source, asked: frozenset[str]) -> str:
    """The title or heading that a reader needs in front of the statement, if any."""
    name, heading, said = _short_name(source), statement.sentences[0].heading, term_set(statement.text)
    heading = "" if heading == source.title else heading
    is_subject = bool(term_set(heading)) and term_set(heading) <= asked and not holds_phrase(statement.text, heading)
    if statement.needs_subject or statement.sentences[0].form == "row" or is_subject:
        return " › ".join(shortened(part, 60) for part in (name, heading) if part)
    # "Each term begins with an election" is about Raft only because of where it stands.
    supplies = [part for part in (name, heading) if 0 < len(term_set(part)) <= 3 * len(term_set(part) & asked)]
    return next((part for part in supplies if len(words(part)) <= 4 and not term_set(part) & asked & said), "")


def _short_name(source: Source) -> str:
    """The title, or the acronym or file name by which the title is known."""
    return min((name for name in source.names if name in source.title), key=len)


def _is_on_point(option: Option, sub_query: SubQuery) -> bool:
    """The reranker likes anything that names the topic, so an aspect of it has to show in the words."""
    topic = topic_terms(sub_query.topic)
    if len(topic & option.in_place) < (len(topic) if len(topic) < 3 else len(topic) / 2):
        return False
    last = option.statement.sentences[-1]
    if _is_under_ambiguous_heading(option) or (_ONLY_NAMES.match(last.text) and "call" not in sub_query.text):
        return False
    if sub_query.origin == "vault" or (sub_query.label == sub_query.topic and names(f"the {sub_query.topic}")):
        return any(holds_phrase(text, sub_query.topic) for text in [*option.source.names, last.heading, last.text])
    if sub_query.label == DEFINITION.label:
        opens_note = last is option.document.sentences[0] and topic in map(term_set, option.source.names)
        return opens_note or _defines(last.text, sub_query.topic)
    return not sub_query.cues or uses_cue(f"{last.heading}. {last.text}", sub_query.cues)


def _is_under_ambiguous_heading(option: Option) -> bool:
    """A heading that recurs in its note, like "Example", depends on a higher one that the reader is not given."""
    heading = option.statement.sentences[0].heading
    if not heading or heading not in option.candidate.context:
        return False
    return [name for name, _ in groupby(s.heading for s in option.document.sentences)].count(heading) > 1


def _defines(sentence: str, topic: str) -> bool:
    """Whether the topic itself is the subject. By its letters, since "transformative" stems like "transformer"."""
    subject, *predicate = _COPULA.split(re.sub(r" \(.*?\)", "", sentence), maxsplit=1)
    said, wanted = ([word.lower().removesuffix("s") for word in words(text)] for text in (subject, topic))
    extra = [word for word in said if word not in wanted]
    return (
        bool(predicate)
        and not _NO_KIND.match(predicate[0])
        and said[-1:] == wanted[-1:]
        and len(extra) <= 2
        and not PREPOSITIONS.intersection(extra)
    )
