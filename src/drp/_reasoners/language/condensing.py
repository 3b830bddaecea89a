"""A language model reads the passages that local ranking picked, and notes what serves a sub-query."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from drp._evidence.planted import is_planted
from drp._evidence.relevance import RELEVANT, Candidate, Relevance, log_odds, probability
from drp._evidence.statements import as_prose
from drp._reasoners.language import cleaning
from drp._reasoners.language.asking import Asker, Task, UnusableError, with_blocks
from drp._reasoners.language.replies import Note, Notes
from drp._records import Document, Finding, Hit, Question, Reading, Sentence, Source, SubQuery
from drp._text.words import term_set, word_count

_READ = Task("read", "read", material=2900, reply=1000)
_PASSAGES = 16
_MOST_NOTES, _MOST_SENTENCES, _MOST_WORDS = 10, 3, 110
_LOCAL_KEPT = 3  # relevant findings of the local ranking that stay although the model passed over them
_CHOSEN = 2.0  # log odds that a model's choice adds on the relevance scale: it can lift a near miss, not a stray


@dataclass(frozen=True)
class _Line:
    source: Source
    document: Document
    number: int
    passage: str

    @property
    def sentence(self) -> Sentence:
        return self.document.sentences[self.number]


def condense(
    asker: Asker, question: Question, sub: SubQuery, reading: Reading, local: list[Finding], relevance: Relevance
) -> list[Finding] | None:
    lines: dict[str, _Line] = {}
    blocks = [block for hit in _best(reading, local) if (block := _block(hit, reading, lines))]
    if not blocks:
        return local
    wanted = [
        f"{n}. {d.name}{' (still missing)' * (d.name in reading.missing)}" for n, d in enumerate(sub.dimensions, 1)
    ]
    head = "\n".join(
        [f"Question: {question.in_full}", f"Sub-query: {sub.text}", *["It must cover:"] * bool(wanted), *wanted]
    )

    def use(reply: Notes) -> list[Finding]:
        spans = [(note, span) for note in reply.notes[:_MOST_NOTES] for span in _spans(note, lines)]
        if reply.notes and not spans:
            raise UnusableError("it cited no sentence by its id")
        chosen = _scored(spans, question, sub, reading, relevance)
        others = [f for f in local if not any(_overlap(f, own) for own in chosen)]
        last = min((f.rank for f in chosen), default=math.inf)
        strong = [f.but(rank=min(f.rank, last - 0.1)) for f in others if f.relevance >= RELEVANT][:_LOCAL_KEPT]
        return [*chosen, *strong, *(f for f in others if f.relevance < RELEVANT)]

    return asker.ask(_READ, with_blocks(head, blocks), Notes, use)


def _best(reading: Reading, local: Sequence[Finding]) -> list[Hit]:
    """The passages of the best sentences in turn with the search's own, which need no sentence to stand alone."""

    def holds(hit: Hit, place: tuple[str, int]) -> bool:
        sentences = reading.documents[hit.source.digest].sentences[hit.first : hit.end]
        return hit.source.id == place[0] and sentences[0].start <= place[1] < sentences[-1].end

    hits = [hit for hit in reading.hits.hits if not any(holds(hit, place) for place in reading.known)]
    by_sentence = list(dict.fromkeys(n for f in local for n, hit in enumerate(hits) if holds(hit, f.place)))
    order = sorted(range(len(hits)), key=lambda n: min(2 * n + 1, by_sentence.index(n) if n in by_sentence else 99))
    return [hits[n] for n in order[:_PASSAGES]]


def _block(hit: Hit, reading: Reading, lines: dict[str, _Line]) -> str:
    """The passage with an id before each sentence. Adds those to `lines`."""
    document, shown = reading.documents[hit.source.digest], []
    passage = " ".join(sentence.text for sentence in document.sentences[hit.first : hit.end])
    for number in range(hit.first, hit.end):
        line = _Line(hit.source, document, number, passage)
        if line.sentence.form != "debris" and not is_planted(document, number):
            lines[name := f"s{len(lines) + 1}"] = line
            shown.append(f"[{name}] {cleaning.inert(line.sentence.text)}")
    heading = document.sentences[hit.first].heading
    place = " › ".join(dict.fromkeys(filter(None, [hit.source.title, heading])))
    return f"<passage>\nFrom: {cleaning.inert(place)}\n{' '.join(shown)}\n</passage>" if shown else ""


def _spans(note: Note, lines: dict[str, _Line]) -> Iterator[list[_Line]]:
    """A quote is one run of sentences, so a note on scattered ones gives several."""
    cited = [lines[name] for name in evidence_ids(note.evidence, "s") if name in lines]
    span: list[_Line] = []
    for line in sorted(cited, key=lambda line: (line.source.id, line.number))[: 2 * _MOST_SENTENCES]:
        is_next = span and (line.source.id, line.number) == (span[-1].source.id, span[-1].number + 1)
        is_full = len(span) == _MOST_SENTENCES or sum(word_count(x.sentence.text) for x in [*span, line]) > _MOST_WORDS
        if span and (is_full or not is_next):
            yield span
            span = []
        span.append(line)
    if span:
        yield span


def evidence_ids(given: Sequence[str], letter: str) -> list[str]:
    """Forgives "[s3]", "S3", "3" and "s3, s4". Anything else names no evidence."""
    parts = [part for each in given for part in re.split(r"[\s,;\[\]]+", each.lower())]
    found = (re.fullmatch(rf"{letter}?(\d+)", part) for part in parts)
    return list(dict.fromkeys(letter + match[1] for match in found if match))


def _scored(
    spans: list[tuple[Note, list[_Line]]], question: Question, sub: SubQuery, reading: Reading, relevance: Relevance
) -> list[Finding]:
    """Relevance is that of the source's words. The model's own could echo the question whatever they say."""
    quotes = [span[0].document.quote(span[0].source.id, [line.sentence for line in span]) for _, span in spans]
    candidates = [
        Candidate(quote.text, first.source.title, term_set(f"{first.source.title} {quote.heading} {first.passage}"))
        for quote, (_, (first, *_)) in zip(quotes, spans, strict=True)
    ]
    wordings = dict.fromkeys([sub.wording, reading.query.text])
    by_wording = [relevance.score(text, text, candidates, reading.hits.rarity) for text in wordings]
    findings = []
    for (note, span), quote, *scores in zip(spans, quotes, *by_wording, strict=True):
        odds, is_whole = log_odds(max(scores)) + _CHOSEN, sum(other is note for other, _ in spans) == 1
        findings.append(
            Finding(
                sub_query=sub.id,
                text=cleaning.prose(note.claim) * is_whole or as_prose([line.sentence.text for line in span]),
                quote=quote,
                source=span[0].source,
                relevance=round(probability([1.0], [odds]), 4),
                rank=round(odds + 2 * (span[0].source.weight - 1), 4),
                covers=[d.name for n, d in enumerate(sub.dimensions, 1) if n in note.covers],
            )
        )
    return findings


def _overlap(a: Finding, b: Finding) -> bool:
    return a.source.id == b.source.id and a.quote.start < b.quote.end and b.quote.start < a.quote.end
