"""A language model reads the passages that local ranking picked, and notes what serves a sub-query."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from drp._evidence.relevance import RELEVANT, log_odds, probability
from drp._evidence.statements import as_prose
from drp._reasoners.language import cleaning
from drp._reasoners.language.asking import Asker, Task, UnusableError, with_blocks
from drp._reasoners.language.replies import Note, Notes
from drp._records import Document, Finding, Hit, Question, Reading, Sentence, SubQuery
from drp._text.words import word_count

_READ = Task("read", "read", material=2900, reply=1000)
_PASSAGES = 16
_MOST_NOTES, _MOST_SENTENCES, _MOST_WORDS = 10, 3, 110
_LOCAL_KEPT = 3  # relevant findings of the local ranking that stay although the model passed over them
_CHOSEN = 2.0  # log odds that a model's choice adds on the relevance scale: it can lift a near miss, not a stray


@dataclass(frozen=True)
class _Line:
    hit: Hit
    document: Document
    number: int

    @property
    def sentence(self) -> Sentence:
        return self.document.sentences[self.number]


def condense(
    asker: Asker, question: Question, sub: SubQuery, reading: Reading, local: list[Finding]
) -> list[Finding] | None:
    lines: dict[str, _Line] = {}
    blocks = [block for hit in _best(reading) if (block := _block(hit, reading, lines))]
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
        chosen = _findings(spans, sub)
        others = [f for f in local if not any(_overlap(f, own) for own in chosen)]
        last = min((f.rank for f in chosen), default=math.inf)
        strong = [f for f in others if f.is_evidence and f.relevance >= RELEVANT][:_LOCAL_KEPT]
        weak = [f.but(is_evidence=False) for f in others if f not in strong]
        return [*chosen, *(f.but(rank=min(f.rank, last - 0.1)) for f in strong), *weak]

    return asker.ask(_READ, with_blocks(head, blocks), Notes, use)


def _best(reading: Reading) -> list[Hit]:
    """Return the best passages that have given no evidence yet."""

    def is_known(hit: Hit) -> bool:
        return any(hit.source.id == source and hit.start <= start < hit.end for source, start in reading.known)

    return [hit for hit in reading.hits.hits if not is_known(hit)][:_PASSAGES]


def _block(hit: Hit, reading: Reading, lines: dict[str, _Line]) -> str:
    """The passage with an id before each sentence. Adds those to `lines`."""
    document, shown = reading.documents[hit.source.digest], []
    for number in (numbers := document.numbers(hit.start, hit.end)):
        lines[name := f"s{len(lines) + 1}"] = line = _Line(hit, document, number)
        shown.append(f"[{name}] {cleaning.inert(line.sentence.text)}")
    heading = document.sentences[numbers[0]].heading
    place = " › ".join(dict.fromkeys(filter(None, [hit.source.title, heading, hit.lead_in])))
    return f"<passage>\nFrom: {cleaning.inert(place)}\n{' '.join(shown)}\n</passage>" if shown else ""


def _spans(note: Note, lines: dict[str, _Line]) -> Iterator[list[_Line]]:
    """A quote is one run of sentences, so a note on scattered ones gives several."""
    cited = [lines[name] for name in evidence_ids(note.evidence, "s") if name in lines]
    span: list[_Line] = []
    for line in sorted(cited, key=lambda line: (line.hit.source.id, line.number))[: 2 * _MOST_SENTENCES]:
        is_next = span and (line.hit.source.id, line.number) == (span[-1].hit.source.id, span[-1].number + 1)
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


def _findings(spans: list[tuple[Note, list[_Line]]], sub: SubQuery) -> list[Finding]:
    """Relevance is that of the source's passage. The model's own words could echo the question whatever that says."""
    findings = []
    for note, span in spans:
        hit, sentences = span[0].hit, [line.sentence for line in span]
        relevance = probability([1.0], [log_odds(hit.relevance) + _CHOSEN])
        is_whole = sum(other is note for other, _ in spans) == 1
        findings.append(
            Finding(
                sub_query=sub.id,
                text=(cleaning.prose(note.claim) if is_whole else "") or as_prose([each.text for each in sentences]),
                quote=span[0].document.quote(hit.source.id, sentences),
                source=hit.source,
                relevance=round(relevance, 4),
                rank=hit.score,
                is_evidence=hit.is_evidence or relevance >= RELEVANT,
                key_sentences=[sentences[0].start],
                covers=[d.name for n, d in enumerate(sub.dimensions, 1) if n in note.covers],
            )
        )
    return findings


def _overlap(a: Finding, b: Finding) -> bool:
    return a.source.id == b.source.id and a.quote.start < b.quote.end and b.quote.start < a.quote.end
