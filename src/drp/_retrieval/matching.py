"""Finds the passages that may match a text, by keyword and cosine, and scores them with the reranker."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import chain, islice

import numpy as np

from drp._documents.passages import Passage
from drp._models import Models
from drp._records import Hit, Query
from drp._retrieval.corpus import Corpus
from drp._retrieval.multilingual import MultilingualSearch, language_asked
from drp._retrieval.scoring import Scorer
from drp._retrieval.weights import COSINE_WEIGHT, FIRST_STAGE, FUSION_KEYWORD_WEIGHT, KEYWORD_WEIGHT
from drp._retrieval.work import Work
from drp._text.language import ENGLISH

Scores = dict[str, float]  # by passage key


def best_keys(scores: Mapping[str, float], count: int | None = None) -> list[str]:
    return sorted(scores, key=lambda key: (-scores[key], key))[:count]


class Matcher:
    """Finds and scores passages for one query, whose language picks the models and whose time window the works."""

    def __init__(self, corpus: Corpus, query: Query, models: Models) -> None:
        self.corpus, self.language = corpus, language_asked(query)
        self._query, self._models = query, models
        self._multilingual = MultilingualSearch(corpus, models)
        self._is_mixed = corpus.is_lasting and self._multilingual.has_other_languages
        self._scorer = cache(partial(Scorer, models, corpus.keywords, self.language))
        self._by_keyword = cache(lambda text: corpus.keywords.search(text, FIRST_STAGE, self.language))
        self._found = cache(corpus.passage)

    def passage(self, key: str) -> tuple[Work, Passage]:
        found = self._found(key)
        assert found is not None  # only admitted keys are handed out
        return found

    def text(self, key: str) -> str:
        """Return the passage as the models read it, or "" if the corpus has no such key."""
        found = self._found(key)
        return found[0].in_context(found[1]) if found else ""

    def admitted(self, keys: Iterable[str], count: int | None = None) -> list[str]:
        """Return the first of the passages that exist and fall in the query's time window."""
        return list(islice(filter(self._is_admitted, keys), count))

    def _is_admitted(self, key: str) -> bool:
        if not (found := self._found(key)):
            return False
        work, passage = found
        has_window = self._query.since or self._query.until
        return not has_window or self._query.admits(work.day(passage), work.source.year)

    def scorer(self, key: str) -> Scorer:
        is_foreign = self.language != ENGLISH or (self._is_mixed and self.passage(key)[1].language != ENGLISH)
        return self._scorer(not is_foreign)

    def candidates(self, wordings: Sequence[str], count: int) -> list[str]:
        """Return the best passages by keyword and cosine together."""
        matches = chain.from_iterable(map(self._by_keyword, wordings))
        by_keyword = {key: self._keyword_share(wordings, key) for key in matches}
        ordered = best_keys(by_keyword)
        wording = " ".join(wordings)
        extra = count // 3  # places for the second way of searching, where the models differ
        if self.language != ENGLISH:
            keys = self.admitted(ordered, count)
            nearest = self.admitted(self._multilingual.nearest(wording, self.language, keys), count)
            return list(dict.fromkeys([*nearest, *keys[:extra]])) if nearest else keys
        embedder = self._models.embedder
        nearest = self.corpus.nearest(embedder.embed(wordings).mean(axis=0), FIRST_STAGE) if embedder else []
        if nearest:
            cosines = self.cosines(wordings, list(dict.fromkeys([*nearest, *ordered])))
            fused = {k: COSINE_WEIGHT * c + FUSION_KEYWORD_WEIGHT * by_keyword.get(k, 0.0) for k, c in cosines.items()}
            ordered = best_keys(fused)
        foreign = self.admitted(self._multilingual.nearest_foreign(wording), extra) if self._is_mixed else []
        return list(dict.fromkeys([*self.admitted(ordered, count), *foreign]))

    def cosines(self, wordings: Sequence[str], keys: list[str]) -> Scores:
        """Return each passage's cosine by the English embedder; zero where that cannot be had."""
        embedder = self._models.embedder if keys and self.language == ENGLISH else None
        if not embedder:
            return dict.fromkeys(keys, 0.0)
        cosines = self.corpus.vectors(keys) @ embedder.embed(wordings).mean(axis=0)
        return dict(zip(keys, cosines.tolist(), strict=True))

    def scores(self, wordings: Sequence[str], keys: Iterable[str]) -> Scores:
        """Return how well each passage matches, as the mean over the wordings."""
        groups = defaultdict[bool, list[str]](list)
        for key in keys:
            groups[self.scorer(key).is_english].append(key)
        scores = {}
        for is_english, group in groups.items():
            texts = list(map(self.text, group))
            vectors = partial(self.corpus.vectors, group) if is_english else partial(self._multilingual.vectors, texts)
            by_model = np.mean([self._scorer(is_english).scores(text, texts, vectors) for text in wordings], axis=0)
            for key, score in zip(group, by_model.tolist(), strict=True):
                scores[key] = score + KEYWORD_WEIGHT * self._keyword_share(wordings, key)
        return scores

    def hits(self, scores: Scores, keys: Iterable[str]) -> list[Hit]:
        """Return passages as hits, with no verdict and no key sentences."""
        hits = []
        for key in keys:
            work, passage = self.passage(key)
            if sentences := work.quotable(passage):
                hits.append(work.hit(passage, sentences, []).replace(score=round(scores[key], 3)))
        return hits

    def _keyword_share(self, wordings: Sequence[str], key: str) -> float:
        return sum(self._by_keyword(text).get(key, 0.0) for text in wordings) / len(wordings)
