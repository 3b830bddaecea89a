"""Builds a Document block by block, or out of other Documents."""

from collections.abc import Collection, Iterator, Sequence

from drp._decoding import well_formed
from drp._documents.blocks import MappedText, ParsedBlock, build_document, code_blocks, read_row, tidy, tidy_metadata
from drp._documents.limits import CHARACTERS, LONGEST_NAME, PARTS, SENTENCES
from drp._records import Block, Document, Metadata, Sentence, TextRun
from drp._text.words import shortened


class DocumentBuilder:
    """Builds the Document of a format that is not stored as it is, such as HTML or Word: a paragraph for each block."""

    def __init__(self, ocr_pages: Collection[int] = ()) -> None:
        self._ocr_pages = ocr_pages  # every block on these pages is marked as read by OCR
        self._parts: list[str] = []
        self._length = 0
        self._blocks: list[ParsedBlock] = []

    def add(self, block: Block, text: str, page: int | None = None, clean_text: str = "") -> None:
        """Add a block unless it is empty. Give `clean_text` where it differs from the `text` that is stored."""
        text = well_formed(text).replace("\0", "")
        if not text.strip():
            return
        if page in self._ocr_pages:
            block = block.replace(is_ocr=True)
        if block.kind == "code":
            self._blocks += code_blocks(block, list(_lines_with_offsets(text, self._length)), page)
        else:
            prose = MappedText()
            prose.add(well_formed(clean_text) or text, self._length, self._length + len(text))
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
        """Close the open headings, so that what follows stands under none of them."""
        self._blocks.append(ParsedBlock(Block(kind="heading")))

    def add_table(self, header: list[str], rows: list[list[str]], page: int | None = None) -> None:
        """Add rows under their column names. `header` is empty for a table that has none."""
        for row in [header, *rows]:
            cells = [[TextRun(text=tidy(well_formed(cell)))] for cell in row]
            block = Block(kind="header" if row is header else "row", cells=cells)
            self.add(block, " ".join(row), page, read_row(header, row))

    def add_rows(self, rows: list[list[str]], page: int | None = None) -> None:
        """Add a table whose first row names the columns, unless it is the only one."""
        if len(rows) > 1:
            self.add_table(rows[0], rows[1:], page)
        else:
            self.add_table([], rows, page)

    def document(self, metadata: Metadata) -> Document:
        return build_document("\n\n".join(self._parts), self._blocks, metadata)


def _lines_with_offsets(text: str, start: int) -> Iterator[tuple[str, int, int]]:
    for line in text.split("\n"):
        yield line, start, start + len(line)
        start += len(line) + 1


class SectionBuilder:
    """Builds one Document of several that were read apart, such as a canvas's cards or a book's chapters."""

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
            number = sentence.block + len(self._blocks)
            heading = sentence.heading or self._heading
            self._sentences.append(sentence.replace(start=start, end=end, block=number, heading=heading))
        for block in document.blocks:
            if block.kind == "heading":
                self._heading = block.text
                block = block.replace(depth=max(block.depth, 1) + self._depth)
            self._blocks.append(block)
        self._blocks.append(Block(kind="break"))
        self._add_text(document.text)
        SENTENCES.check(len(self._sentences))
        PARTS.check(len(self._blocks))

    def end_headings(self) -> None:
        """Close the headings of the documents so far. What follows stands directly in the open section."""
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
