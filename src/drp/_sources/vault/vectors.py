"""The vectors of a vault's passages.

The table `vectors` holds each by its model and the digest of its text, so an edit costs only the passages it touched.
That table is slow to read whole, so `shelves` holds them again in a few hundred blocks, by the first
characters of the passage's key. A shelf is packed once all its passages have vectors, and unpacked
in the transaction that changes any of them. Only unpacked shelves are ever searched for gaps.
"""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

import numpy as np

from drp._models import Array
from drp._records import digest
from drp._sources.vault.database import IndexDatabase

_NAME_LENGTH = 2  # characters of a key that name its shelf
# CROSS JOIN fixes the order: shelves first, then a range of the index on keys.
_SHELVED = """
FROM shelves s CROSS JOIN passages p ON p.key BETWEEN s.name AND s.name || char(0x10FFFF)
LEFT JOIN vectors v ON v.model = ? AND v.text = p.text
"""


def unpack_shelves(connection: sqlite3.Connection, keys: Iterable[str]) -> None:
    names = {(key[:_NAME_LENGTH],) for key in keys}
    connection.executemany("INSERT OR REPLACE INTO shelves (name) VALUES (?)", names)


def discard_passages(connection: sqlite3.Connection, passages: Sequence[tuple[str, str]]) -> None:
    """Mark passages, given as keys and text digests, as gone. Their vectors stay until `tidy`: text may have moved."""
    unpack_shelves(connection, (key for key, _ in passages))
    connection.executemany("INSERT OR IGNORE INTO discarded VALUES (?)", [(text,) for _, text in passages])


class Vectors:
    """The vectors in one index. `model` is the English embedder, which embeds every passage."""

    def __init__(self, database: IndexDatabase, model: str) -> None:
        self._db, self._model = database, model
        self._matrix_at = lru_cache(maxsize=1)(lambda _version: self._read_matrix())

    def missing(self, limit: int) -> list[str]:
        """Return the keys of passages that have no vector; all of them if the limit is negative."""
        sql = f"SELECT p.key {_SHELVED} WHERE s.model IS NOT ? AND v.text IS NULL LIMIT ?"
        return [key for (key,) in self._db.rows(sql, self._model, self._model, limit)]

    def add(self, texts: Sequence[str], vectors: Array) -> None:
        self._insert(self._model, texts, vectors.astype(np.float16))

    def of(self, keys: Iterable[str]) -> dict[str, Array]:
        """Return the vectors of those of the passages that have one, by key."""
        sql = "SELECT vector FROM passages p JOIN vectors v ON v.model = ? AND v.text = p.text WHERE p.key = ?"
        found = {}
        for key in keys:
            for (vector,) in self._db.rows(sql, self._model, key):
                found[key] = np.frombuffer(vector, np.float16)
        return found

    def cached(self, model: str, embed: Callable[[Sequence[str]], Array], texts: Sequence[str]) -> Array:
        """Return the texts' vectors by another model, and embed and store the ones that are new."""
        label = f"{model} float32"  # these are few, so they are not rounded to half their size
        found = {}
        sql = "SELECT vector FROM vectors WHERE model = ? AND text = ?"
        for text in texts:
            for (vector,) in self._db.rows(sql, label, digest(text)):
                found[text] = np.frombuffer(vector, np.float32)
        if new := [text for text in dict.fromkeys(texts) if text not in found]:
            vectors = embed(new)
            self._insert(label, new, vectors)
            found.update(zip(new, vectors, strict=True))
        return np.array([found[text] for text in texts])

    def _insert(self, model: str, texts: Sequence[str], vectors: Array) -> None:
        rows = [(model, digest(text), vector.tobytes()) for text, vector in zip(texts, vectors, strict=True)]
        with self._db.writing() as connection:
            connection.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    def matrix(self) -> tuple[list[str], Array]:
        """Return the keys of all passages that have a vector, in order, and a matrix with a row for each."""
        return self._matrix_at(self._db.version())

    def _read_matrix(self) -> tuple[list[str], Array]:
        keys: list[str] = []
        floats = bytearray()  # grown in place; joining the blocks at the end would hold them twice
        for (name,) in self._db.rows("SELECT name FROM shelves ORDER BY name"):
            packed = self._db.rows("SELECT keys, vectors FROM shelves WHERE name = ? AND model = ?", name, self._model)
            lines, vectors = packed[0] if packed else self._pack(name)
            keys += lines.splitlines()
            floats += np.frombuffer(vectors, np.float16).astype(np.float32).tobytes()
        if not keys:
            return [], np.empty(0)
        return keys, np.frombuffer(floats, np.float32).reshape(len(keys), -1)

    def tidy(self) -> None:
        """Drop the vectors of texts that are gone, and pack the shelves so that no run has to."""
        if self._db.rows("SELECT 1 FROM discarded LIMIT 1"):
            with self._db.writing() as connection:
                connection.execute("DELETE FROM discarded WHERE text IN (SELECT text FROM passages)")
                connection.execute("DELETE FROM vectors WHERE text IN discarded")
                connection.execute("DELETE FROM discarded")
        for (name,) in self._db.rows("SELECT name FROM shelves WHERE model IS NOT ?", self._model):
            self._pack(name)

    def _pack(self, name: str) -> tuple[str, bytes]:
        """Return the shelf's keys, a line each, and their vectors. The shelf is stored only if none is missing."""
        with self._db.writing() as connection:
            sql = f"SELECT p.key, v.vector {_SHELVED} WHERE s.name = ?"
            rows = dict(connection.execute(sql, (self._model, name)))
            keys = sorted(key for key, vector in rows.items() if vector)
            shelf = "\n".join(keys), b"".join(rows[key] for key in keys)
            if len(keys) == len(rows):
                connection.execute("INSERT OR REPLACE INTO shelves VALUES (?, ?, ?, ?)", (name, self._model, *shelf))
        return shelf
