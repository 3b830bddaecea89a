"""A vault's index: what it holds, and keeping it open between searches."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from drp._models import Models
from drp._records import Progress, Record
from drp._settings import Settings, load_settings
from drp._sources.vault import Index, check_vault
from drp._sources.vault.notes import CitedSources
from drp._text.words import flat

if TYPE_CHECKING:
    from drp._store import Store


class IndexContents(Record):
    vault: str
    notes: list[str]
    passages: int
    unembedded: int  # passages
    unreadable: dict[str, str]  # files that should have been read, with the reason
    left_out: dict[str, str]  # files and folders that are not meant to be

    def matching(self, words: str) -> "IndexContents":
        """Return a copy with only the paths that hold these words."""
        wanted = flat(words).casefold()

        def keep(paths: dict[str, str]) -> dict[str, str]:
            return {path: reason for path, reason in paths.items() if wanted in flat(path).casefold()}

        notes = list(keep(dict.fromkeys(self.notes, "")))
        return self.replace(notes=notes, unreadable=keep(self.unreadable), left_out=keep(self.left_out))


@contextmanager
def lazy_originals() -> Iterator[CitedSources]:
    """Yield a function that returns what a saved report cites. It opens the store, which is slow, only if called."""
    with ExitStack() as stack:

        @cache
        def store() -> "Store":
            from drp._store import Store

            return stack.enter_context(Store())

        yield lambda run_id: store().cited(run_id)


def index_contents(vault: Path | None, store: "Store") -> IndexContents:
    """Pick up any edits, as a run would, and return what the index then holds."""
    settings, folder = load_settings(), check_vault(vault)
    with closing(Index(folder, settings, Models(settings, lambda *_: None), lambda *_: None)) as index:
        update = index.update(store.cited)
        unreadable = {path: update.skipped[path] for path in update.unreadable}
        return IndexContents(
            vault=str(folder),
            notes=sorted(index.catalogue.stamps().keys() - update.skipped.keys(), key=str.casefold),
            passages=update.passages,
            unembedded=len(index.unembedded()),
            unreadable=unreadable,
            left_out={path: reason for path, reason in update.skipped.items() if path not in unreadable},
        )


class OpenIndex:
    """Keeps the vectors and the parsed notes in memory for as long as nothing changes."""

    def __init__(self, vault: Path | None, originals: CitedSources) -> None:
        self._vault, self._originals = vault, originals
        self._lock = threading.Lock()
        self._index: Index | None = None
        self._settings = Settings()
        self._progress: Progress = lambda *_: None
        self._updated = -math.inf

    @contextmanager
    def current(self, progress: Progress, max_age: float = 0.0) -> Iterator[tuple[Index, Settings]]:
        """Yield the index to one caller at a time, with every edit that is older than `max_age` seconds."""
        with self._lock:
            self._progress = progress
            if not self._index or time.monotonic() - self._updated >= max_age:
                began = time.monotonic()
                self._index = self._reuse_or_open()
                self._index.update(self._originals)
                self._updated = began
            yield self._index, self._settings

    def _reuse_or_open(self) -> Index:
        index, settings, folder = self._index, load_settings(), check_vault(self._vault)
        # A model that was missing gets another try.
        if index and settings == self._settings and not (index.is_outdated or index.models.missing):
            return index
        self.close()
        self._settings = settings
        return Index(folder, settings, Models(settings, self._forward_progress), self._forward_progress)

    def _forward_progress(self, label: str, done: int, total: int | None) -> None:
        self._progress(label, done, total)

    def close(self) -> None:
        if self._index:
            self._index.close()
            self._index = None
