"""The vault as a source."""

import sqlite3
import threading
from collections.abc import Mapping

import numpy as np

from drp._errors import SourceError
from drp._inference import Array
from drp._records import Document, Hits, Query, Source
from drp._sources.ranking import Ranking
from drp._sources.vault.index import Index

_EMBED_WITHOUT_ASKING = 120  # passages; a few seconds' work. More waits for `drp index`.


class Vault:
    def __init__(self, index: Index, weights: Mapping[str, float]) -> None:
        self._index, self._weights = index, weights
        self._lock = threading.Lock()
        self._vectors: dict[str, Array] | None = None
        self._matrix: Array | None = None  # only once every passage has a vector

    def search(self, query: Query) -> Hits:
        index = self._index
        try:
            return Ranking(index.keywords, index.models, index.passage, self._searchable, self._weighted).hits(query)
        except (ValueError, sqlite3.Error) as error:
            raise SourceError(f"its index could not be read ({error})") from error

    def read(self, source: Source) -> Document:
        if note := self._index.note(source.id, source.digest):
            return note.document
        raise SourceError(f"{source.location} changed while it was being read")

    def _weighted(self, source: Source) -> Source:
        weight = self._weights.get(source.type, self._weights["working"])
        return source.but(weight=weight) if source.source_class == "VAULT" else source

    def _searchable(self, candidates: list[str]) -> tuple[list[str], Array]:
        """Every passage if all are embedded, else the candidates: never whatever happens to have a vector."""
        with self._lock:
            if self._vectors is None:
                self._vectors = self._load()
            if self._matrix is not None:
                return list(self._vectors), self._matrix
            self._vectors |= self._index.embed([key for key in candidates if key not in self._vectors])
            keys = [key for key in candidates if key in self._vectors]
            return keys, np.array([self._vectors[key] for key in keys], np.float32)

    def _load(self) -> dict[str, Array]:
        missing = self._index.unembedded()
        if len(missing) > _EMBED_WITHOUT_ASKING:
            return self._index.vectors()
        self._index.embed(missing)
        vectors = self._index.vectors()
        self._matrix = np.array(list(vectors.values()), np.float32)
        return vectors
