"""The vault as a source."""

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
        self._is_loaded = False
        self._all: tuple[list[str], Array] | None = None  # only once every passage has a vector

    def search(self, query: Query) -> Hits:
        index = self._index
        with index.reading():
            return Ranking(index.keywords, index.models, index.passage, self._searchable, self._weighted).hits(query)

    def read(self, source: Source) -> Document:
        with self._index.reading():
            if note := self._index.note(source.id, source.digest):
                return note.document
        raise SourceError(f"{source.location} changed while it was being read")

    def _weighted(self, source: Source) -> Source:
        weight = self._weights.get(source.type, self._weights["working"])
        return source.but(weight=weight) if source.source_class == "VAULT" else source

    def _searchable(self, candidates: list[str]) -> tuple[list[str], Array]:
        """Every passage if all are embedded, else the candidates: never whatever happens to have a vector."""
        with self._lock:
            if not self._is_loaded:
                self._all, self._is_loaded = self._load(), True
            return self._all or self._on_demand(candidates)

    def _load(self) -> tuple[list[str], Array] | None:
        missing = self._index.unembedded(_EMBED_WITHOUT_ASKING + 1)
        if len(missing) > _EMBED_WITHOUT_ASKING:
            return None
        self._index.embed(missing)
        return self._index.vectors.matrix()

    def _on_demand(self, candidates: list[str]) -> tuple[list[str], Array]:
        known = self._index.vectors.of(candidates)
        self._index.embed([key for key in candidates if key not in known])
        vectors = self._index.vectors.of(candidates)
        return list(vectors), np.array(list(vectors.values()), np.float32)
