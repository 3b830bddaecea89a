"""The user's reference library: records for the vault's papers, attached files, and abstracts."""

import os
from contextlib import suppress
from pathlib import Path, PurePosixPath

from pydantic import ValidationError

from drp._documents import PARSER_VERSION, read_text
from drp._errors import UsageError
from drp._files import replace_file
from drp._records import Source, digest
from drp._retrieval.work import Work
from drp._sources.vault.references import Export, LibraryItem, read_export
from drp._text.words import byline


class ReferenceLibrary:
    def __init__(self, path: Path, vault: Path, cache_folder: Path) -> None:
        self.path, self._vault = (vault / path).resolve(), vault
        if not self.path.is_file():
            raise UsageError(
                f"The library {self.path} is not a file. Change the setting `library`, or export it again."
            )
        export = self._cached(cache_folder)
        self.faults, self._references = export.faults, export.references
        self._by_file = {file: each for each in self._references for file in each.files}
        self._by_citekey = {each.citekey.casefold(): each for each in self._references}
        self._by_doi = {each.doi: each for each in self._references if each.doi}

    def _cached(self, folder: Path) -> Export:
        """A large BibTeX file takes seconds to parse."""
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

    def described(self, source: Source) -> Source:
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
