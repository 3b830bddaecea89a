"""Finds the order in which a page is read, by its gutters: the clear space between columns of text or of cells."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from statistics import median, median_high

from drp._documents.pdf.lines import (
    BULLETS,
    PdfLine,
    group_into_bands,
    group_into_rows,
    is_right_to_left,
    join_rows,
    runs_on,
    space_between,
    split_into_columns,
)
from drp._documents.pdf.tables import PdfTable, build_aligned_table
from drp._text.sentences import ends_sentence

Item = PdfLine | PdfTable
Region = list[PdfLine] | PdfTable  # the lines of one column, or a table
Gap = tuple[float, float]

_GUTTER = 0.7  # ems; LaTeX leaves 1 between columns
_NARROWEST_TEXT = 9  # ems; a narrower column holds cells
_MOST_SECTIONS = 10  # tried in one set of columns, so that the time stays linear
_MOST_DEPTH = 8  # of columns within columns
_MARKER = re.compile(rf"[{BULLETS}o]|\(?(?:\d{{1,3}}|[a-zA-Z]|[ivx]+)[.)]|\[\d+\]|\d+(?:\.\d+)+\.?")


def find_regions(items: Sequence[Item], depth: int = 0) -> list[Region]:
    """Return the columns and tables of a page, or of a part of one, in the order of reading."""
    bands = group_into_bands(items)
    lines = _lines(items)
    if not lines or depth > _MOST_DEPTH:
        return _as_one_column(items)
    em = median(line.size for line in lines)
    regions: list[Region] = []
    done = number = 0
    while number < len(bands):
        seeds = _gaps(_flatten(bands[number : number + 2]), em)
        gutters = [_follow_gap(gap, bands, done, number, em) for gap in seeds]
        start, end, x = max(gutters, key=lambda gutter: gutter[1] - gutter[0], default=(number, number, 0))
        divided = _split_at_gutter(bands[start:end], x, em, depth) if end > number else []
        if divided:
            regions += _as_one_column(_flatten(bands[done:start])) + divided
            done = end
        number = max(end, number + 1)
    return _merge_stacked(regions + _as_one_column(_flatten(bands[done:])))


def _flatten(bands: Sequence[Sequence[Item]]) -> list[Item]:
    return [item for band in bands for item in band]


def _lines(items: Sequence[Item]) -> list[PdfLine]:
    return [item for item in items if isinstance(item, PdfLine)]


def _as_one_column(items: Sequence[Item]) -> list[Region]:
    tables = [item for item in items if isinstance(item, PdfTable)]
    ordered: list[Item] = [*join_rows(_lines(items)), *tables]
    ordered.sort(key=lambda item: item.bottom)
    return _merge_stacked([[item] if isinstance(item, PdfLine) else item for item in ordered])


def _merge_stacked(regions: list[Region]) -> list[Region]:
    """Join the runs of lines that stand one under the other."""
    joined: list[Region] = []
    for region in regions:
        last = joined[-1] if joined else None
        if isinstance(last, list) and isinstance(region, list) and len(region) == 1 and region[0].top > last[-1].top:
            last += region
        else:
            joined.append(region)
    return joined


def _gaps(items: Sequence[Item], em: float) -> list[Gap]:
    """Return the clear stretches that have something on both sides."""
    gaps = []
    first, *rest = sorted(items, key=lambda item: item.left)
    right = first.right
    for item in rest:
        if item.left - right >= _GUTTER * em:
            gaps.append((right, item.left))
        right = max(right, item.right)
    return gaps


def _narrow_gap(gap: Gap, band: list[Item], em: float) -> Gap | None:
    """Return the part of a gap that a band leaves clear; None if it is too narrow for a gutter."""
    left, right = gap
    for item in band:
        if item.left < right and item.right > left:
            left, right = (left, item.left) if item.left - left > right - item.right else (item.right, right)
    return (left, right) if right - left >= _GUTTER * em else None


def _follow_gap(gap: Gap, bands: list[list[Item]], first: int, seed: int, em: float) -> tuple[int, int, float]:
    """Return the first band that a gap runs through, the band after the last, and the gap's middle."""
    start = end = seed
    while end < len(bands) and (narrowed := _narrow_gap(gap, bands[end], em)):
        gap, end = narrowed, end + 1
    while start > first and (narrowed := _narrow_gap(gap, bands[start - 1], em)):
        gap, start = narrowed, start - 1
    x = sum(gap) / 2
    # Short lines at the end may belong to the wide text below: the widest space decides.
    tail = end
    while end < len(bands) and tail > seed + 1 and not _straddles(bands[tail - 1], x):
        tail -= 1
    if tail < end:
        end = max(range(end, tail - 1, -1), key=lambda cut: round(space_between(bands[cut - 1], bands[cut])))
    return start, end, x


def _straddles(band: Sequence[Item], x: float) -> bool:
    return all(_sides(band, x))


def _sides(items: Sequence[Item], x: float) -> list[list[Item]]:
    return [[item for item in items if item.left < x], [item for item in items if item.left > x]]


def _split_at_gutter(bands: list[list[Item]], x: float, em: float, depth: int) -> list[Region]:
    """Return the regions of bands that have a gap at x. Nothing, if the gap is chance or only indents a list."""
    items = _flatten(bands)
    sides = _sides(items, x)
    left, right = (join_rows(_lines(side)) for side in sides)
    has_table = len(_lines(items)) < len(items)
    if not all(sides) or (not has_table and _is_list(left, right)):
        return []
    if not has_table and min(len(left), len(right)) < 2 and not _is_beside(left, right, em):
        return []
    if cut := _find_section_break(bands, x, em):
        return find_regions(_flatten(bands[:cut]), depth + 1) + find_regions(_flatten(bands[cut:]), depth + 1)
    shared = [number for number, band in enumerate(bands) if _straddles(band, x)]
    if shared and not has_table:
        start, end = shared[0], shared[-1] + 1
        while end < len(bands) and _is_rest_of_cell(bands[end - 1], bands[end], x, em):
            end += 1
        lines = _lines(_flatten(bands[start:end]))
        cuts = [sum(gap) / 2 for gap in _gaps(lines, em)]
        columns = split_into_columns(lines, cuts)
        if _are_word_spaces(lines, em):
            return []
        if _is_table(columns, em):
            before, after = (find_regions(_flatten(rest), depth + 1) for rest in (bands[:start], bands[end:]))
            return [*before, build_aligned_table(lines, cuts), *after]
        x = _cut_beside_text(columns, [sum(gap) / 2 for gap in _gaps(items, em)], x, em)
        sides = _sides(items, x)
    if is_right_to_left("".join(line.text for line in _lines(items))):
        sides.reverse()
    return [region for side in sides for region in find_regions(side, depth + 1)]


def _is_list(left: list[PdfLine], right: list[PdfLine]) -> bool:
    """Return whether one side holds nothing but the bullets or numbers of the other."""
    markers, texts = (right, left) if is_right_to_left(left[0].text) else (left, right)
    has_words = any(len(line.text.split()) > 3 for line in texts)
    are_bullets = all(len(line.text) == 1 and not line.text.isdigit() for line in markers)
    return (has_words or are_bullets) and all(_MARKER.fullmatch(line.text) for line in markers)


def _is_beside(left: list[PdfLine], right: list[PdfLine], em: float) -> bool:
    """Return whether a single line stands next to running text, as the last line of a last column does."""
    single, other = sorted((left, right), key=len)
    is_level = other[0].top < single[0].bottom and single[0].top < other[-1].bottom
    are_long = all(line.right - line.left > _NARROWEST_TEXT * em for line in single + other)
    return is_level and (are_long or _is_text(other, em))


def _are_word_spaces(lines: list[PdfLine], em: float) -> bool:
    """Return whether the gaps are only the spaces of a few justified or monospaced lines, one under the other."""
    widest = max(right - left for left, right in _gaps(lines, em))
    rows = join_rows(lines)
    if len(rows) == 1:
        return widest < em
    if widest < em and len(rows) < 4 and _is_text(rows, em):
        return True
    goes_on = any(runs_on(upper.text, lower.text) for upper, lower in pairwise(rows))
    has_three_words = any(len(row.text.split()) > 2 for row in rows)
    spaced = [row for row in group_into_rows(lines) if len(row) > 1]
    return (goes_on or has_three_words) and 1 < len(spaced) < 5 and all(_is_justified(row, em) for row in spaced)


def _is_justified(row: list[PdfLine], em: float) -> bool:
    """Return whether a row is made of single words with equal spaces between them."""
    spaces = [second.left - first.right for first, second in pairwise(row)]
    are_words = all(" " not in line.text for line in row)
    return are_words and max(spaces) - min(spaces) < 0.15 * em and max(spaces) < 5 * em


def _find_section_break(bands: list[list[Item]], x: float, em: float) -> int:
    """Return the band at which a second set of columns, or a table, begins below the first; else 0."""
    spaces = [space_between(upper, lower) for upper, lower in pairwise(bands)]
    least = max(1.5 * em, 1.5 * median(spaces or [0]))
    wide = [number for number in range(2, len(bands) - 1) if spaces[number - 1] > least]
    for number in wide[:_MOST_SECTIONS]:
        above, below = (
            split_into_columns(_lines(_flatten(bands[:number])), [x]),
            split_into_columns(_lines(_flatten(bands[number:])), [x]),
        )
        if not all(above + below):
            continue
        goes_right = runs_on(above[0][-1].text, above[1][0].text) and _is_text(above[0], em)
        if goes_right and not runs_on(above[0][-1].text, below[0][0].text) and ends_sentence(above[1][-1].text):
            return number
        has_text = [[_is_text(column, em) for column in part] for part in (above, below)]
        if [False, False] in has_text and has_text.count([True, True]) == 1:
            return number
        if len(_gaps(_flatten(bands[:number]), em)) != len(_gaps(_flatten(bands), em)) and not any(has_text[0]):
            return number
    return 0


def _is_rest_of_cell(above: list[Item], band: list[Item], x: float, em: float) -> bool:
    return all(item.left > x for item in band) and space_between(above, band) < 0.8 * em


def _is_text(column: list[PdfLine], em: float) -> bool:
    """Return whether a column holds sentences that wrap from line to line."""
    width = max(line.right for line in column) - min(line.left for line in column)
    full = [pair for pair in pairwise(column) if pair[0].right - pair[0].left > 0.7 * width]
    wrapped = sum(runs_on(upper.text, lower.text) for upper, lower in full)
    return width > _NARROWEST_TEXT * em and wrapped > 0.2 * (len(column) - 1)


def _is_table(columns: list[list[PdfLine]], em: float) -> bool:
    """Return whether columns are read across. They are if a column of short cells lines up with the others' cells."""
    texts = [column for column in columns if _is_text(column, em)]
    cells = [column for column in columns if not _is_text(column, em)]
    if not cells or all(median(len(line.text.split()) for line in column[:2]) > 4 for column in columns):
        return False
    if any(_is_list(left, right) for left, right in pairwise(columns)):
        return False
    if not all(_is_aligned(column, em) for column in columns):  # such as the labels of a figure
        return False
    labels = cells[0]
    starts = [line for column in cells[1:] for line in column]
    if texts:
        starts = [texts[0][0]] + [lower for upper, lower in pairwise(texts[0]) if _starts_new_cell(upper, lower)]
    label_ids = set(map(id, labels))
    level = [row for row in group_into_rows(labels + starts) if len(row) > 1 and label_ids & set(map(id, row))]
    return len(level) >= max(2, 0.6 * len(labels))


def _is_aligned(column: list[PdfLine], em: float) -> bool:
    """Return whether most lines share their left edge, their right edge or their middle."""
    edges = [(line.left, line.right, (line.left + line.right) / 2) for line in column]
    for places in zip(*edges, strict=True):
        usual = median_high(places)
        if sum(abs(place - usual) < 1.5 * em for place in places) >= 0.7 * (len(column) - 1):
            return True
    return False


def _starts_new_cell(upper: PdfLine, lower: PdfLine) -> bool:
    """Return whether a line begins afresh: by its wording, after extra space, or after a line with room for it."""
    is_spaced = lower.baseline - upper.baseline > 1.5 * lower.size
    return not runs_on(upper.text, lower.text) or is_spaced or upper.right < lower.right - 4 * lower.size


def _cut_beside_text(columns: list[list[PdfLine]], cuts: list[float], x: float, em: float) -> float:
    """Return a cut at the edge of running text, so that a table next to that text stays whole."""
    for column in columns:
        place = bisect_left(cuts, column[0].left)
        if cuts and _is_text(column, em):
            return cuts[max(place - 1, 0)]
    return x
