"""A model that scores pairs of texts."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import BinaryIO

import numpy as np

from drp._models.converted import ConvertedModel
from drp._models.runtime import Array, on_all_cores

Pair = tuple[str, str]

_CACHED_PAIRS = 2000  # the parts and follow-ups of a question meet much the same ones
_TOLERATED_DRIFT = 0.35  # mean change of a logit, from float to int8
_CALIBRATION: list[Pair] = [
    ("The bridge opened in 1932 and carries 160,000 cars a day. It was not built for trains.", "It has trains."),
    ("how do bees find flowers?", "Honey bees (Apis mellifera) go by colour and scent, and share the way."),
    ("In 412 patients the drug may have helped (p < 0.05); Dr. Okafor called it “promising”.", "It might help."),
]
_TRIAL: list[Pair] = [
    ("The library closes at six on weekdays and stays shut on Sundays.", "The library is open on Sundays."),
    ("why does bread go stale", "Bread goes stale as its starch crystallises and pushes water out."),
    ("Mount Kenya, at 5,199 metres, is the second highest peak in Africa.", "Mount Kenya is in Africa."),
    ("She sold the shop last spring and moved to the coast.", "The shop sold bicycles."),
]


class Classifier(ConvertedModel[Pair]):
    """A cross-encoder: the reranker, or an entailment model."""

    calibration, trial = _CALIBRATION, _TRIAL

    def logits(self, pairs: Sequence[Pair]) -> Array:
        """Return a row for each pair, with a column for each of the model's labels."""
        rows = on_all_cores(self._logits, pairs)
        return np.array(rows, np.float32).reshape(len(pairs), len(self.config["id2label"]))

    @cached_property
    def _logits(self) -> Callable[[Pair], Array]:
        return lru_cache(_CACHED_PAIRS)(lambda pair: self._session.run(None, self._inputs(pair))[0].ravel())

    def write_graph(self, weights: dict[str, Array], peaks: dict[str, Array] | None, file: BinaryIO) -> None:
        from drp._models.graph import write_graph

        write_graph(self.config, weights, peaks, file)

    def agrees(self, quantised: Array, exact: Array) -> bool:
        return bool(np.abs(quantised - exact).mean() <= _TOLERATED_DRIFT)
