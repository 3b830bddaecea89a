"""The index's SQLite file, which threads and processes share."""

import sqlite3
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import ValidationError

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, stamp TEXT, content TEXT, skipped TEXT);
CREATE TABLE IF NOT EXISTS notes (path TEXT, id TEXT, digest TEXT, source TEXT, document BLOB);
CREATE TABLE IF NOT EXISTS passages (path TEXT, key TEXT, text TEXT);
CREATE TABLE IF NOT EXISTS members (path TEXT, nexus TEXT, id TEXT, is_only_cited INTEGER);
CREATE TABLE IF NOT EXISTS tags (path TEXT, id TEXT, tag TEXT);
CREATE TABLE IF NOT EXISTS dates (path TEXT, key TEXT, first TEXT, last TEXT, kind TEXT);
CREATE TABLE IF NOT EXISTS vectors (model TEXT, text TEXT, vector BLOB, PRIMARY KEY (model, text));
CREATE TABLE IF NOT EXISTS shelves (name TEXT PRIMARY KEY, model TEXT, keys TEXT, vectors BLOB);
CREATE TABLE IF NOT EXISTS discarded (text TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS embeds (path TEXT, id TEXT, place TEXT, note TEXT, part TEXT);
CREATE TABLE IF NOT EXISTS block_ids (path TEXT, id TEXT, digest TEXT, part TEXT);
CREATE INDEX IF NOT EXISTS embeds_by_path ON embeds (path);
CREATE INDEX IF NOT EXISTS block_ids_by_path ON block_ids (path);
CREATE INDEX IF NOT EXISTS files_skipped ON files (path, skipped) WHERE skipped != '';
CREATE INDEX IF NOT EXISTS notes_by_path ON notes (path);
CREATE INDEX IF NOT EXISTS members_by_path ON members (path);
CREATE INDEX IF NOT EXISTS tags_by_path ON tags (path);
CREATE INDEX IF NOT EXISTS dates_by_path ON dates (path);
CREATE INDEX IF NOT EXISTS notes_by_id ON notes (id);
CREATE INDEX IF NOT EXISTS passages_by_path ON passages (path);
CREATE INDEX IF NOT EXISTS passages_by_key ON passages (key, text);
"""


class IndexDatabase:
    """One connection to the index, used by one thread at a time."""

    def __init__(self, path: Path) -> None:
        self._connection = sqlite3.connect(path, timeout=60, check_same_thread=False)
        self._lock = threading.Lock()
        self._path, self._inode = path, path.stat().st_ino
        try:
            self._connection.executescript(_SCHEMA)
        except sqlite3.Error:
            self.close()  # Windows will not delete a damaged file that is still open
            raise

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @property
    def is_replaced(self) -> bool:
        """Whether the open file has been deleted, whether or not another has its name now."""
        return not self._path.exists() or self._path.stat().st_ino != self._inode

    def version(self) -> tuple[int, int]:
        """Return a value that changes with every write, by this connection or another."""
        return self.rows("PRAGMA data_version")[0][0], self._connection.total_changes

    def rows(self, sql: str, *values: str | int) -> list[Any]:
        with self._lock:
            return self._connection.execute(sql, values).fetchall()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Open a transaction that shuts other writers out from its start, so that what it reads stays true."""
        with self._lock, self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield self._connection


def is_damage(error: Exception) -> bool:
    """Return whether the error shows a damaged index. A rebuild would not mend a full disk or a busy file."""
    code = getattr(error, "sqlite_errorname", "")
    is_garbled = isinstance(error, zlib.error | ValidationError) or str(error).startswith("Could not decode")
    return is_garbled or code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
