"""Keeps the index in step with the vault."""

import shutil
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np
from filelock import FileLock

from drp._documents import SUFFIXES
from drp._errors import EmptyVaultError, UnreadableError
from drp._inference import Array, Models
from drp._records import Progress, digest
from drp._settings import Settings, home
from drp._sources.keywords import Keywords
from drp._sources.vault.catalogue import Catalogue, File
from drp._sources.vault.notes import LeftOut, Originals, read_notes
from drp._sources.vault.scan import Scan
from drp._sources.work import Passage, Work
from drp._text.words import counted

# Raise it whenever files would be read or cut differently. An index is derived, so it is rebuilt, not migrated.
_FORMAT = 2
_FILES_PER_COMMIT = 300
_PASSAGES_PER_COMMIT = 64


@dataclass
class Update:
    notes: int = 0
    passages: int = 0
    added: int = 0
    changed: int = 0
    renamed: int = 0
    removed: int = 0
    rebuilt: bool = False  # the old index was damaged
    skipped: dict[str, str] = field(default_factory=dict)
    unreadable: list[str] = field(default_factory=list)  # those of `skipped` that should have been read

    def __str__(self) -> str:
        kinds = {"new": self.added, "changed": self.changed, "renamed": self.renamed, "removed": self.removed}
        changes = ", ".join(f"{number:,} {kind}" for kind, number in kinds.items() if number) or "nothing changed"
        repair = "; the index was damaged and has been rebuilt" if self.rebuilt else ""
        return f"{counted(self.notes, 'note')}, {counted(self.passages, 'passage')} ({changes}{repair})"


def _stale(scan: Scan, known: dict[str, File]) -> list[str]:
    return [path for path, stamp in scan.stamps.items() if not (stamp and path in known and known[path].stamp == stamp)]


class Index:
    def __init__(self, vault: Path, settings: Settings, models: Models, progress: Progress) -> None:
        self.vault, self.models = vault, models
        self._ignore, self._progress = settings.ignore, progress
        self._folder = home() / "indexes" / f"{digest(str(vault))[:16]}-{_FORMAT}"
        self._folder.parent.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(self._folder.with_suffix(".lock"))
        with self._lock:
            self._rebuilt = self._open()
        self.note = lru_cache(maxsize=512)(self.catalogue.note)

    def _open(self) -> bool:
        for rebuilt in (False, True):
            try:
                self.keywords = Keywords(self._folder / "keywords")
                self.catalogue = Catalogue(self._folder / "catalogue.sqlite")
                if self.keywords.size or not self.catalogue.count("passages"):
                    return rebuilt
                self.catalogue.close()
            except (ValueError, sqlite3.DatabaseError):  # tantivy raises ValueError for everything
                if rebuilt:
                    raise
            shutil.rmtree(self._folder)
        return True

    def close(self) -> None:
        self.catalogue.close()

    def update(self, originals: Originals) -> Update:
        """Read what is new or changed, and forget what is gone. Embeds nothing."""
        with self._lock:
            scan, before = Scan(self.vault, self._ignore), self.catalogue.files()
            stale = _stale(scan, before)
            self._commit(dict.fromkeys(before.keys() - scan.stamps.keys()))
            for start in range(0, len(stale), _FILES_PER_COMMIT):
                self._refresh(stale, start, scan.stamps, before, originals)
            update = self._summarise(scan, before)
        if not update.notes:
            raise EmptyVaultError(self._why_empty(update))
        return update

    def status(self) -> tuple[int, int]:
        """How many files the vault has, and how many of them an update would read."""
        scan = Scan(self.vault, self._ignore)
        return len(scan.stamps), len(_stale(scan, self.catalogue.files()))

    def _refresh(
        self,
        stale: list[str],
        start: int,
        stamps: dict[str, str],
        known: dict[str, File],
        originals: Originals,
    ) -> None:
        files: dict[str, File | None] = {}
        touched = {}
        for done, path in enumerate(stale[start : start + _FILES_PER_COMMIT], start + 1):
            if file := self._read(path, stamps[path], known.get(path), originals):
                files[path] = file
            else:
                touched[path] = stamps[path]
            self._progress("Reading notes", done, len(stale))
        self._commit(files)
        self.catalogue.restamp(touched)

    def _read(self, path: str, stamp: str, known: File | None, originals: Originals) -> File | None:
        """None where the content is what the index already holds."""
        try:
            content = (self.vault / path).read_bytes()
        except OSError as error:
            return File("", "", f"cannot be opened: {error.strerror}")  # no stamp, so it is tried again
        file = File(stamp, digest(content))
        if known and known.content == file.content:
            return None
        try:
            file.notes = read_notes(path, content, originals)
        except UnreadableError as error:
            file.skipped = str(error)
        except Exception as error:  # noqa: BLE001  whatever a parser makes of one file, the others are read
            file.skipped = f"it could not be parsed ({type(error).__name__}: {error})"
        return file

    def _commit(self, files: dict[str, File | None]) -> None:
        # After a crash between these, the catalogue has no entry for the files, so they are read again;
        # until then a search drops their keyword hits.
        if files:
            self.catalogue.replace({path: File("", "", "being indexed") for path in files})
            self.keywords.replace({path: file.notes if file else [] for path, file in files.items()})
            self.catalogue.replace(files)

    def _summarise(self, scan: Scan, before: dict[str, File]) -> Update:
        after = self.catalogue.files()
        old, new = ({p: f.content for p, f in files.items() if not f.skipped} for files in (before, after))
        gone, come = [old[p] for p in old.keys() - new.keys()], [new[p] for p in new.keys() - old.keys()]
        renamed = len(set(gone) & set(come))
        skipped = dict(sorted((scan.skipped | {p: f.skipped for p, f in after.items() if f.skipped}).items()))
        return Update(
            notes=len(new),
            passages=self.catalogue.count("passages"),
            added=len(come) - renamed,
            changed=sum(old[path] != new[path] for path in old.keys() & new.keys()),
            renamed=renamed,
            removed=len(gone) - renamed,
            rebuilt=self._rebuilt,
            skipped=skipped,
            unreadable=[path for path, reason in skipped.items() if reason not in set(LeftOut)],
        )

    def _why_empty(self, update: Update) -> str:
        examples = "; ".join(f"{path}: {reason}" for path, reason in list(update.skipped.items())[:3])
        return (
            f"The vault {self.vault} is empty: it holds no notes that drp can read"
            f"{f' ({examples})' if examples else ''}. Add files ending in {', '.join(sorted(SUFFIXES))}, "
            "or pass --vault with another folder."
        )

    def passage(self, key: str) -> tuple[Work, Passage] | None:
        source_id, source_digest, number = key.split()
        note = self.note(source_id, source_digest)
        return (note, note.passages[int(number)]) if note else None

    def unembedded(self) -> list[str]:
        return self.catalogue.unembedded(self.models.names["embedder"])

    def embed(self, keys: Sequence[str]) -> dict[str, Array]:
        """Compute and keep the vectors of these passages, as they will read when loaded again."""
        vectors: dict[str, Array] = {}
        if not keys or not (embedder := self.models.embedder):
            return vectors
        for start in range(0, len(keys), _PASSAGES_PER_COMMIT):
            found = {key: hit for key in keys[start : start + _PASSAGES_PER_COMMIT] if (hit := self.passage(key))}
            texts = [note.in_context(passage) for note, passage in found.values()]
            rows = embedder.embed(texts).astype(np.float16)
            self.catalogue.add_vectors(self.models.names["embedder"], texts, (row.tobytes() for row in rows))
            vectors |= dict(zip(found, rows, strict=True))
            if len(keys) > _PASSAGES_PER_COMMIT:
                self._progress("Embedding passages", min(start + _PASSAGES_PER_COMMIT, len(keys)), len(keys))
        return vectors

    def vectors(self) -> dict[str, Array]:
        rows = self.catalogue.vectors(self.models.names["embedder"])
        return {key: np.frombuffer(vector, np.float16) for key, vector in rows}
