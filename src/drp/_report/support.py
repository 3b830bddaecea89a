"""What a statement rests on: its quotes, each among the words around it."""

import re
from collections.abc import Callable, Sequence
from itertools import accumulate, groupby

from drp._records import Claim, Document, Quote, Record, Report, Sentence, Source
from drp._report.nesting import plain_text

_CONTEXT = 700  # characters, on each side of a quote
_MOST_SENTENCES = 40  # on each side, however short they are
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


def support_for(report: Report, claim: Claim, read: Callable[[str], Document], whole: bool = False) -> Support:
    """Return a claim's quotes in context; with `whole`, in all of their sources. `read` takes a source's digest."""
    sources = {source.id: source for source in report.sources}
    excerpts = []
    for quote in claim.citations:
        source = sources[quote.source]
        paragraphs = _paragraphs(read(source.digest), quote, whole)
        excerpts.append(QuoteInContext(source=source, quote=quote, passages=paragraphs))
    basis = [support_for(report, other, read, whole) for other in report.draft.findings if other.id in claim.basis]
    return Support(claim=claim, excerpts=excerpts, basis=basis)


def _around(sentences: Sequence[Sentence], quote: Quote) -> Sequence[Sentence]:
    """Return the quoted sentences, with their context on each side."""
    first = sum(sentence.end <= quote.start for sentence in sentences)
    end = sum(sentence.start < quote.end for sentence in sentences)
    before = _count_fitting(sentences[:first][::-1])
    after = _count_fitting(sentences[end:])
    return sentences[first - before : end + after]


def _count_fitting(sentences: Sequence[Sentence]) -> int:
    lengths = accumulate(len(sentence.text) for sentence in sentences[:_MOST_SENTENCES])
    return sum(length <= _CONTEXT for length in lengths)


def _paragraphs(document: Document, quote: Quote, whole: bool) -> list[ContextParagraph]:
    sentences = document.sentences if whole else _around(document.sentences, quote)
    paragraphs, last_place, end = [], "", 0
    for (number, place), members in groupby(sentences, lambda s: (s.block, f"Page {s.page}" if s.page else s.heading)):
        group = list(members)
        heading = place if place != last_place else ""
        if whole:
            paragraphs += _skipped(document.text[end : group[0].start], heading)
        lines = [
            ContextSentence(text=plain_text(s.runs) or s.text, is_quoted=s.start < quote.end and quote.start < s.end)
            for s in group
        ]
        block = document.block(number)
        is_code = block.kind == "code"
        paragraphs.append(ContextParagraph(heading=heading, lines=lines, marker=block.marker, is_code=is_code))
        last_place, end = place, group[-1].end
    if whole:
        paragraphs += _skipped(document.text[end:], "")
    return paragraphs


def _skipped(text: str, next_heading: str) -> list[ContextParagraph]:
    """Return the lines between two blocks, as written: frontmatter, a table's header, a heading with no text."""
    lines = [line for line in text.splitlines() if _has_words(line) and line.strip("# ") != next_heading]
    paragraphs = []
    for are_headings, group in groupby(lines, lambda line: bool(_HEADING.match(line))):
        if are_headings:
            paragraphs += [ContextParagraph(heading=line.strip("# "), lines=[]) for line in group]
        else:
            written = ContextSentence(text="\n".join(group), is_quoted=False)
            paragraphs.append(ContextParagraph(heading="", lines=[written], is_code=True))
    return paragraphs


def _has_words(line: str) -> bool:
    return any(map(str.isalnum, _MARKER.sub("", line)))
