"""A note, page or paper, cut into the passages that search ranks."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from drp._records import Document, Source
from drp._text.language import language_of
from drp._text.words import word_count

_PASSAGE_WORDS = 110


@dataclass(frozen=True)
class Passage:
    first: int
    end: int
    heading: str
    text: str

    @cached_property
    def language(self) -> str:
        return language_of(self.text)


@dataclass(frozen=True)
class Work:
    """A source together with its text."""

    source: Source
    document: Document

    @cached_property
    def passages(self) -> list[Passage]:
        sentences = self.document.sentences
        return [Passage(a, b, sentences[a].heading, " ".join(s.text for s in sentences[a:b])) for a, b in self._cuts()]

    def _cuts(self) -> Iterator[tuple[int, int]]:
        sentences, first, size = self.document.sentences, 0, 0
        for number, sentence in enumerate(sentences):
            length = word_count(sentence.text)
            if size and (sentence.heading != sentences[first].heading or size + length > _PASSAGE_WORDS):
                yield first, number
                first, size = number, 0
            size += length
        if sentences:
            yield first, len(sentences)

    def in_context(self, passage: Passage) -> str:
        """The text that is embedded: a passage seldom repeats what its work is about."""
        return ". ".join(dict.fromkeys(filter(None, [self.source.title, passage.heading, passage.text])))

    def key(self, passage: int) -> str:
        return f"{self.source.id} {self.source.digest} {passage}"
