"""Sentence embeddings that many languages share."""

from pathlib import Path
from typing import BinaryIO

import numpy as np

from drp._models.converted import Converted
from drp._models.embedder import TokenEmbedder, unit
from drp._models.runtime import Array
from drp._records import Progress

_LEAST_AGREEMENT = 0.98  # cosine between a text's int8 and float vectors


class MultilingualEmbedder(Converted[str], TokenEmbedder):
    most_tokens = 192
    calibration = (
        "The bridge opened in 1932 and carries 160,000 cars a day. It was not built for trains.",
        "Warum färben sich die Blätter im Herbst (z. B. beim Ahorn) rot?",
        "El tren sale a las 7:45 y cuesta 12 €.",
        "图书馆周日不开门。駅まで歩いて十分かかります。",
    )
    trial = ("why does bread go stale", "Der Laden wurde verkauft.", "¿Dónde está el faro?", "山上下雪了吗？")

    def __init__(self, config: Path, tokenizer: Path, weights: Path, progress: Progress) -> None:
        Converted.__init__(self, config, tokenizer, weights, progress)
        TokenEmbedder.__init__(self)

    def token_vectors(self, text: str) -> Array:
        return np.asarray(self._session.run(None, self._inputs(text))[0][0])

    def pooled(self, output: Array) -> Array:
        return unit(output[0].mean(axis=0))

    def write_graph(self, weights: dict[str, Array], peaks: dict[str, Array] | None, file: BinaryIO) -> None:
        from drp._models.graph import write_embedder_graph

        write_embedder_graph(self.config, weights, peaks, file)

    def agrees(self, quantised: Array, exact: Array) -> bool:
        return bool((quantised * exact).sum(axis=1).min() >= _LEAST_AGREEMENT)
