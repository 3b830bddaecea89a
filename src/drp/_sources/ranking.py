"""From a query to the best passages: keyword and embedding ranks fused, then weighted by provenance."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from drp._evidence.relevance import rarest_term
from drp._inference import Array, Models
from drp._records import Hit, Hits, Query, Source
from drp._sources.across import Across, language_asked
from drp._sources.keywords import Keywords
from drp._sources.work import Passage, Work
from drp._text.language import ENGLISH
from drp._text.stems import stems
from drp._text.words import subject_terms, term_set

_CANDIDATES = 40
_HITS = 24
_HITS_PER_SOURCE = 6
_EMBED_ON_DEMAND = 16  # of each query's candidates, where not every passage has its vector
_HITS_ABROAD = 8  # of passages in other languages, for an English question
_FUSION_OFFSET = 10
_GREATER_SHARE, _LESSER_SHARE = 1.5, 0.6  # a ranking's say in a fusion, where the other's is 1
_FEEDBACK = 3


@dataclass(frozen=True)
class Ranking:
    keywords: Keywords
    models: Models
    passage: Callable[[str], tuple[Work, Passage] | None]
    # Given the best passages by keyword, the keys and vectors of those to search by meaning.
    vectors: Callable[[list[str]], tuple[list[str], Array]]
    weighted: Callable[[Source], Source] = lambda source: source
    is_lasting: bool = True  # a vault, rather than what one search fetched

    def hits(self, query: Query) -> Hits:
        across = Across(self.keywords, self.models, self.passage, self.is_lasting)
        if (language := language_asked(query)) != ENGLISH:
            return self._in_language(query, language, across)
        found = self._in_english(query)
        if not (self.is_lasting and across.has_other_languages):
            return found
        abroad = self._with_languages(_fuse({1.0: across.nearest_abroad(query.text)[:_HITS_ABROAD]}), query)
        places = {(hit.source.id, hit.first) for hit in abroad}
        return found.but(hits=[*(hit for hit in found.hits if (hit.source.id, hit.first) not in places), *abroad])

    def _in_language(self, query: Query, language: str, across: Across) -> Hits:
        by_keyword = self.keywords.search_in(language, query.text, _CANDIDATES)
        by_meaning = across.nearest(query.text, language, by_keyword[:_EMBED_ON_DEMAND])[:_CANDIDATES]
        # Keywords say little about a passage in a third language, so here meaning has the larger say.
        scores = _fuse({1.0: by_meaning, _LESSER_SHARE: by_keyword})
        rarity = self.keywords.rarity(stems(f"{query.text} {query.context}", language), ["stems"])
        return Hits(hits=self._with_languages(scores, query), rarity=rarity)

    def _with_languages(self, scores: dict[str, float], query: Query) -> list[Hit]:
        weighted = sorted(self._hits(scores, query, {}, by_language=True), key=lambda pair: -pair[0])
        return _varied([hit for _, hit in weighted])

    def _in_english(self, query: Query) -> Hits:
        by_keyword = self.keywords.search(query, _CANDIDATES)
        by_meaning, similarity = self._by_meaning(query, by_keyword)
        dense_share = _GREATER_SHARE if query.is_whole or query.links else _LESSER_SHARE
        scores = _fuse({1.0: by_keyword, dense_share: by_meaning})
        rarity = self.keywords.rarity(subject_terms(f"{query.text} {query.topic} {query.context}"))
        weighted = sorted(
            self._hits(self._with_openings(scores, query, rarity), query, similarity), key=lambda pair: -pair[0]
        )
        return Hits(hits=_varied([hit for _, hit in weighted]), rarity=rarity)

    def _by_meaning(self, query: Query, candidates: list[str]) -> tuple[list[str], dict[str, float]]:
        """The nearest passages, and the cosine of those and of the candidates."""
        if not (embedder := self.models.embedder):
            return [], {}
        keys, matrix = self.vectors(candidates[:_EMBED_ON_DEMAND])
        if not keys:
            return [], {}
        # The rest of the question sets the scene. A list of names has no meaning without it.
        texts = [query.context] if query.links else list(dict.fromkeys(filter(None, [query.text, query.context])))
        meaning = embedder.embed(texts).sum(axis=0)
        cosines = matrix @ (meaning / np.linalg.norm(meaning))
        # Passages on one matter resemble each other more than they do a question, so the nearest few pull in the rest.
        nearest = np.argsort(-cosines, kind="stable")[:_FEEDBACK]
        order = np.argsort(-cosines - matrix @ matrix[nearest].mean(axis=0), kind="stable")[:_CANDIDATES]
        wanted = {*candidates, *(keys[i] for i in order)}
        return [keys[i] for i in order], {
            key: round(float(cosines[i]), 3) for i, key in enumerate(keys) if key in wanted
        }

    def _with_openings(self, scores: dict[str, float], query: Query, rarity: Mapping[str, float]) -> dict[str, float]:
        """A work named after what is asked opens with its gist, which no ranking by passage can know."""
        asked, rarest = subject_terms(query.text), rarest_term(query.topic or query.text, rarity)
        scores = dict(scores)
        for key in sorted(scores, key=lambda key: -scores[key])[:_HITS]:
            work, _ = self.passage(key) or (None, None)
            if work and any(
                (name and name <= asked) or (rarest in name and len(name) <= 5)
                for name in map(term_set, work.source.names)
            ):
                scores[work.key(0)] = max(scores[key], scores.get(work.key(0), 0))
        return scores

    def _hits(
        self, scores: dict[str, float], query: Query, similarity: Mapping[str, float], by_language: bool = False
    ) -> Iterator[tuple[float, Hit]]:
        for key, score in scores.items():
            if (found := self.passage(key)) and query.admits(found[0].source.date, found[0].source.year):
                source, passage = self.weighted(found[0].source), found[1]
                hit = Hit(source=source, first=passage.first, end=passage.end, similarity=similarity.get(key, 0.0))
                yield score * source.weight, hit.but(language=passage.language) if by_language else hit


def rank(works: Sequence[Work], query: Query, models: Models) -> Hits:
    """The best passages of works that were just fetched, ranked the way the vault's are."""
    distinct = {work.source.id: work for work in works}
    passages = {work.key(n): (work, passage) for work in distinct.values() for n, passage in enumerate(work.passages)}
    if not passages:
        return Hits()
    keywords = Keywords(None)
    keywords.replace({name: [work] for name, work in distinct.items()})

    def vectors(keys: list[str]) -> tuple[list[str], Array]:
        texts = [work.in_context(passage) for work, passage in map(passages.__getitem__, keys)]
        return keys, models.embedder.embed(texts) if texts and models.embedder else np.empty(0)

    return Ranking(keywords, models, passages.get, vectors, is_lasting=False).hits(query)


def _fuse(rankings: dict[float, list[str]]) -> dict[str, float]:
    """Reciprocal rank fusion; each ranking is keyed by its say."""
    scores: dict[str, float] = {}
    for share, ranking in rankings.items():
        for place, key in enumerate(ranking):
            scores[key] = scores.get(key, 0.0) + share / (_FUSION_OFFSET + place)
    return scores


def _varied(hits: list[Hit]) -> list[Hit]:
    """The best hits, with one long work kept from crowding out the rest."""
    seen: Counter[str] = Counter()
    first: list[Hit] = []
    overflow: list[Hit] = []
    for hit in hits:
        seen[hit.source.id] += 1
        (first if seen[hit.source.id] <= _HITS_PER_SOURCE else overflow).append(hit)
    return (first + overflow)[:_HITS]
