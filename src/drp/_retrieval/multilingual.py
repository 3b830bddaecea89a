"""Search by meaning within and across languages, on passages that are embedded when a question needs them."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from drp._documents.passages import Passage
from drp._models import Array, Models
from drp._records import Query
from drp._retrieval.kept_vectors import kept_vectors
from drp._retrieval.keywords import Keywords
from drp._retrieval.work import Work
from drp._text.language import ENGLISH, LANGUAGE_PROFILES, language_of
from drp._text.words import term_set

_ALL_PASSAGES = 150  # so many are all embedded, in a few seconds; among more, titles show where to look
_MOST_TITLES = 3000
_WORKS_BY_TITLE, _PASSAGES_PER_WORK = 8, 6
_LEAST_SHARE_ABROAD = 0.02  # of a vault's passages; a stray quotation should not slow every English question
_embedding = threading.Lock()  # so that workers do not all embed the same passages at once


def language_asked(query: Query) -> str:
    """The question's, unless a language model has put the query into English."""
    language = language_of(query.context or query.text)
    if language == ENGLISH or term_set(query.text) & term_set(query.context):
        return language
    return language_of(query.text)


@dataclass(frozen=True)
class MultilingualSearch:
    keywords: Keywords
    models: Models
    passage: Callable[[str], tuple[Work, Passage] | None]
    is_lasting: bool  # whether the vectors are worth keeping

    @property
    def has_other_languages(self) -> bool:
        return self.keywords.count(LANGUAGE_PROFILES) > _LEAST_SHARE_ABROAD * self.keywords.size

    def nearest(self, text: str, language: str, candidates: list[str]) -> list[str]:
        """Keys of passages, best first. Those in the question's own language get a search to themselves."""
        if not self.models.multilingual_embedder:
            return []
        others = [other for other in (ENGLISH, *LANGUAGE_PROFILES) if other != language]
        return self._best(text, [*candidates, *self._pool(text, [language]), *self._pool(text, others)])

    def nearest_abroad(self, text: str) -> list[str]:
        """The same for an English question, among the passages that are not English."""
        return self._best(text, self._pool(text, list(LANGUAGE_PROFILES))) if self.models.multilingual_embedder else []

    def _pool(self, text: str, languages: Sequence[str]) -> list[str]:
        if self.keywords.count(languages) <= _ALL_PASSAGES:
            return self.keywords.passages(languages)
        if len(titles := self.keywords.titles(languages)) > _MOST_TITLES:
            return []
        works = [found[0] for key in self._ordered(text, titles)[:_WORKS_BY_TITLE] if (found := self.passage(key))]
        return [work.key(n) for work in works for n in range(min(len(work.passages), _PASSAGES_PER_WORK))]

    def _best(self, text: str, keys: list[str]) -> list[str]:
        return self._ordered(text, {key: found[0].in_context(found[1]) for key in keys if (found := self.passage(key))})

    def _ordered(self, text: str, texts: Mapping[str, str]) -> list[str]:
        if not (texts and (embedder := self.models.multilingual_embedder)):
            return []
        keys, cosines = list(texts), self.vectors(list(texts.values())) @ embedder.embed([text])[0]
        return [keys[n] for n in np.argsort(-cosines, kind="stable")]

    def vectors(self, texts: Sequence[str]) -> Array:
        embedder, name = self.models.multilingual_embedder, self.models.names["multilingual_embedder"]
        assert embedder is not None
        with _embedding:
            return kept_vectors(name, embedder.embed, texts) if self.is_lasting else embedder.embed(texts)
