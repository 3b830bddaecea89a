"""Models that are converted to ONNX from their safetensors weights at first use, and kept in the user's cache."""

import hashlib
import json
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, Generic, TypeVar

import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path
from tokenizers import Truncation

from drp._models.checksums import is_whole, record_checksum
from drp._models.runtime import Array, on_all_cores, open_session, open_tokenizer
from drp._records import Progress

Text = TypeVar("Text", str, tuple[str, str])

_GRAPH_VERSION = 1


class ConvertedModel(Generic[Text]):
    """A converted model. A subclass writes the graph, and says when its int8 form is close enough to the float one."""

    calibration: Sequence[Text]  # shows how high each channel runs
    trial: Sequence[Text]  # on which int8 has to agree with float
    most_tokens = sys.maxsize  # where fewer are wanted than the model can take

    def __init__(self, config: Path, tokenizer: Path, weights: Path, progress: Progress) -> None:
        self.config: dict[str, Any] = json.loads(config.read_text(encoding="utf-8"))
        self._tokenizer = open_tokenizer(tokenizer)
        self._truncation = Truncation(min(self.most_tokens, self.config["max_position_embeddings"]))
        self._words = _map_word_table(weights)
        converted = _converted_path(weights)
        converted.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(converted.with_suffix(".lock")):
            self._session = _open_if_whole(converted)
            if not self._session:
                progress("Converting the model for this processor (once)", 0, None)
                self._convert(weights, converted)
                record_checksum(converted)
                self._session = open_session(converted)

    def write_graph(self, weights: dict[str, Array], peaks: dict[str, Array] | None, file: BinaryIO) -> None:
        raise NotImplementedError

    def pool(self, output: Array) -> Array:
        """Return the graph's output for one text as one vector."""
        return output.ravel()

    def agrees(self, quantised: Array, exact: Array) -> bool:
        raise NotImplementedError

    def _outputs(self, session: Any, texts: Sequence[Text]) -> Array:
        rows = on_all_cores(lambda text: self.pool(session.run(None, self._inputs(text))[0]), texts)
        return np.array(rows, np.float32)

    def _inputs(self, text: Text) -> dict[str, Array]:
        # A note that happens to say "[SEP]" must not be able to end its half of a pair.
        tokens = self._tokenizer.encode(text, truncation=self._truncation, encode_special_tokens=True)
        words = self._words[tokens.ids].astype(np.float32)[None]
        return {"words": words, **_position_inputs(self.config, tokens.type_ids)}

    def _convert(self, weights: Path, converted: Path) -> None:
        """Write the int8 graph where it agrees with the float one on this processor, else the float one."""
        staging = converted.with_suffix(".part")  # the caller holds the lock
        try:
            peaks, exact = self._calibrate(self._build_session(staging, weights, None))
            quantised = self._outputs(self._build_session(staging, weights, peaks), self.trial)
            if not self.agrees(quantised, exact):
                self._build_session(staging, weights, None)
            staging.replace(converted)
        finally:
            staging.unlink(missing_ok=True)

    def _build_session(self, path: Path, weights: Path, peaks: dict[str, Array] | None) -> Any:
        """Write a graph, and return a session on it."""
        with path.open("wb") as file:
            self.write_graph(_read_weights(weights), peaks, file)
        return open_session(path)

    def _calibrate(self, session: Any) -> tuple[dict[str, Array], Array]:
        """Return the float graph's peak in each channel of each projection, and its outputs for the trial texts."""
        results = [session.run(None, self._inputs(text)) for text in self.calibration]
        peaks = {}
        for i, output in enumerate(session.get_outputs()[1:], 1):  # the first output is the model's own
            peaks[output.name] = np.max([result[i] for result in results], axis=0)
        return peaks, self._outputs(session, self.trial)


def _position_inputs(config: dict[str, Any], type_ids: list[int]) -> dict[str, Array]:
    """Return the graph's inputs besides the words: positions for BERT, relative distances for DeBERTa."""
    places = np.arange(len(type_ids), dtype=np.int64)
    if config["model_type"] == "bert":
        return {"position_ids": places[None], "token_type_ids": np.array([type_ids], np.int64)}
    # Near distances have a row each; far ones share rows on a logarithmic scale.
    buckets, longest = config["position_buckets"], config["max_position_embeddings"]
    near = buckets // 2
    distance = places[:, None] - places[None]
    far = np.log(np.maximum(np.abs(distance), 1) / near) / np.log((longest - 1) / near)
    bucket = np.where(np.abs(distance) <= near, distance, (np.ceil(far * (near - 1)) + near) * np.sign(distance))
    rows = np.clip(bucket.astype(np.int64) + buckets, 0, 2 * buckets - 1)
    first, last = rows.min(keepdims=True)[0], rows.max(keepdims=True)[0]
    return {"distances": (rows - first)[None, None], "first_row": first, "end_row": last + 1}


def is_converted(weights: Path) -> bool:
    converted = _converted_path(weights)
    return converted.exists() and is_whole(converted)


def _open_if_whole(converted: Path) -> Any:
    """Return a session on the file, or None if it is missing or damaged."""
    with suppress(Exception):  # ONNX Runtime's errors share no base class but this one
        return open_session(converted) if converted.exists() and is_whole(converted) else None


def _converted_path(weights: Path) -> Path:
    real = weights.resolve()
    identity = f"{real} {real.stat().st_size} {real.stat().st_mtime_ns} {_GRAPH_VERSION}"
    return user_cache_path("drp") / "models" / f"{hashlib.sha256(identity.encode()).hexdigest()[:20]}.onnx"


def _read_weights(path: Path) -> dict[str, Array]:
    """Return the float tensors of a safetensors file. They are mapped, so only the rows that are used cost memory."""
    with path.open("rb") as file:
        header_size = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(min(header_size, path.stat().st_size)))
    types = {"F32": np.float32, "F16": np.float16}
    tensors: dict[str, Array] = {}
    for name, entry in header.items():
        if entry.get("dtype") in types:
            offset = 8 + header_size + entry["data_offsets"][0]
            tensors[name] = np.memmap(path, types[entry["dtype"]], "r", offset, tuple(entry["shape"]))
    return tensors


def _map_word_table(path: Path) -> Array:
    for name, tensor in _read_weights(path).items():
        if name.endswith("embeddings.word_embeddings.weight"):
            return tensor
    raise ValueError("its weights hold no word table in 16 or 32 bit floats")
