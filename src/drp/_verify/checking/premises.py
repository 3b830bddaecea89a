"""Which lines of a source the entailment model reads with a claim.

Given a whole table or glossary, the model takes a value of any row for the one that is meant. So a claim about one row
is read with that row alone.
"""

import re
from collections.abc import Iterator

from drp._text.words import words
from drp._verify.checking.cited_text import CitedText, SourceLine

_ROWS_TRIED = 2
_LABEL = re.compile(r"((?:\S+ ){0,4}\S+): \S")  # of an item such as "Flow rate: 12 litres"
_ACROSS_ROWS = re.compile(
    r"\b(?:than|most|least|\w{3,}est|both|all|each|every|none|same|others?|rows|ranges?|compared|but|while|whereas)\b",
    re.IGNORECASE,
)


def windows(claim: str, cited_text: CitedText, ranked: list[SourceLine], size: int) -> Iterator[list[SourceLine]]:
    """Yield the premises to try. `ranked` has the lines that bear most on the claim first."""
    best = ranked[0]
    rows = [line for line in ranked if _label(line) and line.sentence.form == best.sentence.form]
    named = [row for row in rows if _is_named(_label(row), claim)]
    is_table = best.sentence.form == "row"
    if best not in rows or _ACROSS_ROWS.search(claim) or _has_subjects_in_columns(best) or not (named or is_table):
        yield cited_text.window(claim, ranked, size)
        return
    rest = [line for line in ranked if line not in rows]
    for chosen in [named] if named else [[row] for row in rows[:_ROWS_TRIED]]:
        yield cited_text.window(claim, [*chosen, *rest], size)


def _label(line: SourceLine) -> str:
    """Return a row's first cell, or an item's words before its colon."""
    if line.sentence.form == "row":
        cells = line.document.block(line.sentence.block).cells
        return "".join(run.text for run in cells[0]) if cells else ""
    found = _LABEL.match(line.text) if line.sentence.form == "item" else None
    return found[1] if found else ""


def _is_named(label: str, claim: str) -> bool:
    said = f" {_spaced(claim)} "
    names = (_spaced(name) for name in label.split(", "))
    return any(name and f" {name} " in said for name in names)


def _spaced(text: str) -> str:
    """A minus sign is kept, since the row for -7 is not the row for 7."""
    return " ".join(words(re.sub(r"(?<!\w)[-−](?=\d)", "minus", text.lower())))


def _has_subjects_in_columns(row: SourceLine) -> bool:
    """Such a table leaves its first header cell empty, and its rows are aspects of each subject."""
    above = reversed(row.document.blocks[: row.sentence.block])
    header = next((block for block in above if block.kind != "row"), None)
    return bool(header and header.cells and not any(run.text for run in header.cells[0]))
