"""PDF text, with the page of each sentence."""

import json
import re
import subprocess
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator
from statistics import quantiles
from typing import Any

from drp._documents import pdf_text
from drp._documents.blocks import LOOKS_CITED, REFERENCES, PlainText
from drp._documents.limits import CHARACTERS, LINES
from drp._errors import UnreadableError
from drp._records import Block, Document, Metadata
from drp._text.sentences import ends_sentence
from drp._text.words import flat, on_one_line
from drp._threads import can_run_python, python

_PDFIUM = threading.Lock()  # the library is not thread-safe
_BULLET = re.compile(r"[•◦▪‣–-] +")
_RESUMES = re.compile(r"appendi|supplement|chapter|annex|(extended |online )?methods", re.IGNORECASE)
_MARGIN_LINES = 4
_MOST_SECONDS = 120


def read_pdf(content: bytes) -> Document:
    return laid_out(*_extract(content))


def laid_out(texts: list[str], about: dict[str, str]) -> Document:
    """From the text of each page."""
    CHARACTERS.check(sum(map(len, texts)))
    LINES.check(sum(text.count("\n") for text in texts))
    pages = list(map(_lines, texts))
    if not any(pages):
        raise UnreadableError("the PDF has no text layer; if it is a scan, run OCR on it")
    layout, running = PlainText(), _running_lines(pages)
    in_references = False
    for number, lines in enumerate(pages, 1):
        for block, text in _blocks([line for line in lines if _shape(line) not in running]):
            if block.kind == "heading":  # short lines in a reference list look like headings, and are not
                in_references = bool(REFERENCES.fullmatch(text)) or (in_references and not _RESUMES.match(text))
            layout.add(Block(kind="break") if in_references else block, text, number)
    title = flat(about.get("Title", ""))
    is_real_title = " " in title and not re.search(r"\.\w{2,4}$", title)  # not "untitled" or "draft 3.docx"
    return layout.document(Metadata(title=title if is_real_title else "", author=flat(about.get("Author", ""))))


def _extract(content: bytes) -> tuple[list[str], dict[str, str]]:
    found = _extracted_apart(content) or _extracted_here(content)
    if "refusal" in found:
        raise UnreadableError(found["refusal"])
    return found["pages"], found["about"]


def _extracted_apart(content: bytes) -> dict[str, Any] | None:
    """None where no other Python can be started."""
    if not can_run_python():
        return None
    command, variables = python(pdf_text.__file__, str(CHARACTERS.most))
    try:
        done = subprocess.run(command, env=variables, input=content, capture_output=True, timeout=_MOST_SECONDS)
    except subprocess.TimeoutExpired:
        raise UnreadableError(f"the PDF takes more than {_MOST_SECONDS} seconds to read") from None
    except OSError:
        return None
    _, started, answer = done.stdout.partition(pdf_text.STARTED.encode())
    if started and done.returncode:
        raise UnreadableError(f"the PDF is damaged, or needs more than {pdf_text.MOST_MEMORY // 10**9} GB of memory")
    return dict(json.loads(answer)) if started else None


def _extracted_here(content: bytes) -> dict[str, Any]:
    with _PDFIUM:
        return pdf_text.extract(content, CHARACTERS.most)


def _lines(text: str) -> list[str]:
    text = re.sub("[\ufb00-\ufb06]", lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    # PDFium puts one of these where it joined a word that was hyphenated at a line's end.
    return [on_one_line(line) for line in re.sub("[\ufffe\x02]", "", text).splitlines() if line.strip()]


def _shape(line: str) -> str:
    return re.sub(r"\d+", "0", line)


def _running_lines(pages: list[list[str]]) -> set[str]:
    """Page numbers, and the headers and footers that most pages repeat."""
    margins = Counter(
        shape for lines in pages for shape in set(map(_shape, lines[:_MARGIN_LINES] + lines[-_MARGIN_LINES:]))
    )
    repeated = {shape for shape, count in margins.items() if count >= max(2, 0.6 * len(pages))}
    is_short = max(map(len, pages)) <= 2 * _MARGIN_LINES  # then every line is in a margin
    return {"0"} | {shape for shape in repeated if not (is_short and ends_sentence(shape))}


def _blocks(lines: list[str]) -> Iterator[tuple[Block, str]]:
    """PDFs have only lines. A short one ends its paragraph, or is a heading if it stands alone."""
    full = quantiles(map(len, lines), n=5, method="inclusive")[-1] if len(lines) > 1 else 0
    pending: list[str] = []
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=False)):
        is_short = len(line) < 0.75 * full and not following[:1].islower()
        is_heading = is_short and _is_heading(line) and (not pending or ends_sentence(pending[-1]))
        if is_heading or _opens_references(line, lines[number + 1 : number + 7]):
            yield from _paragraph(pending)
            yield Block(kind="heading", depth=1), line
            pending = []
            continue
        pending.append(line)
        if (is_short and (ends_sentence(line) or len(line) < 0.5 * full)) or _BULLET.match(following):
            yield from _paragraph(pending)
            pending = []
    yield from _paragraph(pending)


def _is_heading(line: str) -> bool:
    return len(line.split()) <= 8 and line[0].isalnum() and not line[0].islower() and line[-1].isalpha()


def _opens_references(line: str, following: list[str]) -> bool:
    """Whatever stands before it, such as a caption or a table with no full stop."""
    return bool(REFERENCES.fullmatch(line) and not line[0].islower() and LOOKS_CITED.search(" ".join(following)))


def _paragraph(lines: list[str]) -> Iterator[tuple[Block, str]]:
    text = " ".join(lines)
    if bullet := _BULLET.match(text):
        yield Block(depth=1, marker="-"), text[bullet.end() :]
    elif text:
        yield Block(), text
