"""ONNX Runtime sessions, and the threads that run them.

Each text is run alone, one to a core. That wastes nothing on padding, and a text's int8 score
does not depend on what shared its batch, so a run is repeatable.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from numpy.typing import NDArray
from tokenizers import CompiledTokenizer, Tokenizer

from drp._threads import cores

Array = NDArray[Any]
T = TypeVar("T")
R = TypeVar("R")


def open_session(model: Path) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import; the official builds report home otherwise
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # it plans memory for each input length, and ours all differ
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def open_tokenizer(path: Path) -> CompiledTokenizer:
    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.padding = None
    return tokenizer.compile()


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(cores(), thread_name_prefix="drp-model")


def map_model_calls(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Yield results in order, for work that calls a model on a text or two. Enough runs at once to fill the cores."""
    with ThreadPoolExecutor(cores() + 1) as pool:
        yield from pool.map(work, items)


def on_all_cores(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Return results in order, from the one pool that all model calls share. The work must not call this again."""
    return list(_pool().map(work, items))
