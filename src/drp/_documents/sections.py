"""One document made of several that were read apart, such as a canvas's cards or a book's chapters."""

from drp._documents.blocks import tidied, tidy
from drp._documents.limits import CHARACTERS, LONGEST_NAME, PARTS, SENTENCES
from drp._records import Block, Document, Metadata, Sentence, TextRun
from drp._text.words import shortened


class Sections:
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
        return Document(text=text, sentences=self._sentences, blocks=self._blocks, metadata=tidied(metadata))
