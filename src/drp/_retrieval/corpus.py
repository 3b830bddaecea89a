"""The passages that a search ranks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from drp._documents.passages import Passage
from drp._models import Array, Models
from drp._records import Source
from drp._retrieval.keywords import KeywordIndex
from drp._retrieval.work import Work

_EMBED_ALL = 60  # fetched passages; of more, only the candidates by keyword are embedded


class VectorCache(Protocol):
    def cached(self, model: str, embed: Callable[[Sequence[str]], Array], texts: Sequence[str]) -> Array: ...


@dataclass(frozen=True)
class Corpus:
    """A vault or a set of fetched works, as the ranker sees it."""

    keywords: KeywordIndex
    passage: Callable[[str], tuple[Work, Passage] | None]  # by key
    nearest: Callable[[Array, int], list[str]]  # to a vector; none unless every passage is embedded
    vectors: Callable[[list[str]], Array]
    weighted: Callable[[Source], Source] = lambda source: source
    favour: Mapping[str, float] = field(default_factory=dict)  # what a work's passages gain in score
    is_lasting: bool = True  # a vault, rather than what one search fetched
    has_key_sentences: bool = True  # whether hits get them, at the cost of embedding each sentence
    vector_cache: VectorCache | None = None  # keeps the multilingual embedder's vectors between runs


def corpus_of(works: Sequence[Work], models: Models) -> Corpus:
    """Return works that were just fetched as a corpus, indexed in memory."""
    distinct = {work.source.id: work for work in works}
    passages: dict[str, tuple[Work, Passage]] = {}
    for work in distinct.values():
        passages |= {work.key(n): (work, passage) for n, passage in enumerate(work.passages)}
    keywords = KeywordIndex(None)
    keywords.replace({name: [work] for name, work in distinct.items()})

    def vectors(keys: list[str]) -> Array:
        assert models.embedder is not None
        return models.embedder.embed([work.in_context(passage) for work, passage in map(passages.__getitem__, keys)])

    def nearest(_: Array, __: int) -> list[str]:
        return list(passages) if len(passages) <= _EMBED_ALL else []

    return Corpus(keywords, passages.get, nearest, vectors, is_lasting=False)
