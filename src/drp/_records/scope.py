"""The part of a vault that a question keeps to."""

import datetime
from typing import Literal

from drp._records.base import Record

# A note is named by a wikilink. A document is one file, named by its whole path.
FilterKind = Literal["tag", "path", "file", "folder", "note", "document"]


class Filter(Record):
    """One condition on a note, as in Obsidian's search."""

    kind: FilterKind
    value: str
    is_negated: bool = False
    is_alternative: bool = False  # whether OR joins it to the filter before it

    @property
    def names_note(self) -> bool:
        return self.kind in ("note", "document") and not self.is_negated

    def __str__(self) -> str:
        value = f'"{self.value}"' if " " in self.value else self.value
        written = {"note": f"[[{self.value}]]", "document": self.value}.get(self.kind, f"{self.kind}:{value}")
        return f"-{written}" if self.is_negated else written


class Period(Record):
    """A run of days, with both ends."""

    first: datetime.date
    last: datetime.date
    text: str = ""  # the words that name it

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    def __str__(self) -> str:
        if self.first == datetime.date.min:
            return f"{self.last} or earlier"
        return str(self.first) if self.days == 1 else f"{self.first} to {self.last}"


class Selection(Record):
    """The passages of a vault that a question is about, within the run's filters."""

    period: Period | None = None
    has_mentions: bool = False  # whether a passage that names a date of the period counts, whenever it was written
    has_undated: bool = False
    document: str = ""  # the path of the one file to read
    is_listing: bool = False  # whether the passages are given in their own order, for want of a subject to rank by
    is_guess: bool = False  # whether they are listed only because none of them answered
