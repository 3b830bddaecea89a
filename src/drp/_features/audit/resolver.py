"""Finds the source that a citation names: a file of the vault, a source that a run stored, or a page."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import product
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from drp._decoding import read_bytes
from drp._documents import SUFFIXES, read_document
from drp._errors import UnreadableError
from drp._files import name_key
from drp._records import Document, Source
from drp._sources.vault.access import Access
from drp._sources.vault.notes import SkipReason, is_archived
from drp._text.words import composed
from drp._threads import Once, parallel_map

AT_ONCE = 8  # sources that are read side by side

# Given a location, the latest stored copy of the source there.
StoredCopy = Callable[[str], tuple[Source, Document] | None]
# Given a URL, the page there. Raises UnreadableError with the reason.
Fetch = Callable[[str], tuple[Source, Document]]
ResolvedSource = tuple[str, Document, str]  # location, text, and what it is known as


class SourceResolver:
    """Reads each cited source once. A report is anyone's text, so it can have only files under `folders` read."""

    def __init__(self, folders: Sequence[Path], stored: StoredCopy, fetch: Fetch, ignore: Sequence[str]) -> None:
        self._folders = list(dict.fromkeys(folder.resolve() for folder in folders))
        self._access = {folder: Access(folder, ignore) for folder in self._folders}
        self._stored, self._fetch = stored, fetch
        self._once = Once()

    def read(self, target: str) -> ResolvedSource:
        """Return the source that a citation names. Raises UnreadableError with the reason."""
        return self._once(target, lambda: self._look_up(target))

    def unreadable(self, targets: Iterable[str]) -> dict[str, str]:
        """Read them all, several at a time, and return the reason for each that fails."""

        def reason(target: str) -> str:
            try:
                self.read(target)
            except UnreadableError as error:
                return str(error)
            return ""

        distinct = list(dict.fromkeys(targets))
        reasons = parallel_map(reason, distinct, AT_ONCE)
        return {target: why for target, why in zip(distinct, reasons, strict=True) if why}

    def _look_up(self, target: str) -> ResolvedSource:
        if not target:
            raise UnreadableError("the report gives no link or file for it")
        if target.startswith("file:///"):  # a library's attachment; only a run's copy of it may be read
            target = url2pathname(urlsplit(target).path)
        if "://" not in target and (path := self._find(target)):
            return self._open(path)
        stored = self._stored(target) or self._stored(f"{target}.md")
        is_note = stored and stored[0].source_class == "VAULT"
        if stored and is_note and not all(access.may_read(stored[0].location) for access in self._access.values()):
            stored = None
        # A run's copy is what its report quoted, whatever the page says now. A snippet is no copy.
        if "://" in target and not (stored and stored[0].extent != "snippet"):
            try:
                source, document = self._fetch(target)
                return source.location, document, source.known_as
            except UnreadableError:
                if not stored:
                    raise
        if stored:
            source, document = stored
            part = "as" if source.extent in ("full", "record") else f"its {source.extent}, as"
            return f"{source.location} ({part} stored by a run)", document, source.known_as
        places = " or ".join(map(str, self._folders)) or "any vault"
        raise UnreadableError(f"there is no such file in {places}, or it is ignored")

    def _find(self, target: str) -> Path | None:
        """Return the file at this path or, as Obsidian does, one whose path ends so."""
        target = target.lstrip("/")
        names = [
            name for name in (target, f"{target}.md") if Path(name).suffix.lower() in SUFFIXES and "\0" not in name
        ]
        for name, folder in product(names, self._folders):
            path = Path(os.path.realpath(folder / name))
            if self._is_allowed(path):
                return path
        endings = tuple(f"/{name_key(name)}" for name in names)
        for name, path in self._files:
            if name.endswith(endings) and self._is_allowed(path.resolve()):
                return path
        return None

    def _is_allowed(self, path: Path) -> bool:
        around = [folder for folder in self._folders if path.is_relative_to(folder)]
        may_read = all(self._access[folder].may_read(path.relative_to(folder).as_posix()) for folder in around)
        return bool(around) and may_read and os.path.isfile(path)  # noqa: PTH113

    @cached_property
    def _files(self) -> list[tuple[str, Path]]:
        found = []
        for parent, folders, files in os.walk(self._folders[0]) if self._folders else ():
            folders[:] = [name for name in folders if not name.startswith(".")]
            found += [Path(parent, name) for name in files]
        return [(name_key(path.as_posix()), path) for path in sorted(found, key=lambda path: (len(path.parts), path))]

    def _open(self, path: Path) -> ResolvedSource:
        document = read_document(read_bytes(path), path.suffix)
        if document.metadata.drp_run:
            raise UnreadableError("it is a report by drp, which is not evidence; cite that report's sources")
        if is_archived(document.metadata):
            raise UnreadableError(f"it is {SkipReason.ARCHIVED}")
        about, folder = document.metadata, next(f for f in self._folders if path.is_relative_to(f))
        known_as = "\n".join([about.title or path.stem, path.stem, *about.aliases, about.author])
        return path.relative_to(folder).as_posix(), document, composed(known_as)
