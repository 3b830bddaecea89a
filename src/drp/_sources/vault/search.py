"""The vault as a source."""

import threading
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from drp._errors import SourceError
from drp._inference import Array
from drp._records import Document, Hits, Query, Source
from drp._sources.ranking import Ranking
from drp._sources.vault.index import Index
from drp._sources.vault.notes import project_key
from drp._sources.work import Passage, Work

_EMBED_WITHOUT_ASKING = 120  # passages; a few seconds' work. More waits for `drp index`.
_PROJECT_HITS = 8
_FAVOUR, _CITED_FAVOUR = 2.5, 0.7  # log odds


@dataclass(frozen=True)
class Scope:
    """Which part of the vault a run prefers, or keeps to."""

    nexus: str | None = None
    nexus_only: bool = False
    has_copies: bool = True  # whether saved reports bring in the pages and papers that they cite


class Vault:
    def __init__(self, index: Index, weights: Mapping[str, float], scope: Scope | None = None) -> None:
        self._index, self._weights, self._scope = index, weights, scope or Scope()
        self._lock = threading.Lock()
        self._is_loaded = False
        self._all: tuple[list[str], Array] | None = None  # only once every passage has a vector

    @cached_property
    def project(self) -> dict[str, float]:
        """The works of the run's project, each with its favour."""
        scope = self._scope
        members = self._index.mending(lambda: self._index.catalogue.members()) if scope.nexus else []
        mine = sorted((m for m in members if m.nexus == project_key(scope.nexus or "")), key=lambda m: -m.is_only_cited)
        return {
            m.id: _CITED_FAVOUR if m.is_only_cited else _FAVOUR
            for m in mine
            if not (m.is_only_cited and scope.nexus_only)
        }

    def search(self, query: Query) -> Hits:
        project = self.project
        return self._index.mending(lambda: self._search(query, project))

    def _search(self, query: Query, project: dict[str, float]) -> Hits:
        if self._scope.nexus_only:
            return self._ranking(project).hits(query)
        found = self._ranking(None).hits(query)
        if not project:
            return found
        # A search of their own, since in a large vault the project's passages could all be crowded out.
        own = self._ranking(project).hits(query).hits[:_PROJECT_HITS]
        places = {(hit.source.id, hit.first) for hit in own}
        hits = [*own, *(hit for hit in found.hits if (hit.source.id, hit.first) not in places)]
        return found.but(hits=hits, favour={h.source.id: project.get(h.source.id, 0.0) for h in hits})

    def _ranking(self, works: Collection[str] | None) -> Ranking:
        index = self._index
        if works is None:
            return Ranking(index.keywords, index.models, self._passage, self._searchable, self._weighted)

        def vectors(candidates: list[str]) -> tuple[list[str], Array]:
            keys, matrix = self._searchable(candidates)
            rows = [row for row, key in enumerate(keys) if key.split()[0] in works]
            return [keys[row] for row in rows], matrix[rows]

        return Ranking(index.keywords.within(works), index.models, self._passage, vectors, self._weighted)

    def _passage(self, key: str) -> tuple[Work, Passage] | None:
        found = self._index.passage(key)
        return found if found and (self._scope.has_copies or found[0].source.source_class == "VAULT") else None

    def successor(self, source: Source) -> Work | None:
        """A note that an earlier run read, as it is now."""
        note = self._index.mending(lambda: self._index.catalogue.successor(source))
        return note and Work(self._weighted(note.source), note.document)

    def read(self, source: Source) -> Document:
        if note := self._index.mending(lambda: self._index.note(source.id, source.digest)):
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
