"""The user's reference library, exported as BibTeX, BibLaTeX or CSL-JSON: records, attached files and abstracts."""

import json
import logging
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import ValidationError

from drp._decoding import read_file, well_formed
from drp._documents import PARSER_VERSION, read_text
from drp._errors import UsageError
from drp._files import replace_file
from drp._records import Record, Source, digest
from drp._retrieval.work import Work
from drp._text.urls import doi_in
from drp._text.words import byline, composed, flat

MOST_BYTES = 50_000_000
_EXPORT_ADVICE = "Export it again as BibTeX or CSL-JSON, or change the setting `library`."
_FIELD_COLON = re.compile(r"(?<!\\)(?<!^[A-Za-z])(?<!:[A-Za-z]):")  # neither escaped, nor after a drive's letter


class LibraryItem(Record):
    citekey: str
    title: str = ""
    authors: list[str] = []
    year: int | None = None
    venue: str = ""
    doi: str = ""
    url: str = ""
    abstract: str = ""
    files: list[str] = []  # full paths


class Export(Record):
    references: list[LibraryItem] = []
    faults: list[str] = []  # entries that could not be read


def read_export(path: Path) -> Export:
    """Parse a reference manager's export. Raises UsageError if it holds no reference at all."""
    if path.stat().st_size > MOST_BYTES:
        raise UsageError(f"The library {path} is larger than {MOST_BYTES // 10**6} MB. Export one collection of it.")
    text = well_formed(read_file(path, "The library", _EXPORT_ADVICE))
    export = _read_csl(text, path) if text.lstrip().startswith(("[", "{")) else _read_bibtex(text, path.parent)
    if not export.references:
        raise UsageError(f"The library {path} holds no reference that drp can read. {_EXPORT_ADVICE}")
    return export


def _read_bibtex(text: str, folder: Path) -> Export:
    from bibtexparser.entrypoint import parse_string

    logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)  # its failed blocks are reported below
    parsed = parse_string(text)
    references = []
    for entry in parsed.entries:
        fields = {field.key.lower(): str(field.value) for field in entry.fields}
        references.append(_from_bibtex(entry.key, fields, folder))
    faults = [f"the entry on line {(block.start_line or 0) + 1}" for block in parsed.failed_blocks]
    return Export(references=references, faults=faults)


def _from_bibtex(key: str, fields: dict[str, str], folder: Path) -> LibraryItem:
    from bibtexparser.middlewares.names import split_multiple_persons_names

    def first(*names: str) -> str:
        return next(filter(None, map(fields.get, names)), "")

    names = split_multiple_persons_names(first("author", "editor"))
    return LibraryItem(
        citekey=key,
        title=_without_tex(first("title")),
        authors=[_without_tex(name) for name in names if name != "others"],
        year=_year(first("year", "date")),
        venue=_without_tex(first("journal", "journaltitle", "booktitle")),
        doi=doi_in(first("doi").replace("\\", "")),
        url=first("url").replace("\\", ""),
        abstract=_without_tex(first("abstract")),
        files=list(_attachments(first("file"), folder)),
    )


def _without_tex(text: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    # Exports leave % and & bare, which TeX takes for a comment and a column's end.
    if re.search(r"[\\{$~]|--", text):
        text = LatexNodes2Text(math_mode="verbatim").latex_to_text(re.sub(r"(?<!\\)([%&])", r"\\\1", text))
    return composed(flat(text))


def _year(text: str) -> int | None:
    found = re.search(r"(?<!\d)[12]\d{3}", text)
    return int(found[0]) if found else None


def _attachments(field: str, folder: Path) -> Iterator[str]:
    """Yield the paths in a `file` field: bare, or `description:path:type` as Zotero, JabRef and Mendeley write."""
    for attachment in re.split(r"(?<!\\);", field.replace("$\\backslash$", "\\")):
        parts = _FIELD_COLON.split(attachment.strip())
        written = parts[1] if len(parts) == 3 else attachment.strip()
        if name := re.sub(r"\\([\\:;_&#%{}$])", r"\1", written).replace("\0", ""):
            yield os.path.realpath(folder / os.path.expanduser(name))  # noqa: PTH111  Path's raises on "~nobody"


def _read_csl(text: str, path: Path) -> Export:
    try:
        items = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The library {path} is not JSON: {error}. {_EXPORT_ADVICE}") from error
    references, faults = [], []
    for number, item in enumerate(items if isinstance(items, list) else [items], 1):
        try:
            references.append(_from_csl(item, path.parent))
        except (AttributeError, LookupError, TypeError, ValueError):
            faults.append(f"item {number}")
    return Export(references=references, faults=faults)


def _from_csl(item: dict[str, Any], folder: Path) -> LibraryItem:
    def text(name: str) -> str:
        return flat(well_formed(re.sub(r"</?(?:i|b|span)\b[^>]*>", "", item.get(name) or "")))

    return LibraryItem(
        citekey=text("citation-key") or str(item["id"]),
        title=text("title"),
        authors=list(map(_csl_name, item.get("author") or item.get("editor") or [])),
        year=_year(str(item.get("issued", ""))),
        venue=text("container-title"),
        doi=doi_in(text("DOI")),
        url=text("URL"),
        abstract=text("abstract"),
        files=list(_attachments(text("file"), folder)),
    )


def _csl_name(name: dict[str, str]) -> str:
    family = flat(f"{name.get('non-dropping-particle', '')} {name.get('family', '')}")
    return well_formed(name.get("literal") or ", ".join(filter(None, [family, name.get("given")])))


class ReferenceLibrary:
    def __init__(self, path: Path, vault: Path, cache_folder: Path) -> None:
        self.path, self._vault = (vault / path).resolve(), vault
        if not self.path.is_file():
            raise UsageError(
                f"The library {self.path} is not a file. Change the setting `library`, or export it again."
            )
        export = self._load_export(cache_folder)
        self.faults, self._references = export.faults, export.references
        self._by_file = {file: item for item in self._references for file in item.files}
        self._by_citekey = {item.citekey.casefold(): item for item in self._references}
        self._by_doi = {item.doi: item for item in self._references if item.doi}

    def _load_export(self, folder: Path) -> Export:
        """Return the export from a cache where it is unchanged. A large BibTeX file takes seconds to parse."""
        stat = self.path.stat()
        cache = folder / f"library-{digest(f'{self.path} {stat.st_size} {stat.st_mtime_ns}')[:16]}.json"
        with suppress(FileNotFoundError, ValidationError):
            return Export.model_validate_json(cache.read_bytes())
        export = read_export(self.path)
        for older in folder.glob("library-*.json"):
            older.unlink(missing_ok=True)
        replace_file(cache, export.model_dump_json(exclude_defaults=True).encode())
        return export

    def files_elsewhere(self) -> list[Path]:
        """Return the attached files that are outside the vault."""
        return [path for path in map(Path, self._by_file) if not path.is_relative_to(self._vault)]

    def with_record(self, source: Source) -> Source:
        """Return the source with its record's details, if it is an attached file or a note with its key or DOI."""
        stem = PurePosixPath(source.location).stem
        citekey = source.citekey or (stem if stem.startswith("@") else "")
        attached_to = self._by_file.get(str(self._vault / source.location))
        reference = attached_to or self._by_citekey.get(citekey.lstrip("@").casefold()) or self._by_doi.get(source.doi)
        return _with_record(source, reference) if reference else source

    def abstracts(self) -> list[Work]:
        """Return the abstract of each reference whose paper is not at hand."""
        works = []
        for reference in self._references:
            if reference.abstract and not any(map(os.path.isfile, reference.files)):
                location = f"@{reference.citekey}"
                source = Source(
                    id=digest(location)[:10],
                    source_class="VAULT",
                    location=location,
                    title=reference.citekey,
                    digest=digest(f"{PARSER_VERSION} {reference.abstract}"),
                    extent="abstract",
                )
                works.append(Work(_with_record(source, reference), read_text(reference.abstract)))
        return works


def _with_record(source: Source, reference: LibraryItem) -> Source:
    known = reference.model_dump(exclude={"abstract", "files"}, exclude_defaults=True)
    date = None if reference.year else source.date  # a note's date is not its paper's
    return source.replace(own=False, date=date, author=byline(reference.authors) or source.author, **known)
