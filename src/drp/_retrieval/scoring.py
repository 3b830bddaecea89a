"""How well a text matches a query: by the models that can read both, or by shared words where there are none."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from drp._models import Array, Models
from drp._models.embedder import TokenEmbedder
from drp._retrieval.keywords import KeywordIndex, index_terms
from drp._retrieval.weights import COSINE_WEIGHT
from drp._text.language import ENGLISH
from drp._text.questions import subject_words
from drp._text.stems import share_held
from drp._text.words import subject_terms

# Where the reranker cannot read, a match from 0 to 1 is stretched over its range.
_MATCH_SLOPE, _MATCH_OFFSET = 22, -13
_USUAL_COSINE = 0.6  # of a passage that holds all of a query's words; stands in where there is no embedder
_KEY_WORDS_WEIGHT = 0.3  # of a sentence's shared words, beside its cosine


@dataclass(frozen=True)
class Scorer:
    """Scores texts against queries of one language."""

    models: Models
    keywords: KeywordIndex
    language: str  # of the query
    is_english: bool  # whether both the query and the texts are

    @cached_property
    def embedder(self) -> TokenEmbedder | None:
        return self.models.embedder if self.is_english else self.models.multilingual_embedder

    def scores(self, query: str, texts: Sequence[str], vectors: Callable[[], Array]) -> Array:
        """Return each text's score. `vectors` gives the texts' vectors by this scorer's embedder."""
        reranker = self.models.reranker if self.is_english else None
        if reranker:
            reranked = reranker.logits([(query, text) for text in texts])[:, -1]
        else:
            reranked = _MATCH_SLOPE * (self.matches(query, texts) @ self._rarity(query)) + _MATCH_OFFSET
        if self.embedder:
            return np.asarray(reranked + COSINE_WEIGHT * (vectors() @ self.embedder.embed([query])[0]))
        return np.asarray(reranked + COSINE_WEIGHT * _USUAL_COSINE * self.shares(query, texts))

    def sentence_scores(self, query: str, sentences: Sequence[str]) -> Array:
        """Return a score for each sentence, by which a passage's key sentences are chosen."""
        cosines = self.embedder.embed(sentences) @ self.embedder.embed([query])[0] if self.embedder else 0.0
        return np.asarray(cosines + _KEY_WORDS_WEIGHT * self.shares(query, sentences))

    def shares(self, query: str, texts: Sequence[str]) -> Array:
        """Return the share of the query's words that each text holds, a rare word counting for more."""
        return np.asarray(self.held(query, texts) @ self._rarity(query))

    def unknown_share(self, query: str) -> float:
        """Return the share of the query's words that no passage at all holds, a rare word counting for more."""
        is_unknown = [not self.keywords.frequency(word, self.language) for word in subject_words(query, self.language)]
        return float(self._rarity(query) @ np.array(is_unknown, float))

    def held(self, query: str, texts: Sequence[str]) -> Array:
        """Return, for each text and each subject word of the query, how far the text holds that word."""
        wanted = subject_words(query, self.language)
        rows = [[self._holds(text, word) for word in wanted] for text in texts]
        return np.array(rows, float).reshape(len(texts), len(wanted))

    def matches(self, query: str, texts: Sequence[str]) -> Array:
        """Return the same as `held`, with credit for a word of like meaning."""
        held = self.held(query, texts)
        if not (self.embedder and held.size):
            return held
        by_meaning = self.embedder.word_matches(query, subject_words(query, self.language), texts)
        return np.asarray(np.maximum(held, by_meaning))

    def importance(self, query: str) -> Array:
        """Return, for each subject word, how far the query's meaning moves without it."""
        wanted = subject_words(query, self.language)
        if not (self.embedder and wanted):
            return self._rarity(query)
        whole, *shortened = self.embedder.embed([query, *(query.replace(word, "") for word in wanted)])
        return np.asarray(1 - np.array(shortened) @ whole)

    def _rarity(self, query: str) -> Array:
        rarities = np.array([self.keywords.rarity(word, self.language) for word in subject_words(query, self.language)])
        return np.asarray(rarities / rarities.sum()) if rarities.size else rarities

    def _holds(self, text: str, word: str) -> float:
        if self.language != ENGLISH:
            return share_held(word, text, self.language)
        present, parts = index_terms(text), subject_terms(word)
        return 1.0 if subject_terms(word.replace("-", "")) & present else len(parts & present) / len(parts)
