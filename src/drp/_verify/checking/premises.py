"""Which lines of a source the entailment model reads with a claim.

Given a whole table or glossary, the model takes a value of any row for the one that is meant. So a claim about one row
is read with that row alone.
"""

import re

from drp._text.questions import points_back
from drp._text.words import word_count, words
from drp._verify.checking.cited_text import CitedText, SourceLine, match_keys

_MOST_CANDIDATES = 40  # lines
_RANK_BONUS, _ADJACENT_BONUS = 2, 0.3  # on a scale where a missing term of the claim adds at least 1
_LONGEST_LIST = 20  # items above one, among which its lead-in is sought
_OPENING_WORDS = 4  # of a sentence, in which a word may point back
_ROWS_TRIED = 2
_LABEL = re.compile(r"((?:\S+ ){0,4}\S+): \S")  # of an item such as "Flow rate: 12 litres"
_ACROSS_ROWS = re.compile(
    r"\b(?:than|most|least|\w{3,}est|both|all|each|every|none|same|others?|rows|ranges?|compared|but|while|whereas)\b",
    re.IGNORECASE,
)


def windows(claim: str, cited_text: CitedText, ranked: list[SourceLine], size: int) -> list[list[SourceLine]]:
    """Return the lines of each premise to try, of about `size` words. `ranked` has the claim's best lines first."""
    best = ranked[0]
    rows = [line for line in ranked if _label(line) and line.sentence.form == best.sentence.form]
    if best in rows and not _ACROSS_ROWS.search(claim) and not _has_subjects_in_columns(best):
        rest = [line for line in ranked if line not in rows]
        if named := [row for row in rows if _is_named(_label(row), claim)]:
            return [_window(claim, cited_text, named + rest, size)]
        if best.sentence.form == "row":
            return [_window(claim, cited_text, [row, *rest], size) for row in rows[:_ROWS_TRIED]]
    return [_window(claim, cited_text, ranked, size)]


def _window(claim: str, cited_text: CitedText, ranked: list[SourceLine], words_left: int) -> list[SourceLine]:
    """Return the best line, then whichever adds most of the claim's missing terms, while there is room."""
    missing = set(match_keys(claim))
    chosen: list[SourceLine] = []

    def gain(line: SourceLine) -> float:
        score = cited_text.weight(missing & line.match_keys) + _RANK_BONUS / (1 + ranked.index(line))
        is_adjacent = any(abs(line.number - other.number) == 1 for other in chosen)
        return score + _ADJACENT_BONUS if is_adjacent else score

    candidates = ranked[:_MOST_CANDIDATES]
    while candidates:
        line = max(candidates, key=gain) if chosen else candidates[0]
        candidates.remove(line)
        if chosen and word_count(line.text) > words_left:
            continue
        for addition in [line, *_antecedent(line, cited_text)]:
            if addition not in chosen and (addition is line or word_count(addition.text) <= words_left):
                chosen.append(addition)
                words_left -= word_count(addition.text)
                missing -= addition.match_keys
        candidates = [line for line in candidates if line not in chosen]
    return chosen


def _antecedent(line: SourceLine, cited_text: CitedText) -> list[SourceLine]:
    """Return what the line needs, if anything: the lead-in of its list, or the sentence that it points back to."""
    above = cited_text.lines[max(0, line.number - _LONGEST_LIST) : line.number]
    earlier = [other for other in above if other.source == line.source]
    if line.sentence.form == "item":
        depth = line.document.block(line.sentence.block).depth
        outer = [other for other in earlier if other.document.block(other.sentence.block).depth < depth]
        return [other for other in outer[-1:] if other.sentence.heading == line.sentence.heading]
    opening = " ".join(line.text.split()[:_OPENING_WORDS])
    return earlier[-1:] if points_back(opening) else []


def _label(line: SourceLine) -> str:
    """Return a row's first cell, or an item's words before its colon."""
    if line.sentence.form == "row":
        cells = line.document.block(line.sentence.block).cells
        return "".join(run.text for run in cells[0]) if cells else ""
    found = _LABEL.match(line.text) if line.sentence.form == "item" else None
    return found[1] if found else ""


def _is_named(label: str, claim: str) -> bool:
    said = f" {_label_words(claim)} "
    names = (_label_words(name) for name in label.split(", "))
    return any(name and f" {name} " in said for name in names)


def _label_words(text: str) -> str:
    """Return the words in lower case. A minus sign is kept, since the row for -7 is not the row for 7."""
    return " ".join(words(re.sub(r"(?<!\w)[-−](?=\d)", "minus", text.lower())))


def _has_subjects_in_columns(row: SourceLine) -> bool:
    """Return whether the row's table has a subject in each column, as an empty first header cell shows."""
    above = reversed(row.document.blocks[: row.sentence.block])
    header = next((block for block in above if block.kind != "row"), None)
    return bool(header and header.cells and not any(run.text for run in header.cells[0]))
