"""What the index knows of each file: its notes as they were read, and their passages' vectors."""

import sqlite3
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from drp._records import Document, Source, digest
from drp._sources.work import Work

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, stamp TEXT, content TEXT, skipped TEXT);
CREATE TABLE IF NOT EXISTS notes (path TEXT, id TEXT, digest TEXT, source TEXT, document BLOB);
CREATE TABLE IF NOT EXISTS passages (path TEXT, key TEXT, text TEXT);
CREATE TABLE IF NOT EXISTS vectors (model TEXT, text TEXT, vector BLOB, PRIMARY KEY (model, text));
CREATE INDEX IF NOT EXISTS notes_by_path ON notes (path);
CREATE INDEX IF NOT EXISTS notes_by_id ON notes (id);
CREATE INDEX IF NOT EXISTS passages_by_path ON passages (path);
"""
_WITH_VECTORS = "FROM passages p LEFT JOIN vectors v ON v.model = ? AND v.text = p.text"


@dataclass
class File:
    stamp: str
    content: str  # a digest
    skipped: str = ""
    notes: list[Work] = field(default_factory=list)


class Catalogue:
    """Vectors are kept by the digest of their text, so an edit costs only the passages that it touched."""

    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path, timeout=60, check_same_thread=False)
        self._lock = threading.Lock()
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def files(self) -> dict[str, File]:
        return {path: File(*rest) for path, *rest in self._rows("SELECT path, stamp, content, skipped FROM files")}

    def replace(self, files: Mapping[str, File | None]) -> None:
        with self._lock, self._db:
            for path, file in files.items():
                for table in ("files", "notes", "passages"):
                    self._db.execute(f"DELETE FROM {table} WHERE path = ?", (path,))
                if file:
                    self._insert(path, file)

    def _insert(self, path: str, file: File) -> None:
        self._db.execute("INSERT INTO files VALUES (?, ?, ?, ?)", (path, file.stamp, file.content, file.skipped))
        for note in file.notes:
            source = note.source
            row = (path, source.id, source.digest, source.model_dump_json(), note.document.packed())
            self._db.execute("INSERT INTO notes VALUES (?, ?, ?, ?, ?)", row)
            rows = [(path, note.key(n), digest(note.in_context(p))) for n, p in enumerate(note.passages)]
            self._db.executemany("INSERT INTO passages VALUES (?, ?, ?)", rows)

    def restamp(self, stamps: Mapping[str, str]) -> None:
        self._write("UPDATE files SET stamp = ? WHERE path = ?", [(stamp, path) for path, stamp in stamps.items()])

    def note(self, source_id: str, source_digest: str) -> Work | None:
        rows = self._rows("SELECT source, document FROM notes WHERE id = ? AND digest = ?", source_id, source_digest)
        return Work(Source.model_validate_json(rows[0][0]), Document.unpack(rows[0][1])) if rows else None

    def count(self, table: str) -> int:
        return int(self._rows(f"SELECT count(*) FROM {table}")[0][0])

    def unembedded(self, model: str) -> list[str]:
        return [key for (key,) in self._rows(f"SELECT key {_WITH_VECTORS} WHERE v.text IS NULL", model)]

    def vectors(self, model: str) -> list[tuple[str, bytes]]:
        return sorted(self._rows(f"SELECT key, vector {_WITH_VECTORS} WHERE vector IS NOT NULL", model))

    def add_vectors(self, model: str, texts: Sequence[str], vectors: Iterable[bytes]) -> None:
        rows = [(model, digest(text), vector) for text, vector in zip(texts, vectors, strict=True)]
        self._write("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    def drop_unused_vectors(self) -> None:
        self._write("DELETE FROM vectors WHERE text NOT IN (SELECT text FROM passages)", [()])

    def _rows(self, sql: str, *values: str) -> list[Any]:
        with self._lock:
            return self._db.execute(sql, values).fetchall()

    def _write(self, sql: str, rows: Sequence[tuple[Any, ...]]) -> None:
        with self._lock, self._db:
            self._db.executemany(sql, rows)
