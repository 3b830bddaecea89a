"""Embeddings of texts, and of the words in them."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

import numpy as np
from tokenizers import CompiledTokenizer, Truncation

from drp._models.converted import ConvertedModel
from drp._models.runtime import Array, on_all_cores, open_session, open_tokenizer
from drp._records import Progress

_LONGEST = Truncation(256)
# Each sub-query and follow-up of a run meets much the same texts.
_CACHED_TEXTS, _CACHED_TOKEN_MATRICES = 4000, 100
_LEAST_AGREEMENT = 0.98  # cosine between a text's int8 and float vectors


class TokenEmbedder:
    """A model that gives each token a vector. A text's vector is their mean."""

    _tokenizer: CompiledTokenizer

    def __init__(self) -> None:
        self._tokens = lru_cache(_CACHED_TOKEN_MATRICES)(self.token_vectors)
        self._vector = lru_cache(_CACHED_TEXTS)(lambda text: unit(self._tokens(text).mean(axis=0)))

    def token_vectors(self, text: str) -> Array:
        raise NotImplementedError

    def embed(self, texts: Sequence[str]) -> Array:
        """Return one unit vector a text."""
        return np.array(on_all_cores(self._vector, texts), np.float32)

    def knows(self, word: str) -> bool:
        """Return whether the word is common enough to be one token of the model's vocabulary."""
        return self._token_count(word) == 1

    def word_matches(self, query: str, words: Sequence[str], texts: Sequence[str]) -> Array:
        """Return, for each text and each of these words of the query, the cosine of the text's nearest token."""
        asked, *offered = on_all_cores(self._tokens, [query, *texts])
        vectors = []
        for word in words:
            start = max(query.find(word), 0)
            # The query's first token is the start mark.
            first = min(1 + self._token_count(query[:start].rstrip()), len(asked) - 1)
            end = max(first + 1, 1 + self._token_count(query[: start + len(word)]))
            vectors.append(asked[first:end].mean(axis=0))
        wanted = unit(np.array(vectors))
        return np.array([(wanted @ unit(tokens).T).max(axis=1) for tokens in offered])

    def weakest_matches(self, query: str, texts: Sequence[str]) -> Array:
        """Return, for each text, the mean cosine of the third of the query's tokens that it matches worst."""
        asked, *offered = on_all_cores(self._tokens, [query, *texts])
        asked = unit(asked[1:-1] if len(asked) > 2 else asked)  # less the marks at both ends
        nearest = np.array([(asked @ unit(tokens).T).max(axis=1) for tokens in offered])
        return np.asarray(np.sort(nearest)[:, : max(1, len(asked) // 3)].mean(axis=1))

    def _token_count(self, text: str) -> int:
        return len(self._tokenizer.encode(text).ids) - 2  # less the marks at both ends


class Embedder(TokenEmbedder):
    """The English embedder, loaded from its published ONNX file."""

    def __init__(self, tokenizer: Path, graph: Path) -> None:
        super().__init__()
        self._tokenizer = open_tokenizer(tokenizer)
        self._session = open_session(graph)
        self._inputs = {wanted.name for wanted in self._session.get_inputs()}

    def token_vectors(self, text: str) -> Array:
        tokens = self._tokenizer.encode(text, truncation=_LONGEST)
        known = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        feed = {name: np.array([known[name]], np.int64) for name in self._inputs}
        return np.asarray(self._session.run(None, feed)[0][0])


def unit(vectors: Array) -> Array:
    """Return the vectors scaled to a length of 1."""
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


class MultilingualEmbedder(ConvertedModel[str], TokenEmbedder):
    """An embedder whose vectors many languages share."""

    most_tokens = 192
    calibration = (
        "The bridge opened in 1932 and carries 160,000 cars a day. It was not built for trains.",
        "Warum färben sich die Blätter im Herbst (z. B. beim Ahorn) rot?",
        "El tren sale a las 7:45 y cuesta 12 €.",
        "图书馆周日不开门。駅まで歩いて十分かかります。",
    )
    trial = ("why does bread go stale", "Der Laden wurde verkauft.", "¿Dónde está el faro?", "山上下雪了吗？")

    def __init__(self, config: Path, tokenizer: Path, weights: Path, progress: Progress) -> None:
        ConvertedModel.__init__(self, config, tokenizer, weights, progress)
        TokenEmbedder.__init__(self)

    def token_vectors(self, text: str) -> Array:
        return np.asarray(self._session.run(None, self._inputs(text))[0][0])

    def pool(self, output: Array) -> Array:
        return unit(output[0].mean(axis=0))

    def write_graph(self, weights: dict[str, Array], peaks: dict[str, Array] | None, file: BinaryIO) -> None:
        from drp._models.graph import write_embedder_graph

        write_embedder_graph(self.config, weights, peaks, file)

    def agrees(self, quantised: Array, exact: Array) -> bool:
        return bool((quantised * exact).sum(axis=1).min() >= _LEAST_AGREEMENT)
