"""A finished run's report, as a file."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import SecretStr

from drp._api.reports import report_of, result_of
from drp._errors import UsageError
from drp._files import safe_stem
from drp._records import Report, Result
from drp._report.exports import bundle
from drp._report.exports.bibtex import to_bibtex
from drp._report.exports.pdf import to_pdf
from drp._report.exports.redaction import Redactor
from drp._report.exports.references import to_csl_json
from drp._report.exports.styles import apply_citation_style
from drp._report.layout import lay_out
from drp._report.markdown import outline_to_markdown
from drp._settings import home, load_settings
from drp._store import Store
from drp._text.words import counted, listed


@dataclass(frozen=True)
class Format:
    suffix: str
    media_type: str
    spellings: tuple[str, ...] = ()  # beside its name and its suffix
    is_text: bool = True
    takes_style: bool = True


_WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
FORMAT_BY_NAME = {
    "markdown": Format("md", "text/markdown; charset=utf-8"),
    "html": Format("html", "text/html; charset=utf-8", ("htm",)),
    "pdf": Format("pdf", "application/pdf", is_text=False),
    "docx": Format("docx", _WORD, ("word",), is_text=False),
    "bibtex": Format("bib", "application/x-bibtex; charset=utf-8", takes_style=False),
    "csl-json": Format("json", "application/vnd.citationstyles.csl+json", ("csl", "csljson"), takes_style=False),
    "bundle": Format("zip", "application/zip", is_text=False, takes_style=False),
}
FORMATS = tuple(FORMAT_BY_NAME)


@dataclass(frozen=True)
class Exported:
    content: bytes
    media_type: str
    file_name: str
    warnings: list[str] = field(default_factory=list)  # what whoever asked for it should be told


def format_named(spelling: str) -> str | None:
    """Return the name of the format that a name or a file suffix stands for."""
    word = spelling.lower().strip(" .").replace("_", "-")
    return next((name for name, kind in FORMAT_BY_NAME.items() if word in (name, kind.suffix, *kind.spellings)), None)


def check_format(spelling: str) -> str:
    if not (name := format_named(spelling)):
        raise UsageError(f"There is no format called {spelling!r}. Choose from: {', '.join(FORMATS)}.")
    return name


def export(store: Store, run: str, format: str, style: str | None = None) -> Exported:
    """Return a run's report in a format. `style` is the name of a citation style, or the path of a .csl file."""
    name = check_format(format)
    if style and not FORMAT_BY_NAME[name].takes_style:
        fit = listed([other for other, kind in FORMAT_BY_NAME.items() if kind.takes_style])
        raise UsageError(f"A citation style applies to {fit}, not to {name}. Leave it out.")
    result, warnings = result_of(store, store.find(run)), list[str]()
    report = report_of(store, result)
    if name == "bundle":
        content: str | bytes = _bundle(store, result, warnings)
    elif name in ("bibtex", "csl-json"):
        content = to_bibtex(report.sources) if name == "bibtex" else to_csl_json(report.sources)
        if not report.sources:
            warnings.append("The report cites no source, so there are no references.")
    elif name == "markdown" and not style:
        content = result.report
    else:
        content = _render(store, report, name, style, warnings)
    encoded = content.encode() if isinstance(content, str) else content
    return Exported(
        encoded, FORMAT_BY_NAME[name].media_type, f"{safe_stem(report.topic)}.{FORMAT_BY_NAME[name].suffix}", warnings
    )


def _render(store: Store, report: Report, name: str, style: str | None, warnings: list[str]) -> str | bytes:
    outline = apply_citation_style(lay_out(report), style) if style else lay_out(report)
    match name:
        case "html":
            from drp._report.html import to_html

            return to_html(outline, store.document)
        case "pdf":
            return to_pdf(outline, warnings.append)
        case "docx":
            from drp._report.exports.word import to_docx

            return to_docx(outline)
    return outline_to_markdown(outline)


def _bundle(store: Store, result: Result, warnings: list[str]) -> bytes:
    redactor = Redactor(_secrets_and_paths(store, result.run_id))
    contents = bundle.members(redactor.result(result), redactor.events(store.events(result.run_id)), store.document)
    if notes := sum(source.source_class == "VAULT" for source in result.sources):
        warnings.append(f"The bundle holds the whole text of {counted(notes, 'file')} from your vault.")
    warnings.append(f"Fingerprint: {bundle.sha256(contents[bundle.MANIFEST])}")
    return bundle.to_zip(contents)


def _secrets_and_paths(store: Store, run_id: str) -> list[str]:
    """Return the folders and keys that a bundle must not give away."""
    request = store.request(run_id)
    folders = map(str, (request.vault, request.report_folder, home(), Path.home()))
    return [
        *(folder for folder in folders if Path(folder).is_absolute()),
        *(value.get_secret_value() for _, value in load_settings() if isinstance(value, SecretStr)),
        *(value for name, value in os.environ.items() if name.endswith(("_API_KEY", "_TOKEN"))),
    ]
