"""Takes positioned text, ruled lines and metadata out of a PDF, as a process of its own.

A few kilobytes can make PDFium take all the memory there is, or crash, and neither can be caught in Python.
This file is run by its path and imports nothing of drp's, so that it starts quickly.

Positions are in points, and y grows downwards. Distances that depend on the font are in ems.
"""

import json
import math
import os
import re
import sys
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import closing, suppress
from ctypes import c_double, c_float, c_int, create_string_buffer
from dataclasses import dataclass
from itertools import groupby, islice, pairwise
from typing import Any, NamedTuple

STARTED = "started"  # printed first: a failure after it is the file's doing
MOST_PAGES = 5000
MOST_MEMORY = {"text": 1_000_000_000, "links": 1_000_000_000, "ocr": 4_000_000_000}  # bytes, by job
WORD_GAP = 0.15  # ems; narrower than any space, wider than kerning
CELL_GAP = 0.65  # ems; wider than a monospaced space, narrower than the gap between two cells
RIGHT_TO_LEFT = re.compile("[\u05d0-\u05f2\u0620-\u064a\u066e-\u06d3\u0750-\u077f\ufb1d-\ufdff\ufe70-\ufefc]")

_MOST_SEGMENTS = 5000  # on a page; more are a drawing
_MOST_LINKS = 1000  # on a page
_THICKEST_RULE = 3  # points
_STAMP_CHARACTERS = 200  # a scan may carry this much real text, such as a page number or a download notice
_SCAN_SHARE = 0.5  # of the page that a scan's pictures cover
_SCAN_SHARE_WITHOUT_TEXT = 0.05  # on a page with no text, any picture larger than a logo may hold some
_OCR_PIXELS = 1800  # along a page's longer side; about 150 to the inch
_BOLD = re.compile(rb"bold|black|demi|-medi\b|[a-z]bx", re.IGNORECASE)
_LINE_END_HYPHENS = "\x02\ufffe\xad"  # how PDFium reports a hyphen at the end of a line


class Rule(NamedTuple):
    """A horizontal or vertical line."""

    position: float
    start: float
    end: float


class Link(NamedTuple):
    """An area of a page that leads to an address."""

    address: str
    words: str
    left: float
    right: float
    top: float
    bottom: float


@dataclass(slots=True)
class PdfSpan:
    """Text in one size on one baseline, with no wide gap in it. Its characters are in order from left to right."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    is_bold: bool = False
    angle: int = 0  # degrees; the position is that on a page turned to make the text level

    def fields(self) -> tuple[object, ...]:
        return self.text, self.left, self.right, self.baseline, self.size, self.is_bold, self.angle


def run(job: str, content: bytes, argument: Any) -> dict[str, Any]:
    """Return what the job finds, or else a `refusal`."""
    import pypdfium2

    try:
        with closing(pypdfium2.PdfDocument(content)) as pdf:
            if job == "links":
                return {"pages": [list(islice(_links(pdf, number), _MOST_LINKS)) for number in range(len(pdf))]}
            return _run_ocr(pdf, argument) if job == "ocr" else _extract_pages(pdf, argument)
    except pypdfium2.PdfiumError as error:
        locked = any(word in str(error).lower() for word in ("password", "security"))
        return {"refusal": "the PDF needs a password" if locked else "the PDF is damaged or cut off"}


def _extract_pages(pdf: Any, most_characters: int) -> dict[str, Any]:
    if len(pdf) > MOST_PAGES:
        return {"refusal": f"it has more than {MOST_PAGES:,} pages"}
    pages = []
    characters = 0
    for number in range(len(pdf)):
        with closing(pdf[number]) as page:
            text = page.get_textpage()
            characters += text.count_chars()
            if characters > most_characters:
                return {"refusal": f"it has more than {most_characters:,} characters of text"}
            pages.append(_extract_page(page, text))
    return {"pages": pages, "info": {key: _info(pdf, key) for key in ("Title", "Author", "Subject", "doi")}}


def _links(pdf: Any, number: int) -> Iterator[Link]:
    from pypdfium2 import raw

    position, link, box = c_int(), raw.FPDF_LINK(), raw.FS_RECTF()
    with closing(pdf[number]) as page:
        text = page.get_textpage()
        while raw.FPDFLink_Enumerate(page, position, link):
            action = raw.FPDFLink_GetAction(link)
            size = raw.FPDFAction_GetURIPath(pdf, action, None, 0) if action else 0
            if size > 1 and raw.FPDFLink_GetAnnotRect(link, box):
                address = create_string_buffer(size)
                raw.FPDFAction_GetURIPath(pdf, action, address, size)
                bottom, top = sorted([box.bottom, box.top])
                # A little inside the area, which often touches the letters around it.
                margin = (top - bottom) / 4
                words = text.get_text_bounded(box.left + 1, bottom + margin, box.right - 1, top - margin)
                yield Link(address.value.decode(errors="replace"), words, box.left, box.right, -top, -bottom)


def _info(pdf: Any, key: str) -> str:
    try:
        return str(pdf.get_metadata_value(key))
    except UnicodeDecodeError:
        return ""


def _extract_page(page: Any, text: Any) -> dict[str, Any]:
    from pypdfium2 import raw

    segments: list[tuple[float, ...]] = []
    image_area = 0.0
    has_hidden_text = False
    for item in page.get_objects():
        if item.type == raw.FPDF_PAGEOBJ_PATH and len(segments) <= _MOST_SEGMENTS:
            segments += _segments(item)
        elif item.type == raw.FPDF_PAGEOBJ_IMAGE:
            matrix = _page_matrix(item)
            image_area += abs(matrix.a * matrix.d - matrix.b * matrix.c)
        elif item.type == raw.FPDF_PAGEOBJ_TEXT and image_area:
            has_hidden_text |= raw.FPDFTextObj_GetTextRenderMode(item) == raw.FPDF_TEXTRENDERMODE_INVISIBLE
    is_drawing = len(segments) > _MOST_SEGMENTS
    horizontal, vertical = _rules([] if is_drawing else segments)
    glyphs = _glyphs(text)
    if RIGHT_TO_LEFT.search(text.get_text_range()):
        glyphs = _sort_left_to_right(glyphs)
    spans = _spans(glyphs, vertical)
    characters = sum(len(span.text) for span in spans)
    image_share = image_area / max(page.get_width() * page.get_height(), 1)
    if characters:
        is_scanned = image_share > _SCAN_SHARE and characters < _STAMP_CHARACTERS and not has_hidden_text
    else:
        is_scanned = image_share > _SCAN_SHARE_WITHOUT_TEXT or is_drawing  # letters may have been turned into outlines
    return {
        "spans": [span.fields() for span in spans],
        "horizontal": horizontal,
        "vertical": vertical,
        "is_scanned": is_scanned,
        "is_ocr": image_share > _SCAN_SHARE and has_hidden_text,
    }


def _page_matrix(item: Any) -> Any:
    matrix = item.get_matrix()
    while item := item.container:
        matrix = matrix.multiply(item.get_matrix())
    return matrix


def _segments(path: Any) -> Iterator[tuple[float, ...]]:
    """Yield the boxes of a path's pieces. A curve's piece is given as a point, so that it counts but is no rule."""
    from pypdfium2 import raw

    fill, is_stroked, x, y = c_int(), c_int(), c_float(), c_float()
    raw.FPDFPath_GetDrawMode(path, fill, is_stroked)
    matrix = _page_matrix(path)
    outlines: list[list[tuple[float, float]]] = []
    for number in range(min(raw.FPDFPath_CountSegments(path), 2 * _MOST_SEGMENTS)):
        segment = raw.FPDFPath_GetPathSegment(path, number)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if not outlines or raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
            outlines.append([])
        outlines[-1].append(matrix.on_point(x.value, y.value))
    for points in outlines:
        # Word processors draw a rule as a thin filled rectangle.
        for piece in pairwise(points) if is_stroked.value and len(points) > 1 else [points]:
            xs, ys = zip(*piece, strict=True)
            yield min(xs), -max(ys), max(xs), -min(ys)


def _rules(segments: list[tuple[float, ...]]) -> tuple[list[Rule], list[Rule]]:
    horizontal, vertical = [], []
    for left, top, right, bottom in segments:
        if bottom - top < _THICKEST_RULE < right - left:
            horizontal.append(Rule(round((top + bottom) / 2), left, right))
        elif right - left < _THICKEST_RULE < bottom - top:
            vertical.append(Rule(round((left + right) / 2), top, bottom))
    return _join_rules(horizontal), _join_rules(vertical)


def _join_rules(pieces: list[Rule]) -> list[Rule]:
    rules: list[Rule] = []
    for piece in sorted(pieces):
        if rules and rules[-1].position == piece.position and piece.start < rules[-1].end + _THICKEST_RULE:
            rules[-1] = rules[-1]._replace(end=max(rules[-1].end, piece.end))
        else:
            rules.append(piece)
    return rules


def _glyphs(text: Any) -> Iterator[PdfSpan]:
    """Yield each character, with a space or a line break in front of one that begins a word."""
    from pypdfium2 import raw

    handle, x, y, box = text.raw, c_double(), c_double(), raw.FS_RECTF()
    space, last_y = "", None
    for index in range(text.count_chars()):
        character = chr(min(raw.FPDFText_GetUnicode(handle, index), sys.maxunicode))
        if character.isspace():
            space = "\n" if character in "\r\n" and space != " " else " "
            continue
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        if space or y.value != last_y:  # asking for every letter's font would double the time
            size, is_bold, angle = _font(handle, index, min(box.top - box.bottom, box.right - box.left))
        last_y = y.value
        left, right, baseline = x.value, box.right, -last_y
        if angle:
            cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
            left, baseline = x.value * cos + last_y * sin, x.value * sin - last_y * cos
            right = max(box.left * cos, box.right * cos) + max(box.top * sin, box.bottom * sin)
        if character in _LINE_END_HYPHENS:
            character = "-"
        glyph = PdfSpan(space + character, left, right, baseline, size, is_bold, angle)
        rise = _drawn_rise(text, index, glyph) if character in "0123456789+-−" and not angle else 0
        if rise:
            glyph.baseline -= rise * size
            glyph.size = 0.7 * size
        yield glyph
        space = ""


def _drawn_rise(text: Any, index: int, glyph: PdfSpan) -> float:
    """Return by how many ems a digit or sign is raised in its own outline, as a font's ready-made superscripts are."""
    _, bottom, _, top = text.get_charbox(index)
    low, high = (bottom + glyph.baseline) / glyph.size, (top + glyph.baseline) / glyph.size
    is_digit = glyph.text[-1].isdigit()
    if low > (0.2 if is_digit else 0.4):
        return 0.35
    # An old-style 3 or 9 also hangs below the line, but is taller.
    return -0.2 if is_digit and low < -0.05 and 0.2 < high - low < 0.52 else 0


def _font(handle: Any, index: int, extent: float) -> tuple[float, bool, int]:
    """Return a character's size as printed, whether it is bold, and its angle."""
    from pypdfium2 import raw

    matrix, name = raw.FS_MATRIX(), create_string_buffer(128)
    raw.FPDFText_GetMatrix(handle, index, matrix)
    raw.FPDFText_GetFontInfo(handle, index, name, len(name), None)
    size = abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d)
    if size < 2:  # a bitmap font has a scale of its own
        size = max(2 * extent, 1)
    angle = round(math.degrees(math.atan2(matrix.b, matrix.a)) / 15) * 15 % 360  # a skewed scan counts as level
    return round(size, 1), bool(_BOLD.search(name.value)), angle


def _sort_left_to_right(glyphs: Iterator[PdfSpan]) -> Iterator[PdfSpan]:
    """Order characters by their places. PDFium's own order and spaces are unreliable in right-to-left text."""
    placed: list[PdfSpan] = []
    for _, group in groupby(glyphs, lambda glyph: (glyph.left, glyph.right, glyph.baseline)):
        glyph, *rest = group
        glyph.text = glyph.text.strip() + "".join(other.text.strip() for other in rest)
        if re.fullmatch("ل[اأإآ]", glyph.text):  # PDFium gives the letters of this ligature in either order
            glyph.text = glyph.text[::-1]
        if placed and unicodedata.combining(glyph.text[0]):
            glyph.baseline, glyph.right = placed[-1].baseline, glyph.left
        placed.append(glyph)
    placed.sort(key=lambda glyph: (glyph.angle, round(glyph.baseline), glyph.left + glyph.right))
    for before, glyph in pairwise(placed):
        if unicodedata.combining(before.text[-1]):
            before.left = before.right = min(before.left, glyph.left)
    for before, glyph in pairwise(placed):
        if glyph.left - before.right > WORD_GAP * glyph.size:
            glyph.text = " " + glyph.text
    return iter(placed)


def _spans(glyphs: Iterator[PdfSpan], vertical: list[Rule]) -> list[PdfSpan]:
    """Join neighbouring glyphs into spans. A vertical rule between two glyphs keeps them apart."""
    spans: list[PdfSpan] = []
    for glyph in glyphs:
        if spans and _continues(spans[-1], glyph, vertical):
            span = spans[-1]
            # On a tall, narrow page of text PDFium sees line breaks inside lines, and even inside words.
            is_apart = glyph.left - span.right > WORD_GAP * span.size
            span.text += glyph.text.replace("\n", " " if is_apart else "")
            span.right = max(span.right, glyph.right)
            span.is_bold &= glyph.is_bold
        else:
            glyph.text = glyph.text.lstrip()
            spans.append(glyph)
    return spans


def _continues(span: PdfSpan, glyph: PdfSpan, vertical: list[Rule]) -> bool:
    if glyph.size != span.size or glyph.angle != span.angle or abs(glyph.baseline - span.baseline) > 0.1 * span.size:
        return False
    gap = (glyph.left - span.right) / span.size
    if gap < WORD_GAP:
        return gap > -1.5  # accents and the letters of a ligature step back a little
    between = vertical[bisect_left(vertical, (span.right - 1,)) : bisect_left(vertical, (glyph.left + 1,))]
    return gap < CELL_GAP and not any(rule.start < span.baseline < rule.end for rule in between)


def _run_ocr(pdf: Any, numbers: list[int]) -> dict[str, Any]:
    """Return the spans that OCR finds on each of these pages."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import; the official builds report home otherwise
    from rapidocr import RapidOCR

    engine = RapidOCR(params={"Global.log_level": "critical", "EngineConfig.onnxruntime.intra_op_num_threads": 2})
    pages = []
    for number in numbers:
        with closing(pdf[number - 1]) as page:
            scale = _OCR_PIXELS / max(page.get_size())
            found = engine(page.render(scale=scale).to_numpy(), use_cls=False)
            lines = zip(found.txts, (found.boxes / scale).tolist(), strict=True) if found.txts else ()
            pages.append([_span_from_box(text, corners).fields() for text, corners in lines if text.strip()])
    return {"pages": pages}


def _span_from_box(text: str, corners: list[list[float]]) -> PdfSpan:
    (left, top), (right, _), _, (_, bottom) = corners
    height = max(bottom - top, 1)
    middle = sum(y for _, y in corners) / 4
    # The box has a margin round the letters.
    return PdfSpan(text.strip(), left + 0.15 * height, right - 0.15 * height, middle + 0.25 * height, 0.85 * height)


if __name__ == "__main__":
    job = sys.argv[1]
    with suppress(ImportError, ValueError, OSError):  # Windows and macOS have no such cap; the time limit remains
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY[job], MOST_MEMORY[job]))
    if job != "ocr":
        sys.modules["numpy"] = None  # type: ignore[assignment]  # pypdfium2 may load it, for bitmaps
    import pypdfium2  # noqa: F401

    print(STARTED, flush=True)
    print(json.dumps(run(job, sys.stdin.buffer.read(), json.loads(sys.argv[2]))))
