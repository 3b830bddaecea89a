"""The local models of one run, each loaded when it is first needed."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, TypeVar

from drp._errors import CancelledError, ModelUnavailableError
from drp._models.classifier import Classifier
from drp._models.converted import is_converted
from drp._models.embedder import Embedder, MultilingualEmbedder
from drp._models.hub import cached_file, fetch_file, whole_file
from drp._records import Progress
from drp._settings import Settings

Model = TypeVar("Model")
Role = Literal["embedder", "reranker", "checker", "conflict_model", "multilingual_embedder"]
ON_DEMAND: tuple[Role, ...] = ("checker", "multilingual_embedder")  # large, and many users never need them

_FILES_TO_CONVERT = ("config.json", "tokenizer.json", "model.safetensors")
_FILES: dict[Role, tuple[str, ...]] = {
    "embedder": ("tokenizer.json", "onnx/model_quantized.onnx"),
    "reranker": _FILES_TO_CONVERT,
    "checker": _FILES_TO_CONVERT,
    "conflict_model": _FILES_TO_CONVERT,
    "multilingual_embedder": _FILES_TO_CONVERT,
}
_loaded: dict[tuple[Path, ...], Any] = {}  # shared by the runs of one process
_loading = threading.Lock()


class Models:
    """A model for each role. One that cannot be had is None, and `missing` says why."""

    def __init__(self, settings: Settings, progress: Progress) -> None:
        self.names: dict[Role, str] = {role: getattr(settings, role) for role in _FILES}
        self.missing: dict[Role, str] = {}
        self.never_downloaded: set[Role] = set()  # these are used only if they are at hand
        self._progress = progress
        self._ready: dict[Role, Any] = {}

    @property
    def embedder(self) -> Embedder | None:
        return self._get("embedder", Embedder)

    @property
    def reranker(self) -> Classifier | None:
        return self._get("reranker", Classifier, self._progress)

    @property
    def checker(self) -> Classifier | None:
        return self._get("checker", Classifier, self._progress)

    @property
    def conflict_model(self) -> Classifier | None:
        return self._get("conflict_model", Classifier, self._progress)

    @property
    def multilingual_embedder(self) -> MultilingualEmbedder | None:
        return self._get("multilingual_embedder", MultilingualEmbedder, self._progress)

    def prepare(self) -> None:
        """Download and convert the models that every run needs."""
        for role in self.names:
            if role not in {*ON_DEMAND, *self.never_downloaded} and not self._is_prepared(role):
                getattr(self, role)

    def _is_prepared(self, role: Role) -> bool:
        weights = cached_file(self.names[role], _FILES[role][-1])
        return weights is not None and self.is_downloaded(role) and (role == "embedder" or is_converted(weights))

    def is_downloaded(self, role: Role) -> bool:
        return all(whole_file(self.names[role], name) for name in _FILES[role])

    def _get(self, role: Role, build: Callable[..., Model], *arguments: Any) -> Model | None:
        """Return the role's model. `build` takes the role's files and then `arguments`."""
        with _loading:
            if role not in self._ready and role not in self.missing:
                try:
                    self._ready[role] = self._load(role, build, *arguments)
                except ModelUnavailableError as error:
                    self.missing[role] = f"the {role.replace('_', ' ')} {self.names[role]} is unavailable ({error})"
            return self._ready.get(role)

    def _load(self, role: Role, build: Callable[..., Any], *arguments: Any) -> Any:
        if role in self.never_downloaded and not cached_file(self.names[role], _FILES[role][-1]):
            raise ModelUnavailableError("it is not downloaded; drp index fetches it")
        files = tuple(fetch_file(self.names[role], name, self._progress) for name in _FILES[role])
        if files not in _loaded:
            try:
                _loaded[files] = build(*files, *arguments)
            except CancelledError:
                raise
            except Exception as error:  # ONNX Runtime's errors share no base class but this one
                raise ModelUnavailableError(f"it could not be loaded: {error}") from error
        return _loaded[files]
