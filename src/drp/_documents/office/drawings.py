"""The text of Office's drawings (DrawingML): paragraphs of shapes, the data of charts, and SmartArt."""

from collections.abc import Iterator
from typing import Any

from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import from_excel

from drp._documents.archive import parse_xml
from drp._documents.builders import DocumentBuilder
from drp._documents.limits import CELLS
from drp._documents.office.equations import to_tex
from drp._documents.office.number_formats import format_value
from drp._documents.office.runs import OfficeRun, line_of, local_name, map_symbol_font, text_runs
from drp._records import Block

_RELATIONS = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"


def paragraph_runs(paragraph: Any) -> Iterator[OfficeRun]:
    for child in paragraph:
        match local_name(child):
            case "br":
                yield OfficeRun("\n")
            case "m":
                yield OfficeRun(to_tex(child.find("*")), "maths")
            case "r" | "fld":
                yield from _run(child)


def _run(run: Any) -> Iterator[OfficeRun]:
    properties = run.find("{*}rPr")
    text = run.findtext("{*}t", "")
    if properties is None:
        yield OfficeRun(text)
    elif properties.get("strike", "noStrike") == "noStrike":
        font = properties.find("{*}latin" if text.isascii() else "{*}sym")
        if font is not None and (text.isascii() or "\uf000" < text[0] < "\uf100"):
            text = map_symbol_font(text, font.get("typeface"))
        baseline = float(properties.get("baseline", "0").rstrip("%"))
        script = "superscript" if baseline > 0 else "subscript"
        yield OfficeRun(text, script if baseline else None)


def text_in(element: Any) -> str:
    """Return all the paragraphs inside an element as one line."""
    lines = (line_of(paragraph_runs(paragraph)) for paragraph in element.iter("{*}p"))
    return " ".join(filter(None, lines))


def add_graphic(builder: DocumentBuilder, graphic: Any, owner: Any, page: int | None = None) -> None:
    """Add the chart or SmartArt that a `graphicData` element of the part `owner` refers to."""
    for reference in graphic.iterchildren("{*}chart", "{*}relIds"):
        is_chart = local_name(reference) == "chart"
        relation_id = reference.get(_RELATIONS + ("id" if is_chart else "dm"))
        if relation := owner.rels.get(relation_id):
            owner.rels.pop(relation.rId)  # so that no part is read twice
            root = parse_xml(relation.target_part.blob)
            if is_chart:
                _add_chart(builder, root, page)
            else:
                for paragraph in root.iter("{*}p"):
                    builder.add_runs(Block(depth=1, marker="-"), text_runs(paragraph_runs(paragraph)), page)


def _add_chart(builder: DocumentBuilder, chart: Any, page: int | None) -> None:
    """Add the titles, then a row for each category, with a column for each series that shares those categories."""
    for title in chart.iter("{*}title"):
        builder.add(Block(), text_in(title) or title.findtext(".//{*}v", ""), page)
    tables: dict[tuple[tuple[int, str], ...], list[tuple[str, dict[int, str]]]] = {}
    for series in chart.iter("{*}ser"):
        categories = _points(series.find("{*}cat")) or _points(series.find("{*}xVal"))
        values = _points(series.find("{*}val")) or _points(series.find("{*}yVal"))
        labels = categories or {index: str(index + 1) for index in values}
        tables.setdefault(tuple(labels.items()), []).append((series.findtext("{*}tx//{*}v", ""), values))
    CELLS.check(sum(len(points) * len(columns) for points, columns in tables.items()))
    for points, columns in tables.items():
        rows = [[label, *(values.get(index, "") for _, values in columns)] for index, label in points]
        builder.add_rows([["", *(name for name, _ in columns)], *rows], page)


def _points(data: Any) -> dict[int, str]:
    """Return the saved values by their index. Of categories in levels, the innermost are taken."""
    first = None if data is None else data.find(".//{*}pt")
    if first is None:
        return {}
    cache = first.getparent()
    number_format = cache.findtext("{*}formatCode", "General")
    points = {int(point.get("idx")): point.findtext("{*}v", "") for point in cache.iterchildren("{*}pt")}
    if local_name(cache).startswith("num"):
        return {index: _format_point(text, number_format) for index, text in points.items()}
    return points


def _format_point(text: str, number_format: str) -> str:
    try:
        number = float(text)
    except ValueError:
        return text  # such as #N/A
    return format_value(from_excel(number) if is_date_format(number_format) else number, number_format)
