"""Reads anyone's report: a statement for each sentence and table cell, with the citation that covers it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from drp._documents.limits import LONGEST_NAME
from drp._features.audit.blocks import Leaf, leaves_of
from drp._features.audit.citations import Citation, Mark, Piece, count_words, numbers_in, pieces_of, words_of
from drp._features.audit.parsed_report import Assertion, ParsedReport, SkippedKind
from drp._features.audit.references import ReferenceFinder
from drp._features.audit.sentences import CitingSentence, sentences_of
from drp._text.sentences import ends_sentence
from drp._text.words import counted, shortened

# Without a citation or a full stop, fewer words than these are a label.
_FEWEST_IN_ITEM, _FEWEST_IN_PARAGRAPH = 3, 8
_SOURCE_COLUMN = re.compile(r"(?:key )?(?:source|citation|reference|ref|link)(?:s|\(s\)|\.)?", re.IGNORECASE)
_MOST_INHERITED = 50  # citations that one sentence takes from elsewhere


def read_any_report(markdown: str) -> ParsedReport:
    references = ReferenceFinder(list(leaves_of(markdown)))
    reader = _ReportReader(references)
    for leaf in references.prose:
        reader.read(leaf)
    reading = reader.reading
    reading.statements += reader.statements
    for title in references.titles:
        reading.skip(title.line, title.source, "heading")
    cited = {citation.target for statement in reader.statements for citation in statement.citations}
    for listed in references.lists:
        for entry in listed.entries:
            reading.skip(entry.line, entry.text, "reference")
        if not (listed.is_used or any(target in cited for entry in listed.entries for target in entry.targets)):
            reading.notices.append(
                f"The reference list at line {listed.entries[0].line} "
                f"({counted(len(listed.entries), 'entry', 'entries')}) went unused: no statement points to it. "
                "Number its entries, and put a marker such as [1] after each claim."
            )
    return reading


class _ReportReader:
    def __init__(self, references: ReferenceFinder) -> None:
        self.reading = ParsedReport()
        self.statements: list[Assertion] = []
        self._references = references
        self._columns: list[CitingSentence] = []
        self._lead_in: list[Citation] = []  # of the sentence that introduces the current list or table
        self._block_start = 0  # the first statement of the latest paragraph, list or table
        self._previous = Leaf("heading", 0, "")

    def read(self, leaf: Leaf) -> None:
        if leaf.kind in ("code", "properties"):
            self.reading.skip(leaf.line, leaf.source, "code" if leaf.kind == "code" else "properties")
        elif leaf.kind == "header":
            self._read_header(leaf)
        elif leaf.kind == "row":
            self._read_row(leaf)
        else:
            self._read_prose(leaf)
        self._previous = leaf

    def _sentences(self, pieces: Sequence[Piece], line: int, is_cell: bool = False) -> list[CitingSentence]:
        sentences = sentences_of(pieces, line, self._references, is_cell)
        for sentence in sentences:
            for aside in sentence.asides:
                self.reading.skip(sentence.line, aside, "reference")
        return sentences

    def _read_prose(self, leaf: Leaf) -> None:
        sentences = self._sentences(pieces_of(leaf.source), leaf.line)
        last = sentences[-1]
        if not last.text:
            self._cover_block(last.citations)
            self.reading.skip(leaf.line, words_of(pieces_of(leaf.source)), "reference")
            return
        if not (leaf.depth and self._previous.depth):
            self._block_start = len(self.statements)
        if not leaf.depth:
            self._lead_in = []
        for sentence, (citations, covered_by) in zip(sentences, _coverage(sentences), strict=True):
            if kind := _skipped_as(sentence, leaf):
                self.reading.skip(sentence.line, sentence.text, kind)
            else:
                self._add(sentence, citations, covered_by)
        if not leaf.depth and last.text.endswith(":"):
            self._lead_in = last.citations

    def _add(self, sentence: CitingSentence, citations: Sequence[Citation], covered_by: str) -> None:
        if sentence.citations:
            citations, covered_by = sentence.citations, ""
        elif citations:
            citations = citations[:_MOST_INHERITED]
        elif self._lead_in:
            citations, covered_by = self._lead_in[:_MOST_INHERITED], "in the line that introduces it"
        distinct = list(dict.fromkeys(citations))
        self.statements.append(
            Assertion(sentence.line, sentence.text, distinct, False, covered_by if distinct else "", sentence.claim)
        )

    def _cover_block(self, citations: list[Citation]) -> None:
        """A line of nothing but citations, such as "Source: …", covers the paragraph, list or table above."""
        if not citations:
            return
        distinct = list(dict.fromkeys(citations))[:_MOST_INHERITED]
        for at in range(self._block_start, len(self.statements)):
            if not self.statements[at].citations:
                self.statements[at] = replace(self.statements[at], citations=distinct, covered_by="in the line below")
        self._block_start = len(self.statements)

    def _read_header(self, leaf: Leaf) -> None:
        self._block_start = len(self.statements)
        cells = [self._sentences(pieces_of(cell), leaf.line) for cell in leaf.cells]
        self._columns = list(map(_joined, cells))
        self.reading.skip(leaf.line, " | ".join(column.text for column in self._columns), "heading")

    def _read_row(self, leaf: Leaf) -> None:
        columns = [*self._columns[: len(leaf.cells)], *[CitingSentence(leaf.line, "")] * len(leaf.cells)]
        cells = [self._cell(cell, column, leaf.line) for cell, column in zip(leaf.cells, columns, strict=False)]
        filled = [at for at, cell in enumerate(cells) if cell[0].text]
        # A row's number is not its subject.
        if len(filled) > 1 and columns[filled[0]].text.lower() in ("", "#", "no.") and leaf.cells[0].isdecimal():
            filled.pop(0)
        of_row = [citation for cell in cells if not cell[0].text for citation in cell[0].citations]
        if not filled:
            self.reading.skip(leaf.line, words_of(pieces_of(leaf.source)), "reference")
            return
        subject = _joined(cells[filled[0]])
        of_row = of_row or subject.citations or cells[filled[-1]][-1].closing
        is_claim = len(filled) == 1 or ends_sentence(subject.text) or len(subject.text) > LONGEST_NAME
        for at in filled if is_claim else filled[1:]:
            names = [] if at == filled[0] else [subject.text, columns[at].text]
            prefix = " — ".join(shortened(name, LONGEST_NAME) for name in names if name)
            for sentence, covering in zip(cells[at], _coverage(cells[at]), strict=True):
                if not covering[0]:
                    covering = (columns[at].citations, "in its column's name")
                if not covering[0]:
                    covering = (of_row, "in its row")
                text = f"{prefix}: {sentence.text}" if prefix else sentence.text
                self._add(replace(sentence, line=leaf.line, text=text, claim=""), *covering)

    def _cell(self, source: str, column: CitingSentence, line: int) -> list[CitingSentence]:
        pieces = pieces_of(source)
        if _SOURCE_COLUMN.fullmatch(column.text) and (labels := numbers_in(source)):
            pieces = [Mark("marker", source, labels=labels)]
        sentences = self._sentences(pieces, line, is_cell=True)
        is_named = isinstance(pieces[0], Mark) and pieces[0].kind in ("link", "wikilink") if pieces else False
        is_value = is_named and not sentences[0].text and not numbers_in(words_of(pieces[:1]))
        if is_value and not _SOURCE_COLUMN.fullmatch(column.text):  # the link's words are all that the cell says
            sentences[0].text = words_of(pieces[:1])
        elif not sentences[0].text and not sentences[0].citations and source.strip("-–— "):
            sentences[0].text = words_of(pieces).strip()  # such as a tick
        return sentences


def _joined(sentences: Sequence[CitingSentence]) -> CitingSentence:
    citations = [citation for sentence in sentences for citation in sentence.citations]
    return CitingSentence(sentences[0].line, " ".join(sentence.text for sentence in sentences), citations)


def _coverage(sentences: Sequence[CitingSentence]) -> list[tuple[list[Citation], str]]:
    """Return what covers each sentence that cites nothing: the paragraph's closing citation, and the next before it."""
    closing = sentences[-1].closing[:_MOST_INHERITED]
    nearest, coverage = closing, []
    for sentence in reversed(sentences):
        nearest = sentence.closing[:_MOST_INHERITED] or nearest
        coverage.append(([*nearest, *closing] if closing else [], "at the end of its paragraph"))
    return coverage[::-1]


def _skipped_as(sentence: CitingSentence, leaf: Leaf) -> SkippedKind | None:
    """Return why a sentence is no statement, if it is none."""
    text = sentence.text
    if leaf.kind == "heading":
        return None if sentence.closing or (text.endswith(".") and count_words(text) >= _FEWEST_IN_ITEM) else "heading"
    if text.endswith(":"):
        return None if sentence.citations and count_words(text) >= _FEWEST_IN_PARAGRAPH else "label"
    if sentence.citations:
        return None
    if text.endswith(("?", "？")):
        return "question"
    fewest = _FEWEST_IN_ITEM if leaf.depth else _FEWEST_IN_PARAGRAPH
    is_sentence = ends_sentence(text) and (count_words(text) > 1 or not text.isascii())
    return None if is_sentence or count_words(text) >= fewest or re.search(r": \S|\d", text) else "label"
