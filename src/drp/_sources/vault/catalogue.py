"""What the index knows of each file: its notes as they were read, and their passages."""

import sqlite3
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from drp._records import Document, Source, digest
from drp._retrieval.work import Work
from drp._sources.vault.database import Database
from drp._sources.vault.notes import Member
from drp._sources.vault.vectors import discard_passages, unpack_shelves


@dataclass
class File:
    stamp: str
    content: str  # a digest
    skipped: str = ""
    notes: list[Work] = field(default_factory=list)
    members: list[Member] = field(default_factory=list)
    packed: bytes = b""  # its own Document, where that is at hand


class Catalogue:
    def __init__(self, database: Database) -> None:
        self._db = database

    def stamps(self) -> dict[str, str]:
        return dict(self._db.rows("SELECT path, stamp FROM files"))

    def files(self, paths: Iterable[str]) -> dict[str, File]:
        """Those of the paths that it knows, without their notes."""
        sql = "SELECT stamp, content, skipped FROM files WHERE path = ?"
        return {path: File(*row) for path in paths for row in self._db.rows(sql, path)}

    def skipped(self) -> dict[str, str]:
        return dict(self._db.rows("SELECT path, skipped FROM files WHERE skipped != ''"))

    def replace(self, files: Mapping[str, File | None]) -> None:
        with self._db.writing() as connection:
            for path, file in files.items():
                _delete(connection, path)
                if file:
                    _insert(connection, path, file)

    def restamp(self, stamps: Mapping[str, str]) -> None:
        with self._db.writing() as connection:
            connection.executemany("UPDATE files SET stamp = ? WHERE path = ?", [(s, p) for p, s in stamps.items()])

    def note(self, source_id: str, source_digest: str) -> Work | None:
        rows = self._db.rows("SELECT source, document FROM notes WHERE id = ? AND digest = ?", source_id, source_digest)
        return Work(Source.model_validate_json(rows[0][0]), Document.unpack(rows[0][1])) if rows else None

    def successor(self, source: Source) -> Work | None:
        """A note as it is now: at the same path, or else unchanged at another."""
        sql = "SELECT id, digest FROM notes WHERE id = ? OR digest = ? ORDER BY id != ?"
        return next((self.note(*row) for row in self._db.rows(sql, source.id, source.digest, source.id)), None)

    def sources(self) -> list[Source]:
        return [Source.model_validate_json(row[0]) for row in self._db.rows("SELECT source FROM notes ORDER BY path")]

    def members(self) -> list[Member]:
        return [Member(*row) for row in self._db.rows("SELECT nexus, id, is_only_cited FROM members")]

    def count(self, table: str) -> int:
        return int(self._db.rows(f"SELECT count(*) FROM {table}")[0][0])


def _delete(connection: sqlite3.Connection, path: str) -> None:
    if passages := connection.execute("SELECT key, text FROM passages WHERE path = ?", (path,)).fetchall():
        discard_passages(connection, passages)
    for table in ("files", "notes", "passages", "members"):
        connection.execute(f"DELETE FROM {table} WHERE path = ?", (path,))


def _insert(connection: sqlite3.Connection, path: str, file: File) -> None:
    connection.execute("INSERT INTO files VALUES (?, ?, ?, ?)", (path, file.stamp, file.content, file.skipped))
    connection.executemany("INSERT INTO members VALUES (?, ?, ?, ?)", [(path, *member) for member in file.members])
    for note in file.notes:
        source = note.source
        packed = file.packed if file.packed and source.location == path else note.document.packed()
        row = (path, source.id, source.digest, source.model_dump_json(), packed)
        connection.execute("INSERT INTO notes VALUES (?, ?, ?, ?, ?)", row)
        rows = [(path, note.key(n), digest(note.in_context(p))) for n, p in enumerate(note.passages)]
        connection.executemany("INSERT INTO passages VALUES (?, ?, ?)", rows)
        unpack_shelves(connection, [key for _, key, _ in rows])
