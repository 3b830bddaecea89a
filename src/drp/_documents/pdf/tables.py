"""Finds tables, in a grid of rules or in text that stands in columns."""

import re
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise, product

from drp._documents.pdf.extract import PdfSpan, Rule
from drp._documents.pdf.lines import (
    PdfLine,
    group_into_rows,
    is_right_to_left,
    join_rows,
    join_spans,
    runs_on,
    split_into_columns,
)

Cell = list[str]  # its lines

_NUMBER = re.compile(r"\W{0,3}\d[\d\W⁰¹²³⁴-⁹]*(?:[^\W\d]{1,4}(?:/\w{1,4})?)?")  # with or without a short unit
_SLACK = 3  # points by which rules may miss each other
_MOST_RULES = 300  # in one direction on a page; more are a drawing
_MOST_CELL_LINES = 20  # a box with more is a frame round a column of text


@dataclass
class PdfTable:
    rows: list[list[Cell]]
    left: float
    right: float
    top: float
    bottom: float


def find_ruled_tables(
    spans: list[PdfSpan], horizontal: list[Rule], vertical: list[Rule]
) -> tuple[list[PdfTable], list[PdfSpan]]:
    """Return the tables that are drawn as grids, and the spans outside them."""
    tables = []
    if max(len(horizontal), len(vertical)) > _MOST_RULES:
        return [], spans
    for across, down in _grids(horizontal, vertical):
        xs, ys = _edges(down, across), _edges(across, down)
        inside: list[PdfSpan] = []
        outside: list[PdfSpan] = []
        for span in spans:
            x, y = _centre(span)
            if xs[0] < x < xs[-1] and ys[0] < y < ys[-1]:
                inside.append(span)
            else:
                outside.append(span)
        if rows := _grid_rows(inside, xs, ys, across, down):
            tables.append(PdfTable(rows, xs[0], xs[-1], ys[0], ys[-1]))
            spans = outside
    return tables, spans


def _centre(span: PdfSpan) -> tuple[float, float]:
    return (span.left + span.right) / 2, span.baseline - 0.3 * span.size


def _covers(rule: Rule, position: float) -> bool:
    return rule.start - _SLACK <= position <= rule.end + _SLACK


def _grids(horizontal: list[Rule], vertical: list[Rule]) -> list[tuple[set[Rule], set[Rule]]]:
    """Return the groups of rules that cross each other."""
    grids: list[tuple[set[Rule], set[Rule]]] = []
    for rule in vertical:
        across = {other for other in horizontal if _covers(rule, other.position) and _covers(other, rule.position)}
        down = {rule}
        for grid in [grid for grid in grids if grid[0] & across]:
            grids.remove(grid)
            across |= grid[0]
            down |= grid[1]
        if across:
            grids.append((across, down))
    return grids


def _edges(rules: set[Rule], crossing: set[Rule]) -> list[float]:
    """Return where the cells begin and end. A table may have no rule on its outer sides."""
    ends = [min(rule.start for rule in crossing), max(rule.end for rule in crossing)]
    positions = sorted([*ends, *(rule.position for rule in rules)])
    return [positions[0], *(second for first, second in pairwise(positions) if second - first > _SLACK)]


def _grid_rows(
    spans: list[PdfSpan], xs: list[float], ys: list[float], across: set[Rule], down: set[Rule]
) -> list[list[Cell]]:
    """Return a grid's rows, with a merged cell in each place that it covers. Nothing, if the grid is no table."""
    if len(xs) < 3 or len(ys) < 3 or len(spans) < 0.2 * (len(xs) - 1) * (len(ys) - 1):
        return []
    contents: dict[tuple[range, range], list[PdfSpan]] = defaultdict(list)
    for span in spans:
        x, y = _centre(span)
        contents[_cell_extent(y, x, ys, across), _cell_extent(x, y, xs, down)].append(span)
    grid: list[list[Cell]] = [[[] for _ in xs[1:]] for _ in ys[1:]]
    for (rows, columns), held in contents.items():
        lines = join_spans(held)
        cell = [line.text for line in join_rows(lines)]
        has_columns = len(cell) > 2 and len(lines) >= 2 * len(cell)
        if has_columns or (len(cell) > _MOST_CELL_LINES and not any(map(_NUMBER.fullmatch, cell))):
            return []
        for row, column in product(rows, columns):
            grid[row][column] = cell
    grid = [row for row in grid if any(row)]
    titles = []
    while grid and all(cell is grid[0][0] for cell in grid[0]):
        titles.append([grid.pop(0)[0]])
    if len(grid) < 2:
        return []
    depth = 1
    while depth < len(grid) - 1 and any(a and a is b for a, b in zip(grid[0], grid[depth], strict=True)):
        depth += 1
    header = [_join_header_cells(column) for column in zip(*grid[:depth], strict=True)]
    body = [part for row in grid[depth:] for part in _unstack_row(row)]
    has_rows_inside = depth == 1 and max(map(len, header)) > 2  # no rule is drawn under the names
    header_rows = _unstack_row(header) if has_rows_inside else [header]
    return _in_reading_order([*titles, *header_rows, *body])


def _cell_extent(position: float, other: float, edges: list[float], rules: set[Rule]) -> range:
    """Return the rows or columns between the nearest rules on both sides of a point."""
    passing = [rule.position for rule in rules if rule.start <= other <= rule.end]
    before = max((edge for edge in passing if edge < position), default=edges[0])
    after = min((edge for edge in passing if edge >= position), default=edges[-1])
    return range(bisect_right(edges, before) - 1, bisect_right(edges, after) - 1)


def _join_header_cells(cells: tuple[Cell, ...]) -> Cell:
    """Return the lines of a column's header cells, those of a merged cell once."""
    joined: Cell = []
    for above, cell in pairwise([[], *cells]):
        if cell is not above:
            joined += cell
    return joined


def _unstack_row(row: list[Cell]) -> list[list[Cell]]:
    """Divide a row whose cells hold several figures, one under the other, with no rule between them."""
    height = max(map(len, row))
    has_figures = any(len(cell) == height and all(map(_NUMBER.fullmatch, cell[1:])) for cell in row)
    if height > 1 and has_figures and all(len(cell) in (0, 1, height) for cell in row):
        stacked = [cell for cell in row if len(cell) == height]
        if len(stacked) > 1:
            return [[[cell[line]] if len(cell) == height else cell for cell in row] for line in range(height)]
    return [row]


def build_aligned_table(lines: list[PdfLine], cuts: list[float]) -> PdfTable:
    """Return the table whose columns are divided at these places."""
    rows: list[list[Cell]] = []
    baselines = group_into_rows(lines)
    steps = [lower[0].baseline - upper[0].baseline for upper, lower in pairwise(baselines)]
    for step, pieces in zip([0, *steps], baselines, strict=True):
        row = [[line.text for line in column] for column in split_into_columns(pieces, cuts)]
        if rows and _wraps(rows[-1], row, is_close=step < min(0.85 * max(steps), 1.3 * pieces[0].size)):
            rows[-1] = [above + below for above, below in zip(rows[-1], row, strict=True)]
        else:
            rows.append(row)
    if _has_two_header_rows(rows):
        rows[:2] = [[above + below for above, below in zip(rows[0], rows[1], strict=True)]]
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    return PdfTable(_in_reading_order(rows), left, right, baselines[0][0].top, baselines[-1][0].bottom)


def _has_two_header_rows(rows: list[list[Cell]]) -> bool:
    """Return whether two rows of names, not both complete, stand above rows that all have figures."""
    are_names = [is_header([" ".join(cell) for cell in row]) for row in rows]
    return len(rows) > 2 and are_names[:2] == [True, True] and not any(are_names[2:]) and not all(rows[0] + rows[1])


def _wraps(above: list[Cell], row: list[Cell], is_close: bool) -> bool:
    """Return whether a line of a table holds the rest of the cells above it."""
    pairs = [(upper, lower[0]) for upper, lower in zip(above, row, strict=True) if lower]
    if any(_NUMBER.fullmatch(lower) for _, lower in pairs) or not all(upper for upper, _ in pairs):
        return False
    goes_on = all(runs_on(upper[-1], lower) or lower.startswith("(") for upper, lower in pairs)
    is_partial = len(pairs) < sum(map(bool, above))
    return (is_partial and not row[0]) or (goes_on and (is_partial or is_close))


def _in_reading_order(rows: list[list[Cell]]) -> list[list[Cell]]:
    text = "".join(line for row in rows for cell in row for line in cell)
    return [row[::-1] for row in rows] if is_right_to_left(text) else rows


def is_header(row: list[str]) -> bool:
    """Return whether a first row names the columns. Figures other than years, and labels with a colon, are data."""
    has_figure = any(_NUMBER.fullmatch(cell) and not re.fullmatch(r"(?:19|20)\d\d", cell) for cell in row)
    is_field = len(row) == 2 and (row[0].endswith(":") or bool(re.search(r"\d", row[1])))
    return not has_figure and not is_field
