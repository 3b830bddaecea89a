"""Gets a PDF's pages as positioned text from the process that reads them, `extract`."""

import json
import subprocess
import threading
from dataclasses import dataclass, field
from typing import Any

from drp._documents.limits import CHARACTERS, Limit
from drp._documents.pdf import extract
from drp._documents.pdf.extract import Link, PdfSpan, Rule
from drp._errors import UnreadableError
from drp._threads import can_run_python, python_command

_PDFIUM = threading.Lock()  # the library is not thread-safe
_MOST_SECONDS = 120
_SPANS = Limit(1_000_000, "separate pieces of text")
_PAGE_SPANS = Limit(20_000, "separate pieces of text on one page")


@dataclass
class PdfPage:
    number: int
    spans: list[PdfSpan]
    horizontal: list[Rule] = field(default_factory=list)
    vertical: list[Rule] = field(default_factory=list)
    is_scanned: bool = False  # whether it is a picture, with next to no text
    is_ocr: bool = False
    links: list[Link] = field(default_factory=list)  # only if they were asked for


def read_pages(content: bytes, with_links: bool = False) -> tuple[list[PdfPage], dict[str, str]]:
    """Return the pages, and the entries of the PDF's Info dictionary."""
    found = run_job("text", content, CHARACTERS.most, _MOST_SECONDS)
    _SPANS.check(sum(len(page["spans"]) for page in found["pages"]))
    pages = []
    for number, page in enumerate(found["pages"], 1):
        _PAGE_SPANS.check(len(page["spans"]))
        spans = [PdfSpan(*fields) for fields in page["spans"]]
        horizontal = [Rule(*fields) for fields in page["horizontal"]]
        vertical = [Rule(*fields) for fields in page["vertical"]]
        pages.append(PdfPage(number, spans, horizontal, vertical, page["is_scanned"], page["is_ocr"]))
    if with_links:
        for page, links in zip(pages, run_job("links", content, None, _MOST_SECONDS)["pages"], strict=True):
            page.links = [Link(*fields) for fields in links]
    return pages, found["info"]


def run_job(job: str, content: bytes, argument: object, seconds: int) -> dict[str, Any]:
    """Return what a job of `extract` finds. Raises UnreadableError if it refuses, crashes or takes too long."""
    found = _run_in_subprocess(job, content, argument, seconds)
    if found is None:
        with _PDFIUM:
            found = extract.run(job, content, argument)
    if "refusal" in found:
        raise UnreadableError(found["refusal"])
    return found


def _run_in_subprocess(job: str, content: bytes, argument: object, seconds: int) -> dict[str, Any] | None:
    """Return the job's answer from a process of its own; None where no other Python can be started."""
    if not can_run_python():
        return None
    command, variables = python_command(extract.__file__, job, json.dumps(argument))
    try:
        done = subprocess.run(command, env=variables, input=content, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        raise UnreadableError(f"the PDF takes more than {seconds} seconds to read") from None
    except OSError:
        return None
    _, started, answer = done.stdout.partition(extract.STARTED.encode())
    if started and done.returncode:
        gigabytes = extract.MOST_MEMORY[job] // 10**9
        raise UnreadableError(f"the PDF is damaged, or needs more than {gigabytes} GB of memory")
    return dict(json.loads(answer)) if started else None
