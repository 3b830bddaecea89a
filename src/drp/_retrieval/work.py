"""A note, page or paper, with the passages that search ranks."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from drp._documents.passages import Passage, passages_of
from drp._records import Document, Hit, Period, Sentence, Source
from drp._text.calendar import period_of_headings, period_of_path, year_in
from drp._verify.injection import is_injection


@dataclass(frozen=True)
class Work:
    """A source together with its text."""

    source: Source
    document: Document
    only: tuple[range, ...] = ()  # the runs of sentences to rank, where that is not the whole text

    @cached_property
    def passages(self) -> list[Passage]:
        if not self.only:
            return passages_of(self.document)
        passages = []
        for run in self.only:
            text = " ".join(sentence.text for sentence in self.document.sentences[run.start : run.stop])
            passages.append(Passage(run.start, run.stop, (), "", text, ()))
        return passages

    @property
    def folders(self) -> tuple[str, ...]:
        is_in_vault = self.source.source_class == "VAULT" and not self.source.is_attachment
        return PurePosixPath(self.source.location).parent.parts if is_in_vault else ()

    @cached_property
    def opening(self) -> int:
        """The number of its first passage, not counting its frontmatter's properties."""
        text, sentences = self.document.text, self.document.sentences
        body = text.find("\n---", 3) if text.startswith("---") else 0
        return next((n for n, passage in enumerate(self.passages) if sentences[passage.first].start >= body), 0)

    def place(self, passage: Passage) -> list[str]:
        """Return what a passage stands under, outermost first."""
        return list(dict.fromkeys(filter(None, [self.source.title, *passage.headings, passage.lead_in])))

    def in_context(self, passage: Passage) -> str:
        """Return the text that the models read. A passage seldom repeats what its work is about."""
        return f"{' > '.join([*self.folders[-1:], *self.place(passage)])}: {passage.text}"

    def labels(self, passage: Passage) -> str:
        """Return the words under which a passage is found, besides its own."""
        return "\n".join([*self.folders, *self.source.names, *self.document.metadata.tags, *self.place(passage)])

    @cached_property
    def _named_period(self) -> Period | None:
        return period_of_path(self.source.location)

    def entry_period(self, passage: Passage) -> Period | None:
        """Return the period that a journal files a passage under, by the note's name or by a heading."""
        if self.source.source_class != "VAULT":
            return None
        named, date = self._named_period, self.source.date
        if named and named.days == 1:
            return named
        year = year_in(self.source.location) or year_in(self.source.title) or (date.year if date else None)
        return period_of_headings(passage.headings, year) or named

    def day(self, passage: Passage) -> datetime.date | None:
        period = self.entry_period(passage)
        return period.first if period and period.days == 1 else self.source.date

    def quotable(self, passage: Passage) -> list[Sentence]:
        """Return a passage's first unbroken run of sentences that give no orders to a machine."""
        sentences = []
        for n in range(passage.first, passage.end):
            if not is_injection(self.document, n):
                sentences.append(self.document.sentences[n])
            elif sentences:
                break
        return sentences

    def hit(self, passage: Passage, sentences: Sequence[Sentence], key_sentences: list[int]) -> Hit:
        return Hit(
            source=self.source,
            start=sentences[0].start,
            end=sentences[-1].end,
            lead_in=passage.lead_in,
            key_sentences=key_sentences,
            date=self.day(passage),
        )

    def key(self, passage: int) -> str:
        """Return the key by which the indexes know the passage of this number."""
        return f"{self.source.id} {self.source.digest} {passage}"


def neighbours(key: str) -> list[str]:
    """Return the keys that the passages before and after this one would have."""
    work, _, number = key.rpartition(" ")
    return [f"{work} {other}" for other in (int(number) - 1, int(number) + 1) if other >= 0]


def work_of(key: str) -> str:
    """Return the source id in a passage's key."""
    return key.partition(" ")[0]
