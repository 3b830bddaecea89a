"""Vault search: keyword and embedding ranks fused, then weighted by provenance."""

import sqlite3
import threading
from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np

from drp._errors import SourceError
from drp._evidence.relevance import rarest_term
from drp._inference import Array
from drp._records import Document, Hit, Hits, Query, Source
from drp._sources.vault.index import Index
from drp._sources.vault.keywords import passage_key
from drp._text.words import subject_terms, term_set

_CANDIDATES = 40
_HITS = 24
_HITS_PER_SOURCE = 6
_EMBED_WITHOUT_ASKING = 120  # passages; a few seconds' work. More waits for `drp index`.
_EMBED_ON_DEMAND = 16  # of each query's candidates, while the rest waits
_FUSION_OFFSET = 10
_DENSE_SHARE = 0.6


class Vault:
    def __init__(self, index: Index, weights: Mapping[str, float]) -> None:
        self._index, self._weights = index, weights
        self._lock = threading.Lock()
        self._vectors: dict[str, Array] | None = None
        self._matrix: Array | None = None  # only once every passage has a vector

    def search(self, query: Query) -> Hits:
        try:
            by_keyword = self._index.keywords.search(query, _CANDIDATES)
            scores = _fuse({1.0: by_keyword, _DENSE_SHARE: self._by_meaning(query, by_keyword)})
            rarity = self._index.keywords.rarity(subject_terms(f"{query.text} {query.topic} {query.context}"))
            weighted = sorted(self._hits(self._with_openings(scores, query, rarity), query), key=lambda pair: -pair[0])
        except (ValueError, sqlite3.Error) as error:
            raise SourceError(f"its index could not be read ({error})") from error
        return Hits(hits=_varied([hit for _, hit in weighted]), rarity=rarity)

    def read(self, source: Source) -> Document:
        if note := self._index.note(source.id, source.digest):
            return note.document
        raise SourceError(f"{source.location} changed while it was being read")

    def _with_openings(self, scores: dict[str, float], query: Query, rarity: Mapping[str, float]) -> dict[str, float]:
        """A note named after what is asked opens with its gist, which no ranking by passage can know."""
        asked, rarest = subject_terms(query.text), rarest_term(query.topic or query.text, rarity)
        scores = dict(scores)
        for key in sorted(scores, key=lambda key: -scores[key])[:_HITS]:
            note, _ = self._index.passage(key) or (None, None)
            if note and any(
                (name and name <= asked) or (rarest in name and len(name) <= 5)
                for name in map(term_set, note.source.names)
            ):
                scores[passage_key(note, 0)] = max(scores[key], scores.get(passage_key(note, 0), 0))
        return scores

    def _hits(self, scores: dict[str, float], query: Query) -> Iterator[tuple[float, Hit]]:
        for key, score in scores.items():
            if (found := self._index.passage(key)) and _in_window(found[0].source, query):
                note, passage = found
                source = note.source
                if source.source_class == "VAULT":
                    source = source.but(weight=self._weights.get(source.type, self._weights["working"]))
                yield score * source.weight, Hit(source=source, first=passage.first, end=passage.end)

    def _by_meaning(self, query: Query, candidates: list[str]) -> list[str]:
        if not (embedder := self._index.models.embedder):
            return []
        keys, matrix = self._searchable(candidates[:_EMBED_ON_DEMAND])
        if not keys:
            return []
        similarity = matrix @ embedder.embed([query.text])[0]
        return [keys[i] for i in np.argsort(-similarity, kind="stable")[:_CANDIDATES]]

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


def _fuse(rankings: dict[float, list[str]]) -> dict[str, float]:
    """Reciprocal rank fusion; each ranking is keyed by its say."""
    scores: dict[str, float] = {}
    for share, ranking in rankings.items():
        for rank, key in enumerate(ranking):
            scores[key] = scores.get(key, 0.0) + share / (_FUSION_OFFSET + rank)
    return scores


def _in_window(source: Source, query: Query) -> bool:
    """An undated note is kept: most notes are undated, and a window should not empty the vault."""
    return not source.date or (query.since or source.date) <= source.date <= (query.until or source.date)


def _varied(hits: list[Hit]) -> list[Hit]:
    """The best hits, with one long note kept from crowding out the rest."""
    seen: Counter[str] = Counter()
    first: list[Hit] = []
    overflow: list[Hit] = []
    for hit in hits:
        seen[hit.source.id] += 1
        (first if seen[hit.source.id] <= _HITS_PER_SOURCE else overflow).append(hit)
    return (first + overflow)[:_HITS]
