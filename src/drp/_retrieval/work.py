"""A note, page or paper, with the passages that search ranks."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from drp._documents.passages import Passage, passages_of
from drp._records import Document, Source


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
        runs = [(run, self.document.sentences[run.start : run.stop]) for run in self.only]
        return [Passage(run.start, run.stop, (), "", " ".join(s.text for s in own), ()) for run, own in runs]

    @property
    def folders(self) -> tuple[str, ...]:
        return PurePosixPath(self.source.location).parent.parts if self.source.source_class == "VAULT" else ()

    def place(self, passage: Passage) -> list[str]:
        """Return what a passage stands under, outermost first."""
        return list(dict.fromkeys(filter(None, [self.source.title, *passage.headings, passage.lead_in])))

    def in_context(self, passage: Passage) -> str:
        """Return the text that the models read. A passage seldom repeats what its work is about."""
        return f"{' > '.join([*self.folders[-1:], *self.place(passage)])}: {passage.text}"

    def labels(self, passage: Passage) -> str:
        """Return the words under which a passage is found, besides its own."""
        return "\n".join([*self.folders, *self.source.names, *self.document.metadata.tags, *self.place(passage)])

    def key(self, passage: int) -> str:
        return f"{self.source.id} {self.source.digest} {passage}"


def neighbours(key: str) -> list[str]:
    """Return the keys that the passages before and after this one would have."""
    work, _, number = key.rpartition(" ")
    return [f"{work} {other}" for other in (int(number) - 1, int(number) + 1) if other >= 0]


def work_of(key: str) -> str:
    return key.partition(" ")[0]
