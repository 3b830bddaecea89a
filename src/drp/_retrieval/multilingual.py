"""Search by meaning within and across languages, on passages that are embedded when a question needs them."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from drp._models import Array, Models
from drp._records import Query
from drp._retrieval.corpus import Corpus
from drp._text.language import ENGLISH, LANGUAGE_PROFILES, language_of
from drp._text.words import term_set

_ALL_PASSAGES = 150  # so many are all embedded, in a few seconds; among more, titles show where to look
_MOST_TITLES = 3000
_WORKS_BY_TITLE, _PASSAGES_PER_WORK = 8, 6
_LEAST_FOREIGN_SHARE = 0.02  # of a vault's passages; a stray quotation should not slow every English question
_embedding = threading.Lock()  # so that workers do not all embed the same passages at once


def language_asked(query: Query) -> str:
    """Return the question's language, unless a language model has put the query into English."""
    language = language_of(query.context or query.text)
    if language == ENGLISH or term_set(query.text) & term_set(query.context):
        return language
    return language_of(query.text)


@dataclass(frozen=True)
class MultilingualSearch:
    """Finds a corpus's passages by the multilingual embedder. Without that model it finds none."""

    corpus: Corpus
    models: Models

    @property
    def has_other_languages(self) -> bool:
        keywords = self.corpus.keywords
        return keywords.count(LANGUAGE_PROFILES) > _LEAST_FOREIGN_SHARE * keywords.size

    def nearest(self, text: str, language: str, candidates: list[str]) -> list[str]:
        """Return passage keys, best first. Passages in the question's own language get a search to themselves."""
        if not self.models.multilingual_embedder:
            return []
        others = [other for other in (ENGLISH, *LANGUAGE_PROFILES) if other != language]
        return self._rank_passages(text, [*candidates, *self._pool(text, [language]), *self._pool(text, others)])

    def nearest_foreign(self, text: str) -> list[str]:
        """Return the keys of passages that are not English, best first, for an English question."""
        if not self.models.multilingual_embedder:
            return []
        return self._rank_passages(text, self._pool(text, list(LANGUAGE_PROFILES)))

    def vectors(self, texts: Sequence[str]) -> Array:
        embedder = self.models.multilingual_embedder
        assert embedder is not None
        with _embedding:
            if cache := self.corpus.vector_cache:
                return cache.cached(self.models.names["multilingual_embedder"], embedder.embed, texts)
            return embedder.embed(texts)

    def _pool(self, text: str, languages: Sequence[str]) -> list[str]:
        """Return the keys of all passages in these languages, or of the openings of the works with the best titles."""
        keywords = self.corpus.keywords
        if keywords.count(languages) <= _ALL_PASSAGES:
            return keywords.passages(languages)
        titles = keywords.titles(languages)
        if len(titles) > _MOST_TITLES:
            return []
        keys = []
        for key in self._rank_texts(text, titles)[:_WORKS_BY_TITLE]:
            if found := self.corpus.passage(key):
                work, _ = found
                keys += [work.key(n) for n in range(min(len(work.passages), _PASSAGES_PER_WORK))]
        return keys

    def _rank_passages(self, text: str, keys: list[str]) -> list[str]:
        texts = {}
        for key in keys:
            if found := self.corpus.passage(key):
                work, passage = found
                texts[key] = work.in_context(passage)
        return self._rank_texts(text, texts)

    def _rank_texts(self, text: str, texts: Mapping[str, str]) -> list[str]:
        embedder = self.models.multilingual_embedder
        if not (texts and embedder):
            return []
        keys = list(texts)
        cosines = self.vectors(list(texts.values())) @ embedder.embed([text])[0]
        return [keys[n] for n in np.argsort(-cosines, kind="stable")]
