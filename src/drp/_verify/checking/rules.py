"""Hard rules: quoted words, dates, figures and names have to be the source's own. No model can overrule one."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, product

from drp._records import Block, Check
from drp._text.dates import MONTHS, dates
from drp._text.phrases import names
from drp._text.quantities import Quantity, agrees, quantities
from drp._text.words import shortened, term_set, terms, words
from drp._verify.checking.cited_text import CitedText, SourceLine, normalise
from drp._verify.checking.names import unaccented, unknown_names, unknown_opener
from drp._verify.same_point import FOR_HARD_RULE, is_same_point

_QUOTATION = re.compile(
    r"“([^“”]+)”|(?<!\w)\"([^\"]+)\"(?!\w)|«([^«»]+)»|(?<![\w'’])[‘']((?:[^'’]|(?<=\w)['’](?=\w))+)['’](?!\w)"
)
_IDENTIFIER = re.compile(r"\b([^\W\d_]+)-?(\d+)")  # COVID-19, IL-6, Q3
_OMISSION = re.compile(r"\[[^\]]*\]|\.\.\.|…")
# Words that may stand against a number, as in "top-10", without making a name of it.
_NUMBER_PREFIXES = ("top", "under", "over", "mid", "to", "by", "of", "in", "USD", "EUR", "GBP", "Rs")


@dataclass(frozen=True)
class Violation:
    """A rule that a claim breaks: the verdict that follows, and the reason."""

    check: Check
    reason: str


def hard_violation(claim: str, cited_text: CitedText, closest: str) -> Violation | None:
    """Return the first thing that the claim has invented. `closest` is the source's sentence nearest to it."""
    text = cited_text.text
    violations = chain(
        misquotations(claim, text),
        _wrong_dates(claim, text, closest),
        _wrong_figures(claim, cited_text, closest),
        _wrong_identifiers(claim, text),
        _wrong_names(claim, text, closest),
    )
    return next(violations, None)


def misquotations(claim: str, text: str) -> Iterator[Violation]:
    """Yield a violation for each quotation in the claim that the text lacks."""
    for match in _QUOTATION.finditer(claim):
        quoted = match[match.lastindex or 0]
        said = unaccented(normalise(text)).replace(" ?", "")
        for part in _OMISSION.split(quoted):
            wanted = unaccented(normalise(part)).replace(" ?", "")
            # A word in scare quotes may be inflected.
            is_term = len(wanted.split()) <= 2 and term_set(part) <= term_set(text)
            if wanted.strip() and wanted not in said and not is_term:
                yield Violation("unsupported", f"The source does not hold the quoted words “{shortened(quoted, 80)}”.")


def _wrong_dates(claim: str, text: str, closest: str) -> Iterator[Violation]:
    claimed = dates(claim)
    for date in claimed:
        readings = [other for other in claimed if other.start == date.start]  # 3/4/2020 has two
        in_closest = any(reading.fits(stated) for reading, stated in product(readings, dates(closest)))
        in_text = any(reading.fits(stated) for reading, stated in product(readings, dates(text)))
        unclaimed = [stated for stated in dates(closest) if not any(other.fits(stated) for other in claimed)]
        rivals = [stated for stated in unclaimed if stated.day or not date.day or stated.month != date.month]
        is_replaced = rivals and not in_closest and (not in_text or len(dates(closest)) == 1)
        if is_replaced and is_same_point(claim, closest, FOR_HARD_RULE):
            yield Violation("contradicted", f"The claim says {date.text}, but the source says {rivals[0].text}.")
        elif not in_text and (date.day or MONTHS[date.month - 1] not in text):
            yield Violation("unsupported", f"The source does not give the date {date.text}.")


def _wrong_figures(claim: str, cited_text: CitedText, closest: str) -> Iterator[Violation]:
    for figure in firm_figures(claim):
        if gives_figure(closest, figure):
            continue
        in_text = gives_figure(cited_text.text, figure)
        unclaimed = [q for q in firm_figures(closest) if not any(agrees(own, q) for own in quantities(claim))]
        rivals = [q for q in unclaimed if _in_same_place(claim, figure, closest, q, strictly=in_text)]
        if rivals and is_same_point(claim, closest, FOR_HARD_RULE):
            yield Violation("contradicted", f"The claim says {figure.text}, but the source says {rivals[0].text}.")
        elif not (in_text or _counts_a_list(claim, figure, cited_text)):
            yield Violation("unsupported", f"The source does not give the figure {figure.text}.")


def _wrong_names(claim: str, text: str, closest: str) -> Iterator[Violation]:
    # The claim's first word counts as a name where it stands in for one of the source's.
    opener = unknown_opener(claim, text)
    if opener and is_same_point(claim, f"{opener} {closest}", FOR_HARD_RULE):
        unclaimed = [name for name in names(f"of {closest}") if not term_set(name) & term_set(claim)]
        # The source's own first word is as doubtful, so it has to have a capital elsewhere too, or be two words.
        if any(" " in name or name in names(text) for name in unclaimed):
            yield Violation("unsupported", f"The source does not name {opener}.")
    for reason in unknown_names(claim, text):
        yield Violation("unsupported", reason)


def _wrong_identifiers(claim: str, text: str) -> Iterator[Violation]:
    """Yield each name whose number differs from the source's, if the source numbers that name at all."""
    for match in _IDENTIFIER.finditer(claim):
        numbers = re.findall(rf"\b{re.escape(match[1])}[- ]?(\d+)", text, re.IGNORECASE)
        if numbers and match[2] not in numbers:
            yield Violation("unsupported", f"The source numbers {match[1]} {numbers[0]}, not {match[2]}.")


def gives_figure(text: str, figure: Quantity) -> bool:
    return any(agrees(figure, stated) for stated in quantities(text))


def with_figures_of(text: str, claim: str) -> str:
    """Return the claim with each figure as the text gives it. A model takes 49 for a contradiction of 48.7."""
    for figure in reversed(firm_figures(claim)):
        if figure.is_year or figure.bound not in ("exactly", "about"):
            continue
        same = [stated.text for stated in firm_figures(text) if agrees(figure, stated) and stated.kind == figure.kind]
        if same and figure.text not in same:
            needs_of = re.search(" in | out of ", figure.text) and not claim.startswith(" of ", figure.end)
            claim = claim[: figure.start] + same[0] + (" of" if needs_of else "") + claim[figure.end :]
    return claim


def firm_figures(text: str) -> list[Quantity]:
    """Return the figures, less a date's day and month and the number in a name, which have rules of their own."""
    spans = [range(date.start, date.end) for date in dates(text)]
    for match in _IDENTIFIER.finditer(text):
        if len(match[2]) < 4 and match[1] not in _NUMBER_PREFIXES:
            spans.append(range(*match.span()))
    return [q for q in quantities(text) if q.is_firm and (q.is_year or not any(q.start in span for span in spans))]


def _in_same_place(claim: str, figure: Quantity, sentence: str, other: Quantity, strictly: bool) -> bool:
    """Return whether two figures play the same part, going by the words on either side."""
    if figure.is_year != other.is_year:
        return False
    before = words(claim[: figure.start].lower())[-1:] == words(sentence[: other.start].lower())[-1:]
    after = terms(claim[figure.end :])[:1] == terms(sentence[other.end :])[:1]
    is_like = figure.is_year or (bool(figure.kind) and figure.kind == other.kind)
    if strictly:
        return before and after
    return before or after or is_like


def _counts_a_list(claim: str, figure: Quantity, cited_text: CitedText) -> bool:
    """Return whether the figure counts the items, or some of the items, of a list that the claim is about."""
    if figure.kind:
        return False
    sizes = _possible_counts(claim, cited_text)
    is_part = claim.startswith(" of ", figure.end) and figure.value <= max(sizes, default=0)
    return figure.value in sizes or is_part


def _possible_counts(claim: str, cited_text: CitedText) -> set[int]:
    """Return the lengths of the enumerations, lists, table or run of headings that the claim may be counting."""
    nearest = cited_text.ranked(claim)[0]
    lines = [line for line in cited_text.lines if line.document is nearest.document]
    named_section = [line for line in lines if term_set(line.sentence.heading) & term_set(claim)]
    section = named_section or [line for line in lines if line.sentence.heading == nearest.sentence.heading]
    blocks = _blocks_of(section)
    counts = set(_list_sizes(blocks)) or {sum(block.kind == "row" for block in blocks)}
    if not named_section:
        headings = [block for block in _blocks_of(lines, from_heading=True) if block.kind == "heading"]
        counts.update(Counter(heading.depth for heading in headings).values())
    return counts.union(_enumerations(nearest.text))


def _blocks_of(lines: Sequence[SourceLine], from_heading: bool = False) -> list[Block]:
    first = max(0, lines[0].sentence.block - 1) if from_heading else lines[0].sentence.block
    return lines[0].document.blocks[first : lines[-1].sentence.block + 1]


def _enumerations(sentence: str) -> Iterator[int]:
    """Yield the possible lengths of each "A, B and C". Not every comma before it need belong to it."""
    for clause in sentence.split(":"):
        for joint in re.finditer(r"[,;]? (?:and|or) ", clause):
            commas = max(clause.count(mark, 0, joint.start()) for mark in ",;")
            yield from range(max(2, commas), commas + 3)


def _list_sizes(blocks: Sequence[Block]) -> Iterator[int]:
    items = Counter[int]()  # so far in each open list, by its depth
    for block in [*blocks, Block()]:
        for depth in [depth for depth in items if depth > block.depth]:
            yield items.pop(depth)
        if block.marker:
            items[block.depth] += 1
