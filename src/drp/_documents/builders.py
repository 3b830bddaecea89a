"""One document made of several that were read apart, such as a canvas's cards or a book's chapters."""

from collections.abc import Iterator, Sequence

from drp._decoding import well_formed
from drp._documents.blocks import MappedText, ParsedBlock, build_document, code_blocks, read_row, tidy, tidy_metadata
from drp._documents.limits import CHARACTERS, LONGEST_NAME, PARTS, SENTENCES
from drp._records import Block, Document, Metadata, Sentence, TextRun
from drp._text.words import shortened


class DocumentBuilder:
    """Lays out the text of a format that has none of its own, a block to a paragraph."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._length = 0
        self._blocks: list[ParsedBlock] = []

    def add(self, block: Block, text: str, page: int | None = None, reading: str = "") -> None:
        """`reading` is how the block reads, where that differs from how it is written."""
        text = well_formed(text).replace("\0", "")
        if not text.strip():
            return
        if block.kind == "code":
            self._blocks += code_blocks(block, list(_lines_with_offsets(text, self._length)), page)
        else:
            prose = MappedText()
            prose.add(well_formed(reading) or text, self._length, self._length + len(text))
            self._blocks.append(ParsedBlock(block, prose, page))
        self._parts.append(text)
        self._length += len(text) + 2
        PARTS.check(len(self._blocks))
        CHARACTERS.check(self._length)

    def add_runs(self, block: Block, runs: Sequence[TextRun], page: int | None = None) -> None:
        """Add a block that may hold formulas, which are stored as TeX between dollar signs."""
        count, start = len(self._blocks), self._length
        pieces = [f"${run.text}$" if run.style == "maths" else run.text for run in runs]
        self.add(block, "".join(pieces), page)
        if len(self._blocks) == count:
            return
        prose = self._blocks[-1].prose = MappedText()
        for run, piece in zip(runs, pieces, strict=True):
            if run.style == "maths":
                prose.add_literal(run.text, "maths", start, start + len(piece))
            else:
                prose.add(piece, start, start + len(piece))
            start += len(piece)

    def end_section(self) -> None:
        """What follows stands under none of the headings so far."""
        self._blocks.append(ParsedBlock(Block(kind="heading")))

    def add_table(self, rows: list[list[str]], page: int | None = None) -> None:
        """The first row names the columns, unless it is the only one."""
        header = rows[0] if len(rows) > 1 else []
        for row in rows:
            cells = [[TextRun(text=tidy(well_formed(cell)))] for cell in row]
            block = Block(kind="header" if row is header else "row", cells=cells)
            self.add(block, " ".join(row), page, read_row(header, row))

    def document(self, metadata: Metadata) -> Document:
        return build_document("\n\n".join(self._parts), self._blocks, metadata)


def _lines_with_offsets(text: str, start: int) -> Iterator[tuple[str, int, int]]:
    for line in text.split("\n"):
        yield line, start, start + len(line)
        start += len(line) + 1


class SectionBuilder:
    def __init__(self) -> None:
        self._texts: list[str] = []
        self._length = 0
        self._blocks: list[Block] = []
        self._sentences: list[Sentence] = []
        self._title = ""  # of the open section
        self._heading = ""  # the last one, which may be a document's own
        self._depth = 0

    def add_heading(self, text: str, depth: int) -> None:
        """Open a section, under which the documents that follow stand."""
        self._title = self._heading = shortened(tidy(text), LONGEST_NAME)
        self._depth = depth
        self._blocks.append(Block(kind="heading", depth=depth, runs=[TextRun(text=self._heading)]))
        self._add_text(self._heading)

    def add(self, document: Document) -> None:
        """Add a document. No passage runs on into the next."""
        for sentence in document.sentences:
            start, end = sentence.start + self._length, sentence.end + self._length
            block = sentence.block + len(self._blocks)
            self._sentences.append(
                sentence.replace(start=start, end=end, block=block, heading=sentence.heading or self._heading)
            )
        for own in document.blocks:
            if own.kind == "heading":
                self._heading = own.text
                own = own.replace(depth=max(own.depth, 1) + self._depth)
            self._blocks.append(own)
        self._blocks.append(Block(kind="break"))
        self._add_text(document.text)
        SENTENCES.check(len(self._sentences))
        PARTS.check(len(self._blocks))

    def end_headings(self) -> None:
        """What follows stands in the open section, under none of the headings of the documents so far."""
        if self._heading != self._title:
            self._blocks.append(Block(kind="heading", depth=self._depth + 1))
            self._heading = self._title

    def _add_text(self, text: str) -> None:
        if text:
            self._texts.append(text)
            self._length += len(text) + 2
            CHARACTERS.check(self._length)

    def document(self, metadata: Metadata) -> Document:
        text = "\n\n".join(self._texts)
        return Document(text=text, sentences=self._sentences, blocks=self._blocks, metadata=tidy_metadata(metadata))
