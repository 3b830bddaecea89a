"""Sentence embeddings from a model's published ONNX file."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tokenizers import Truncation

from drp._inference.runtime import Array, on_all_cores, open_session, open_tokenizer

_LONGEST = Truncation(256)


class Embedder:
    def __init__(self, tokenizer: Path, graph: Path) -> None:
        self._tokenizer = open_tokenizer(tokenizer)
        self._session = open_session(graph)
        self._inputs = {wanted.name for wanted in self._session.get_inputs()}

    def embed(self, texts: Sequence[str]) -> Array:
        """One unit vector a text."""
        return np.array(on_all_cores(self._embed_one, texts), np.float32)

    def _embed_one(self, text: str) -> Array:
        tokens = self._tokenizer.encode(text, truncation=_LONGEST)
        known = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        feed = {name: np.array([known[name]], np.int64) for name in self._inputs}
        mean = self._session.run(None, feed)[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean))
