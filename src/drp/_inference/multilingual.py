"""Sentence embeddings that many languages share."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

import numpy as np

from drp._inference.converted import Converted
from drp._inference.runtime import Array, on_all_cores

_LEAST_AGREEMENT = 0.98  # cosine between a text's int8 and float vectors
_REMEMBERED = 600  # texts; each sub-query and follow-up meets much the same ones


class MultilingualEmbedder(Converted[str]):
    most_tokens = 192
    calibration = (
        "The bridge opened in 1932 and carries 160,000 cars a day. It was not built for trains.",
        "Warum färben sich die Blätter im Herbst (z. B. beim Ahorn) rot?",
        "El tren sale a las 7:45 y cuesta 12 €.",
        "图书馆周日不开门。駅まで歩いて十分かかります。",
    )
    trial = ("why does bread go stale", "Der Laden wurde verkauft.", "¿Dónde está el faro?", "山上下雪了吗？")

    def embed(self, texts: Sequence[str]) -> Array:
        """One unit vector a text."""
        vectors = [self.pooled(tokens) for tokens in on_all_cores(self._tokens, texts)]
        return np.array(vectors, np.float32).reshape(len(texts), self.config["hidden_size"])

    def matches(self, asked: str, texts: Sequence[str]) -> Array:
        """For each text and each token of what is asked, how close the text's nearest token comes."""
        wanted, *offered = (_unit(tokens[0, 1:-1]) for tokens in on_all_cores(self._tokens, [asked, *texts]))
        return np.array([(wanted @ tokens.T).max(axis=1, initial=0.0) for tokens in offered])

    @cached_property
    def _tokens(self) -> Callable[[str], Array]:
        return lru_cache(_REMEMBERED)(lambda text: self._session.run(None, self._inputs(text))[0])

    def pooled(self, output: Array) -> Array:
        return _unit(output[0].mean(axis=0))

    def graph(self, weights: dict[str, Array], peaks: dict[str, Array] | None = None) -> bytes:
        from drp._inference.graph import build_embedder_graph

        return build_embedder_graph(self.config, weights, peaks)

    def agrees(self, quantised: Array, exact: Array) -> bool:
        return bool((quantised * exact).sum(axis=1).min() >= _LEAST_AGREEMENT)


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
