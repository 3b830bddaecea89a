"""What the index knows of each file: its notes as they were read, and their passages."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from drp._documents.embeds import embeds_of
from drp._records import Document, Period, Source, digest
from drp._retrieval.work import Work
from drp._sources.vault.database import IndexDatabase
from drp._sources.vault.notes import Member
from drp._sources.vault.vectors import discard_passages, unpack_shelves
from drp._text.calendar import days, periods_mentioned


@dataclass
class IndexedFile:
    stamp: str  # changes when the file does; see Scan
    content: str  # a digest
    skipped: str = ""  # why, if it was not read or only in part
    notes: list[Work] = field(default_factory=list)
    members: list[Member] = field(default_factory=list)
    packed: bytes = b""  # its own Document, where that is at hand


class Catalogue:
    def __init__(self, database: IndexDatabase) -> None:
        self._db = database

    def stamps(self) -> dict[str, str]:
        return dict(self._db.rows("SELECT path, stamp FROM files"))

    def files(self, paths: Iterable[str]) -> dict[str, IndexedFile]:
        """Return those of the files that the index knows, without their notes."""
        sql = "SELECT stamp, content, skipped FROM files WHERE path = ?"
        return {path: IndexedFile(*row) for path in paths for row in self._db.rows(sql, path)}

    def skipped(self) -> dict[str, str]:
        return dict(self._db.rows("SELECT path, skipped FROM files WHERE skipped != ''"))

    def replace(self, files: Mapping[str, IndexedFile | None]) -> None:
        """Store these files in one transaction. None removes a file."""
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
        """Return a note as it is now: at the same path, or else unchanged at another."""
        sql = "SELECT id, digest FROM notes WHERE id = ? OR digest = ? ORDER BY id != ?"
        rows = self._db.rows(sql, source.id, source.digest, source.id)
        return self.note(*rows[0]) if rows else None

    def sources(self) -> list[Source]:
        return [Source.model_validate_json(row[0]) for row in self._db.rows("SELECT source FROM notes ORDER BY path")]

    def members(self) -> list[Member]:
        return [Member(*row) for row in self._db.rows("SELECT nexus, id, is_only_cited FROM members")]

    def tags(self) -> list[tuple[str, str]]:
        """Return each note's id with each of its tags."""
        return self._db.rows("SELECT id, tag FROM tags")

    def embeds(self) -> list[tuple[str, str, str, str]]:
        """Return each embed's host by id, its title and headings there, and the note and part that it shows."""
        return self._db.rows("SELECT id, place, note, part FROM embeds ORDER BY path, rowid")

    def holding_block(self, part: str) -> Work | None:
        rows = self._db.rows("SELECT id, digest FROM block_ids WHERE part = ? ORDER BY path", part)
        return self.note(*rows[0]) if rows else None

    def passages(self) -> list[str]:
        """Return the keys of all passages, in the order of the files."""
        return [row[0] for row in self._db.rows("SELECT key FROM passages ORDER BY path, rowid")]

    def dated(self, period: Period) -> list[tuple[str, str]]:
        """Return the keys of a period's passages, the earliest first, each with the kind of its date."""
        sql = "SELECT key, kind FROM dates WHERE first >= ? AND last <= ? ORDER BY first, path, rowid"
        return self._db.rows(sql, str(period.first), str(period.last))

    def undated(self) -> list[str]:
        sql = "SELECT key FROM passages WHERE key NOT IN (SELECT key FROM dates WHERE kind != 'mention')"
        return [row[0] for row in self._db.rows(sql)]

    def count(self, table: str) -> int:
        return int(self._db.rows(f"SELECT count(*) FROM {table}")[0][0])


def _delete(connection: sqlite3.Connection, path: str) -> None:
    if passages := connection.execute("SELECT key, text FROM passages WHERE path = ?", (path,)).fetchall():
        discard_passages(connection, passages)
    for table in ("files", "notes", "passages", "members", "tags", "dates", "embeds", "block_ids"):
        connection.execute(f"DELETE FROM {table} WHERE path = ?", (path,))


def _insert(connection: sqlite3.Connection, path: str, file: IndexedFile) -> None:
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
        if source.source_class == "VAULT":
            tags = [(path, source.id, tag) for tag in note.document.metadata.tags]
            connection.executemany("INSERT INTO tags VALUES (?, ?, ?)", tags)
            dates = [(path, key, str(period.first), str(period.last), kind) for key, period, kind in _dates(note)]
            connection.executemany("INSERT INTO dates VALUES (?, ?, ?, ?, ?)", dates)
            connection.executemany("INSERT INTO embeds VALUES (?, ?, ?, ?, ?)", [(path, *row) for row in _embeds(note)])
            ids = [(path, source.id, source.digest, f"^{block.id}") for block in note.document.blocks if block.id]
            connection.executemany("INSERT INTO block_ids VALUES (?, ?, ?, ?)", ids)


def _embeds(note: Work) -> Iterator[tuple[str, str, str, str]]:
    for embed in embeds_of(note.document):
        if embed.note:
            place = " > ".join(dict.fromkeys(filter(None, [note.source.title, *embed.headings])))
            yield note.source.id, place, embed.note, embed.part


def _dates(note: Work) -> Iterator[tuple[str, Period, str]]:
    """Yield each passage's key with its dates: as a journal's entry, by the note's property, or as a mention."""
    for number, passage in enumerate(note.passages):
        key = note.key(number)
        if entry := note.entry_period(passage):
            yield key, entry, "entry"
            continue  # the dates in a daily note are mostly links to the days around it
        if note.source.date:
            yield key, days(note.source.date), "property"
        for mentioned in periods_mentioned("\n".join([*note.place(passage), passage.text])):
            yield key, mentioned, "mention"
