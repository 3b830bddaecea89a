"""What a statement rests on: its quotes, each among the words around it."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, groupby

from drp._records import Claim, Document, Quote, Record, Report, Sentence, Source
from drp._report.nesting import reading_of

_CONTEXT = 700  # characters, on each side of a quote
_HEADING = re.compile(r"#+ ")
_MARKER = re.compile(r"^[\s>]*(?:\d+[.)]|\[\^\w+\]:|```.*)")  # of a list item, a footnote or a block of code


class ContextSentence(Record):
    text: str
    is_quoted: bool


class ContextParagraph(Record):
    """A paragraph of a source."""

    heading: str  # where a new section or page begins with it
    lines: list[ContextSentence]
    marker: str = ""  # of a list item
    is_code: bool = False


class QuoteInContext(Record):
    source: Source
    quote: Quote
    passages: list[ContextParagraph]


class Support(Record):
    claim: Claim
    excerpts: list[QuoteInContext]
    basis: list["Support"]  # of an inference


def support_for(report: Report, claim: Claim, document: Callable[[str], Document], whole: bool = False) -> Support:
    """`document` takes a digest. With `whole`, each excerpt is all of its source."""
    sources: Mapping[str, Source] = {source.id: source for source in report.sources}

    def excerpt(quote: Quote) -> QuoteInContext:
        text = document(sources[quote.source].digest)
        passages = _passages(text, text.sentences if whole else _around(text.sentences, quote), quote, whole)
        return QuoteInContext(source=sources[quote.source], quote=quote, passages=passages)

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
    lines = [line for line in text.splitlines() if _has_words(line) and line.strip("# ") != next_heading]
    passages = []
    for are_headings, group in groupby(lines, lambda line: bool(_HEADING.match(line))):
        if are_headings:
            passages += [ContextParagraph(heading=line.strip("# "), lines=[]) for line in group]
        else:
            written = ContextSentence(text="\n".join(group), is_quoted=False)
            passages.append(ContextParagraph(heading="", lines=[written], is_code=True))
    return passages


def _has_words(line: str) -> bool:
    return any(map(str.isalnum, _MARKER.sub("", line)))
