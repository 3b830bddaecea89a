"""A parsed report: each of its sentences is a statement, or is listed as skipped."""

from dataclasses import dataclass, field, replace
from typing import Literal

from drp._features.audit.citations import Citation, count_words
from drp._features.audit.excerpts import QuotedExcerpt
from drp._records import Record
from drp._text.sentences import sentence_spans
from drp._text.words import flat

SkippedKind = Literal["heading", "question", "label", "code", "reference", "properties", "drp"]


class Skipped(Record):
    """Text that makes no statement, and so is not checked."""

    line: int
    text: str
    kind: SkippedKind


@dataclass(frozen=True)
class ParsedStatement:
    """A sentence or table cell of a report, with the citations that cover it."""

    line: int
    text: str
    citations: list[Citation]
    is_inferred: bool = False
    covered_by: str = ""  # where its citation stands, if that is not in the sentence
    claim: str = ""  # what to check, if that is less than the text: "[1] says" is not in the source
    is_compound: bool = False  # whether it may be several sentences

    def sentences(self) -> list["ParsedStatement"]:
        return [replace(self, text=self.text[start:end]) for start, end in sentence_spans(self.text)]


@dataclass
class ParsedReport:
    statements: list[ParsedStatement | QuotedExcerpt] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def skip(self, line: int, text: str, kind: SkippedKind) -> None:
        if count_words(text):
            self.skipped.append(Skipped(line=line, text=flat(text), kind=kind))
