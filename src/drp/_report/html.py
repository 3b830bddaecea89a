"""The report in HTML: the templates that the web app shares, and one file that needs nothing else."""

import base64
import hashlib
import os
from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from drp._documents.maths import maths_text
from drp._records import Document, Report, Source
from drp._report.layout import CLASS_NAMES, bibliography_entry
from drp._report.links import label_of, open_address, web_address
from drp._report.nesting import nested
from drp._report.outline import FOLD_TITLE, Outline
from drp._report.support import support_for
from drp._text.language import language_of
from drp._text.words import counted, shortened

STATIC = Path(__file__).with_name("static")


@cache
def templates(*more_folders: Path) -> Environment:
    """Return the Jinja environment of the report's templates, and of those in `more_folders`."""
    environment = Environment(
        loader=FileSystemLoader([Path(__file__).with_name("templates"), *more_folders]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    helpers: list[Callable[..., object]] = [counted, label_of, language_of, maths_text, nested, shortened]
    helpers += [bibliography_entry, open_address, web_address, _kind, _note_at, _tallies]
    environment.globals |= {helper.__name__.lstrip("_"): helper for helper in helpers}
    environment.globals |= {"CLASS_NAMES": CLASS_NAMES, "FOLD_TITLE": FOLD_TITLE}
    return environment


def to_html(outline: Outline, document: Callable[[str], Document]) -> str:
    """Return the report as one file, with its sources' context in it. `document` gives a source by its digest."""
    report = outline.report
    style, script = ((STATIC / name).read_text(encoding="utf-8") for name in ("report.css", "report.js"))
    policy = f"default-src 'none'; style-src {csp_hash(style)}; script-src {csp_hash(script)}; base-uri 'none'"
    supports = [support_for(report, claim, document) for claim in report.draft.claims]
    page = templates().get_template("standalone.html")
    return page.render(outline=outline, supports=supports, style=style, script=script, policy=policy)


def csp_hash(text: str) -> str:
    """Return the term by which a Content Security Policy allows this inline script or style."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _kind(block: object) -> str:
    """Return the name of a block's class, by which a template tells blocks apart."""
    return type(block).__name__


def _note_at(vault: Path | None, location: str) -> Source | None:
    """Return the vault's file at a location, as a source to link to; None if there is no such file."""
    if not (vault and os.path.isfile(vault / location)):  # noqa: PTH113 (Path.is_file raises for a long URL)
        return None
    return Source(id="", source_class="VAULT", location=location, title=location, digest="")


def _tallies(report: Report) -> dict[str, Counter[str]]:
    """Return for each sub-query how many of its statements are of each source class."""
    return {sub.id: Counter(c.source_class for c in report.draft.findings_for(sub.id)) for sub in report.sub_queries}
