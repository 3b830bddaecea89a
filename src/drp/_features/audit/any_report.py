"""Reads anyone's report: a statement for each sentence and table cell, with the citation that covers it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from drp._documents.limits import LONGEST_NAME
from drp._features.audit.blocks import ReportBlock, read_blocks
from drp._features.audit.citations import (
    Citation,
    InlineElement,
    InlineNode,
    citing_elements,
    count_words,
    numbers_in,
    parse_inline,
    visible_text,
)
from drp._features.audit.parsed_report import ParsedReport, ParsedStatement, SkippedKind
from drp._features.audit.references import ReferenceFinder
from drp._features.audit.sentences import CitingSentence, split_sentences
from drp._text.sentences import ends_sentence
from drp._text.words import counted, shortened

# Without a citation or a full stop, fewer words than these are a label.
_FEWEST_IN_ITEM, _FEWEST_IN_PARAGRAPH = 3, 8
_SOURCE_COLUMN = re.compile(r"(?:key )?(?:source|citation|reference|ref|link)(?:s|\(s\)|\.)?", re.IGNORECASE)
_MOST_INHERITED = 50  # citations that one sentence takes from elsewhere
_Cover = tuple[list[Citation], str]  # citations that a sentence may inherit, and where they stand


def read_any_report(markdown: str) -> ParsedReport:
    references = ReferenceFinder(list(read_blocks(markdown)))
    reader = _ReportReader(references)
    for block in references.prose:
        reader.read(block)
    parsed = reader.parsed
    parsed.statements += reader.statements
    for title in references.titles:
        parsed.skip(title.line, title.source, "heading")
    cited = {citation.target for statement in reader.statements for citation in statement.citations}
    for listed in references.lists:
        for entry in listed.entries:
            parsed.skip(entry.line, entry.text, "reference")
        if not (listed.is_used or any(cited.intersection(entry.targets) for entry in listed.entries)):
            parsed.notices.append(
                f"The reference list at line {listed.entries[0].line} "
                f"({counted(len(listed.entries), 'entry', 'entries')}) went unused: no statement points to it. "
                "Number its entries, and put a marker such as [1] after each claim."
            )
    return parsed


class _ReportReader:
    """Turns blocks of prose into statements, in order, since a citation may cover the blocks around it."""

    def __init__(self, references: ReferenceFinder) -> None:
        self.parsed = ParsedReport()
        self.statements: list[ParsedStatement] = []
        self._references = references
        self._columns: list[CitingSentence] = []
        self._lead_in: list[Citation] = []  # of the sentence that introduces the current list or table
        self._block_start = 0  # the first statement of the latest paragraph, list or table
        self._previous = ReportBlock("heading", 0, "")

    def read(self, block: ReportBlock) -> None:
        if block.kind == "code" or block.kind == "properties":
            self.parsed.skip(block.line, block.source, block.kind)
        elif block.kind == "header":
            self._read_header(block)
        elif block.kind == "row":
            self._read_row(block)
        else:
            self._read_prose(block)
        self._previous = block

    def _sentences(self, nodes: Sequence[InlineNode], line: int, is_cell: bool = False) -> list[CitingSentence]:
        sentences = split_sentences(nodes, line, self._references, is_cell)
        for sentence in sentences:
            for aside in sentence.asides:
                self.parsed.skip(sentence.line, aside, "reference")
        return sentences

    def _read_prose(self, block: ReportBlock) -> None:
        sentences = self._sentences(parse_inline(block.source), block.line)
        last = sentences[-1]
        if not last.text:
            self._cover_block(last.citations)
            self.parsed.skip(block.line, visible_text(parse_inline(block.source)), "reference")
            return
        if not (block.depth and self._previous.depth):
            self._block_start = len(self.statements)
        if not block.depth:
            self._lead_in = []
        for sentence, cover in zip(sentences, _paragraph_covers(sentences), strict=True):
            if kind := _skipped_as(sentence, block):
                self.parsed.skip(sentence.line, sentence.text, kind)
            else:
                self._add(sentence, cover)
        if not block.depth and last.text.endswith(":"):
            self._lead_in = last.citations

    def _add(self, sentence: CitingSentence, *inherited: _Cover) -> None:
        """Add a statement with its own citations, or else with the first of `inherited` that has any."""
        citations, covered_by = sentence.citations, ""
        for others, where in [*inherited, (self._lead_in, "in the line that introduces it")]:
            if others and not citations:
                citations, covered_by = others[:_MOST_INHERITED], where
        distinct = list(dict.fromkeys(citations))
        self.statements.append(
            ParsedStatement(sentence.line, sentence.text, distinct, covered_by=covered_by, claim=sentence.claim)
        )

    def _cover_block(self, citations: list[Citation]) -> None:
        """Give the paragraph, list or table above the citations of a line such as "Source: …"."""
        if not citations:
            return
        distinct = list(dict.fromkeys(citations))[:_MOST_INHERITED]
        for at in range(self._block_start, len(self.statements)):
            if not self.statements[at].citations:
                self.statements[at] = replace(self.statements[at], citations=distinct, covered_by="in the line below")
        self._block_start = len(self.statements)

    def _read_header(self, block: ReportBlock) -> None:
        self._block_start = len(self.statements)
        cells = [self._sentences(parse_inline(cell), block.line) for cell in block.cells]
        self._columns = list(map(_join, cells))
        self.parsed.skip(block.line, " | ".join(column.text for column in self._columns), "heading")

    def _read_row(self, block: ReportBlock) -> None:
        """Add a statement for each sentence of each cell, headed by its row's subject and its column's name."""
        columns = self._columns + [CitingSentence(block.line, "")] * len(block.cells)
        cells = [self._cell(cell, column, block.line) for cell, column in zip(block.cells, columns, strict=False)]
        filled = [at for at, cell in enumerate(cells) if cell[0].text]
        if not filled:
            self.parsed.skip(block.line, visible_text(parse_inline(block.source)), "reference")
            return
        # A row's number is not its subject.
        if len(filled) > 1 and columns[filled[0]].text.lower() in ("", "#", "no.") and block.cells[0].isdecimal():
            filled.pop(0)
        subject = _join(cells[filled[0]])
        in_source_cells = [citation for cell in cells if not cell[0].text for citation in cell[0].citations]
        in_row = in_source_cells or subject.citations or cells[filled[-1]][-1].closing
        subject_is_claim = len(filled) == 1 or ends_sentence(subject.text) or len(subject.text) > LONGEST_NAME
        for at in filled if subject_is_claim else filled[1:]:
            names = [] if at == filled[0] else [subject.text, columns[at].text]
            prefix = " — ".join(shortened(name, LONGEST_NAME) for name in names if name)
            for sentence, in_cell in zip(cells[at], _paragraph_covers(cells[at]), strict=True):
                text = f"{prefix}: {sentence.text}" if prefix else sentence.text
                covers = [in_cell, (columns[at].citations, "in its column's name"), (in_row, "in its row")]
                self._add(replace(sentence, line=block.line, text=text, claim=""), *covers)

    def _cell(self, source: str, column: CitingSentence, line: int) -> list[CitingSentence]:
        """Return a cell's sentences. A cell that only cites gives one with no text."""
        nodes = parse_inline(source)
        is_source_column = _SOURCE_COLUMN.fullmatch(column.text)
        if is_source_column and (labels := numbers_in(source)):
            nodes = [InlineElement("marker", source, labels=labels)]
        sentences = self._sentences(nodes, line, is_cell=True)
        if sentences[0].text:
            return sentences
        opens_with_link = any(element.kind in ("link", "wikilink") for element in citing_elements(nodes[:1]))
        if opens_with_link and not is_source_column and not numbers_in(visible_text(nodes[:1])):
            sentences[0].text = visible_text(nodes[:1])  # the link's words are all that the cell says
        elif not sentences[0].citations and source.strip("-–— "):
            sentences[0].text = visible_text(nodes).strip()  # such as a tick
        return sentences


def _join(sentences: Sequence[CitingSentence]) -> CitingSentence:
    citations = [citation for sentence in sentences for citation in sentence.citations]
    return CitingSentence(sentences[0].line, " ".join(sentence.text for sentence in sentences), citations)


def _paragraph_covers(sentences: Sequence[CitingSentence]) -> list[_Cover]:
    """Return what each sentence inherits if the paragraph ends in a citation: that one, and the next after itself."""
    closing = sentences[-1].closing[:_MOST_INHERITED]
    nearest, covers = closing, []
    for sentence in reversed(sentences):
        nearest = sentence.closing[:_MOST_INHERITED] or nearest
        covers.append((nearest + closing if closing else [], "at the end of its paragraph"))
    return covers[::-1]


def _skipped_as(sentence: CitingSentence, block: ReportBlock) -> SkippedKind | None:
    """Return why a sentence is no statement, if it is none."""
    text = sentence.text
    if block.kind == "heading":
        is_sentence = text.endswith(".") and count_words(text) >= _FEWEST_IN_ITEM
        return None if is_sentence or sentence.closing else "heading"
    if text.endswith(":"):
        return None if sentence.citations and count_words(text) >= _FEWEST_IN_PARAGRAPH else "label"
    if sentence.citations:
        return None
    if text.endswith(("?", "？")):
        return "question"
    fewest = _FEWEST_IN_ITEM if block.depth else _FEWEST_IN_PARAGRAPH
    is_sentence = ends_sentence(text) and (count_words(text) > 1 or not text.isascii())
    return None if is_sentence or count_words(text) >= fewest or re.search(r": \S|\d", text) else "label"
