"""A vault's index that stays open between searches."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from drp._models import Models
from drp._records import Progress
from drp._settings import Settings, load_settings
from drp._sources.vault import Index, check_vault
from drp._sources.vault.notes import Originals


class OpenIndex:
    """Keeps the vectors and the parsed notes in memory for as long as nothing changes."""

    def __init__(self, vault: Path | None, originals: Originals) -> None:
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
