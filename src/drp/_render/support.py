"""What a statement rests on: its quotes, each among the words around it."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, groupby

from drp._records import Claim, Document, Quote, Record, Report, Sentence, Source
from drp._render.nesting import reading_of

_CONTEXT = 700  # characters, on each side of a quote
_LIST_NUMBER = re.compile(r"^[\s>]*\d+[.)]")


class ContextSentence(Record):
    text: str
    is_quoted: bool


class ContextParagraph(Record):
    """A paragraph of a source."""

    heading: str  # where a new section or page begins with it
    lines: list[ContextSentence]
    marker: str = ""  # of a list item
    is_code: bool = False


class Excerpt(Record):
    source: Source
    quote: Quote
    passages: list[ContextParagraph]


class Support(Record):
    claim: Claim
    excerpts: list[Excerpt]
    basis: list["Support"]  # of an inference


def support_for(report: Report, claim: Claim, document: Callable[[str], Document], whole: bool = False) -> Support:
    """`document` takes a digest. With `whole`, each excerpt is all of its source."""
    sources: Mapping[str, Source] = {source.id: source for source in report.sources}

    def excerpt(quote: Quote) -> Excerpt:
        text = document(sources[quote.source].digest)
        passages = _passages(text, text.sentences if whole else _around(text.sentences, quote), quote, whole)
        return Excerpt(source=sources[quote.source], quote=quote, passages=passages)

    basis = [support_for(report, each, document, whole) for each in report.draft.findings if each.id in claim.basis]
    return Support(claim=claim, excerpts=list(map(excerpt, claim.citations)), basis=basis)


def _around(sentences: Sequence[Sentence], quote: Quote) -> Sequence[Sentence]:
    first = sum(sentence.end <= quote.start for sentence in sentences)
    end = sum(sentence.start < quote.end for sentence in sentences)
    return sentences[first - _fitting(sentences[:first][::-1]) : end + _fitting(sentences[end:])]


def _fitting(sentences: Sequence[Sentence]) -> int:
    return sum(length <= _CONTEXT for length in accumulate(len(sentence.text) for sentence in sentences[:40]))


def _passages(document: Document, sentences: Sequence[Sentence], quote: Quote, whole: bool) -> list[ContextParagraph]:
    passages, last, end = [], "", 0
    for (number, place), members in groupby(sentences, lambda s: (s.block, f"Page {s.page}" if s.page else s.heading)):
        group = list(members)
        lines = [
            ContextSentence(text=reading_of(s.runs) or s.text, is_quoted=s.start < quote.end and quote.start < s.end)
            for s in group
        ]
        block, heading = document.block(number), place if place != last else ""
        if whole:
            passages += _skipped(document.text[end : group[0].start], heading)
        passages.append(
            ContextParagraph(heading=heading, lines=lines, marker=block.marker, is_code=block.kind == "code")
        )
        last, end = place, group[-1].end
    return passages + _skipped(document.text[end:], "") if whole else passages


def _skipped(text: str, next_heading: str) -> list[ContextParagraph]:
    """Return the lines between two blocks, as written: frontmatter, a table's header, a heading with no text."""
    passages = []
    for line in text.splitlines():
        is_markup = line.strip().startswith("```") or not any(map(str.isalnum, _LIST_NUMBER.sub("", line)))
        if is_markup or line.strip("# ") == next_heading:
            continue
        if line.startswith("#") and line.lstrip("#").startswith(" "):
            passages.append(ContextParagraph(heading=line.strip("# "), lines=[]))
        else:
            passages.append(ContextParagraph(heading="", lines=[ContextSentence(text=line, is_quoted=False)]))
    return passages
