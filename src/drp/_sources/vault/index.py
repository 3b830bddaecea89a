"""Keeps the index in step with the vault."""

import math
import shutil
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from drp._decoding import read_bytes
from drp._documents import OCR_ADVICE, PARSER_VERSION, SUFFIXES, has_ocr
from drp._documents.passages import Passage
from drp._documents.worker import Answer
from drp._errors import DrpError, EmptyVaultError, SourceError, UnreadableError
from drp._models import Models
from drp._records import Progress, digest
from drp._retrieval.keywords import KeywordIndex
from drp._retrieval.work import Work
from drp._settings import Settings, home, private_home
from drp._sources.vault.catalogue import Catalogue, IndexedFile
from drp._sources.vault.database import IndexDatabase, is_damage
from drp._sources.vault.library import ReferenceLibrary
from drp._sources.vault.notes import CitedSources, SkipReason, read_notes
from drp._sources.vault.parallel_parsing import ReadAhead
from drp._sources.vault.scan import Scan
from drp._sources.vault.vectors import Vectors
from drp._text.words import counted, listed

T = TypeVar("T")

PARTLY_READ = "read in part; "
_CHECK_DISK = "check DRP_HOME, and the room on its disk"
_FILES_PER_COMMIT = 300
_PASSAGES_PER_COMMIT = 64


@dataclass
class Update:
    """What one update of the index changed, and what the index holds after it."""

    notes: int = 0
    passages: int = 0
    added: int = 0
    changed: int = 0
    renamed: int = 0
    removed: int = 0
    postponed: int = 0  # files that there was no time to read
    rebuilt: bool = False  # the old index was damaged
    skipped: dict[str, str] = field(default_factory=dict)
    unreadable: list[str] = field(default_factory=list)  # those of `skipped` that should have been read

    def __str__(self) -> str:
        kinds = {"new": self.added, "changed": self.changed, "renamed": self.renamed, "removed": self.removed}
        changes = ", ".join(f"{number:,} {kind}" for kind, number in kinds.items() if number) or "nothing changed"
        repair = "; the index was damaged and has been rebuilt" if self.rebuilt else ""
        return f"{counted(self.notes, 'note')}, {counted(self.passages, 'passage')} ({changes}{repair})"


def old_indexes() -> list[Path]:
    """Return the folders of earlier formats, which this version never reads."""
    folders: list[Path] = []
    for version in range(PARSER_VERSION):
        folders += home().glob(f"indexes/{'[0-9a-f]' * 16}-{version}")
    return [folder for folder in folders if folder.is_dir() and not folder.is_symlink()]


def _stale_paths(scan: Scan, known: dict[str, str]) -> list[str]:
    return [path for path, stamp in scan.stamps.items() if not stamp or known.get(path) != stamp]


class Index:
    """A vault's catalogue, keyword index and vectors. It rebuilds itself where it finds damage."""

    def __init__(self, vault: Path, settings: Settings, models: Models, progress: Progress) -> None:
        self.vault, self.models = vault, models
        self._ignore, self._progress = settings.ignore, progress
        self._folder = private_home() / "indexes" / f"{digest(str(vault))[:16]}-{PARSER_VERSION}"
        self._folder.parent.mkdir(parents=True, exist_ok=True)
        self._lock = FileLock(self._folder.with_suffix(".lock"))
        self._damage_mark = self._folder / "damaged"
        self._rebuilt, self._rebuild_lock = False, threading.Lock()
        self._deadline = math.inf
        with self._lock, self.reading():
            if self._damage_mark.exists() or not self._try_open():
                self._start_afresh()
            self.library = ReferenceLibrary(settings.library, vault, self._folder) if settings.library else None

    def _try_open(self) -> bool:
        try:
            self._open()
        except sqlite3.OperationalError:  # full, busy or read-only, which starting afresh does not mend
            raise
        except (ValueError, sqlite3.DatabaseError):  # tantivy raises ValueError for everything
            return False
        return True

    def _open(self) -> None:
        self.keywords = KeywordIndex(self._folder / "keywords")
        self._database = IndexDatabase(self._folder / "catalogue.sqlite")
        self.catalogue = Catalogue(self._database)
        self.vectors = Vectors(self._database, self.models.names["embedder"])
        self.note = lru_cache(maxsize=512)(self.catalogue.note)
        self._opened_at = self._database.version()

    def _start_afresh(self) -> None:
        for path in list(self._folder.iterdir()):  # the folder stays, since another thread may be marking damage in it
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
        self._open()
        self._rebuilt = True

    def close(self) -> None:
        self._database.close()

    @property
    def is_outdated(self) -> bool:
        """Whether the index has been written to, damaged or removed since it was opened."""
        if self._rebuilt or self._damage_mark.exists() or self._database.is_replaced:
            return True
        with self.reading():
            return self._database.version() != self._opened_at

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Turn the index's errors into SourceError, and mark damage for a repair or the next to open the index."""
        try:
            yield
        except DrpError:
            raise
        except (ValueError, sqlite3.Error, zlib.error) as error:
            if is_damage(error):
                self._damage_mark.touch()
                raise SourceError(f"the vault's index is damaged ({error}); running again rebuilds it") from error
            raise SourceError(f"the vault's index could not be used ({error}); {_CHECK_DISK}") from error

    def read_with_repair(self, read: Callable[[], T]) -> T:
        """Return what `read` returns. If it, or another thread, meets damage, rebuild the index and read again."""
        with self._rebuild_lock:
            was_rebuilt = self._rebuilt
        try:
            with self.reading():
                found = read()
            if self._rebuilt == was_rebuilt:
                return found
        except SourceError:
            # The mark is read first, since another thread's rebuild sets the flag and then removes the mark.
            if was_rebuilt or not (self._damage_mark.exists() or self._rebuilt):
                raise
        with self._rebuild_lock, self._lock, self.reading():
            if not self._rebuilt:
                self._progress("Rebuilding the damaged index", 0, None)
                self._rebuild()
        with self.reading():
            return read()

    def _rebuild(self) -> Update:
        self._rebuilt = True
        self.close()
        self._start_afresh()
        return self._update()

    def update(self, originals: CitedSources, may_be_empty: bool = False, seconds: float = math.inf) -> Update:
        """Read what is new or changed, for at most about so many seconds, and forget what is gone. Embeds nothing."""
        self._originals, self._deadline = originals, time.monotonic() + seconds
        with self._lock, self.reading():
            update = self._update_if_sound() or self._rebuild()
        self._deadline = math.inf  # a later rebuild has to read everything
        if not (update.notes or update.postponed or may_be_empty):
            raise EmptyVaultError(self._why_empty(update))
        return update

    def _update_if_sound(self) -> Update | None:
        """Update the index, or return None if it is damaged."""
        try:
            return None if self._has_lost_keywords() else self._update()
        except sqlite3.Error as error:
            if is_damage(error):
                return None
            raise

    def _has_lost_keywords(self) -> bool:
        return not self.keywords.size and bool(self.catalogue.count("passages"))

    def _update(self) -> Update:
        self._commit(dict.fromkeys(self._waiting_for_ocr()))
        scan, known = self._scan(), self.catalogue.stamps()
        stale, gone = _stale_paths(scan, known), [path for path in known if path not in scan.stamps]
        before = self.catalogue.files(path for path in stale + gone if path in known)
        self._commit(dict.fromkeys(gone))
        # A file that is known may only have been touched, so it is not parsed ahead.
        sizes = {path: scan.sizes[path] for path in stale if path not in known}
        with closing(ReadAhead(self.vault, sizes, self._progress)) as ahead:
            ahead.start()
            read = ((path, self._read(path, scan.stamps[path], before.get(path), ahead.take(path))) for path in stale)
            done = self._store_files(read, len(stale), scan.stamps)
        update = self._summarise(scan, before, self.catalogue.files(stale))
        update.postponed = len(stale) - done
        return update

    def _scan(self) -> Scan:
        scan = Scan(self.vault, self._ignore)
        if self.library:
            scan.add_library(self.library.path, self.library.files_elsewhere())
            if faults := self.library.faults:
                scan.skipped[self.library.path.name] = f"{PARTLY_READ}{listed(faults[:5])} cannot be used"
        return scan

    def _waiting_for_ocr(self) -> list[str]:
        """Return the scans that were met before OCR was installed, if it is now."""
        scans = [path for path, reason in self.catalogue.skipped().items() if OCR_ADVICE in reason]
        return scans if scans and has_ocr() else []

    def status(self) -> tuple[int, int]:
        """Return how many files the vault has, and how many of them an update would read."""
        scan = self._scan()
        with self.reading():
            known = {} if self._has_lost_keywords() else self.catalogue.stamps()
        return len(scan.stamps), len(_stale_paths(scan, known))

    def _store_files(self, read: Iterable[tuple[str, IndexedFile | None]], total: int, stamps: dict[str, str]) -> int:
        """Store the files as they are read, until the deadline. Return how many there were."""
        batch: dict[str, IndexedFile | None] = {}
        for done, (path, file) in enumerate(read, 1):
            batch[path] = file
            self._progress("Reading notes", done, total)
            is_late = time.monotonic() > self._deadline
            if len(batch) == _FILES_PER_COMMIT or done == total or is_late:
                self._commit_by_halves({path: file for path, file in batch.items() if file})
                self.catalogue.restamp({path: stamps[path] for path, file in batch.items() if not file})
                batch = {}
            if is_late:
                return done
        return total

    def _read(self, path: str, stamp: str, known: IndexedFile | None, parsed: Answer) -> IndexedFile | None:
        """Read a file. Return None if its content is what the index already holds."""
        try:
            content = read_bytes(self.vault / path)
        except UnreadableError as error:
            return IndexedFile("", "", f"cannot be opened: {error}")  # no stamp, so it is tried again
        file = IndexedFile(stamp, digest(content))
        if known and known.content == file.content:
            return None
        if parsed and parsed[0] == file.content:  # else it was edited since
            file.packed = parsed[1]
        if self.library and path == str(self.library.path):
            return IndexedFile(stamp, file.content, notes=self.library.abstracts())
        try:
            file.notes, file.members = read_notes(path, content, self._originals, file.packed)
            unread = next((note.document.metadata.unread for note in file.notes if note.source.location == path), "")
            if unread:
                file.skipped = PARTLY_READ + unread
            elif not file.notes:
                file.skipped = SkipReason.REPORT
        except UnreadableError as error:
            file.skipped = str(error)
        return file

    def _commit_by_halves(self, files: dict[str, IndexedFile]) -> None:
        """Store the files. If one cannot be stored, find it by halving, and store the others."""
        try:
            return self._commit(files)
        except Exception as error:
            # tantivy raises ValueError for a full disk too.
            if isinstance(error, sqlite3.Error | OSError) or is_damage(error) or "os error" in str(error).lower():
                raise
            reason = f"it could not be stored ({error!r:.200})"
        # Only out here has the traceback let go of the keyword index's writer.
        paths = list(files)
        if len(paths) == 1:
            return self._commit({paths[0]: IndexedFile("", "", reason)})
        for half in (paths[::2], paths[1::2]):
            self._commit_by_halves({path: files[path] for path in half})
        return None

    def _commit(self, files: Mapping[str, IndexedFile | None]) -> None:
        # After a crash between these, the catalogue has no entry for the files, so they are read again;
        # until then a search drops their keyword hits.
        if files:
            self.catalogue.replace({path: IndexedFile("", "", "being indexed") for path in files})
            self.keywords.replace({path: file.notes if file else [] for path, file in files.items()})
            self.catalogue.replace(files)

    def _summarise(self, scan: Scan, before: dict[str, IndexedFile], after: dict[str, IndexedFile]) -> Update:
        """Count what changed. `before` and `after` hold only the files that were read or removed."""
        old = {path: file.content for path, file in before.items() if not file.skipped}
        new = {path: file.content for path, file in after.items() if not file.skipped}
        gone = [old[path] for path in old.keys() - new.keys()]
        come = [new[path] for path in new.keys() - old.keys()]
        renamed = len(set(gone) & set(come))
        read_in_vain, harmless = self.catalogue.skipped(), set(SkipReason)
        skipped = dict(sorted((scan.skipped | read_in_vain).items()))
        return Update(
            notes=len(scan.stamps) - sum(not reason.startswith(PARTLY_READ) for reason in read_in_vain.values()),
            passages=self.catalogue.count("passages"),
            added=len(come) - renamed,
            changed=sum(old[path] != new[path] for path in old.keys() & new.keys()),
            renamed=renamed,
            removed=len(gone) - renamed,
            rebuilt=self._rebuilt,
            skipped=skipped,
            unreadable=[path for path, reason in skipped.items() if reason not in harmless],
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
        return (note, note.passages[int(number)]) if note and int(number) < len(note.passages) else None

    def unembedded(self, limit: int = -1) -> list[str]:
        with self.reading():
            return self.vectors.missing(limit)

    def embed(self, keys: Sequence[str]) -> None:
        """Compute and keep the vectors of these passages."""
        if not keys or not (embedder := self.models.embedder):
            return
        for start in range(0, len(keys), _PASSAGES_PER_COMMIT):
            found = filter(None, map(self.passage, keys[start : start + _PASSAGES_PER_COMMIT]))
            texts = [note.in_context(passage) for note, passage in found]
            self.vectors.add(texts, embedder.embed(texts))
            if len(keys) > _PASSAGES_PER_COMMIT:
                self._progress("Embedding passages", min(start + _PASSAGES_PER_COMMIT, len(keys)), len(keys))

    def embed_for(self, seconds: float, at_once: int) -> None:
        """Embed what has no vector yet, for at most about so many seconds. `at_once` passages use as many cores."""
        deadline, keys = time.monotonic() + seconds, self.unembedded()
        total = self.catalogue.count("passages")
        for start in range(0, len(keys), at_once):
            if time.monotonic() >= deadline or not self.models.embedder:
                return
            self._progress("Embedding passages", total - len(keys) + start, total)
            batch = keys[start : start + at_once]
            embedded = self.vectors.of(batch)  # meanwhile, by a search or another process
            self.embed([key for key in batch if key not in embedded])

    def embed_all(self) -> None:
        """Embed what has no vector yet, and leave the vectors ready to load."""
        self.read_with_repair(lambda: self.embed(self.unembedded()))
        self.read_with_repair(lambda: self.vectors.tidy())
