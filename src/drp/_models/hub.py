"""Finds a model's files in a local folder or the Hugging Face cache, downloading what is missing or damaged."""

import os
from pathlib import Path
from typing import Any

from drp._errors import ModelUnavailableError
from drp._models.checksums import is_whole, record_checksum
from drp._records import Progress

_TIMEOUT_SECONDS = 10
_XET_FAILED = "the hub's Xet storage failed; allow *.xethub.hf.co in the firewall, or set HF_HUB_DISABLE_XET=1"
# The commits that drp's figures and thresholds were measured on. Any other model is taken from its main branch.
_REVISIONS = {
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli": "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}


def cached_file(model: str, name: str) -> Path | None:
    """Return a model's file if it is on this machine, damaged or not. `model` is a folder or a name on the hub."""
    if Path(model).is_dir():
        return Path(model, name) if Path(model, name).is_file() else None
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # read at import
    from huggingface_hub.constants import HF_HUB_CACHE

    if model in _REVISIONS:  # the library's own look-up takes a tenth of a second to import
        path = Path(HF_HUB_CACHE, f"models--{model.replace('/', '--')}", "snapshots", _REVISIONS[model], name)
        return path if path.is_file() else None
    from huggingface_hub import try_to_load_from_cache

    try:
        found = try_to_load_from_cache(model, name)
    except ValueError:  # neither a folder nor a name that the hub allows; `fetch_file` says so
        return None
    return Path(found) if isinstance(found, str) else None


def whole_file(model: str, name: str) -> Path | None:
    """Return the file if it is here and undamaged. A folder's files are not checked: the user may change them."""
    found = cached_file(model, name)
    return found if found and (Path(model).is_dir() or is_whole(found)) else None


def fetch_file(model: str, name: str, progress: Progress) -> Path:
    """Return a model's file, downloaded if need be. Raises ModelUnavailableError."""
    if found := whole_file(model, name):
        return found
    if Path(model).is_dir():
        raise ModelUnavailableError(f"the folder {model} has no {name}")
    return _download(model, name, progress, again=bool(cached_file(model, name)))


def _download(model: str, name: str, progress: Progress, again: bool) -> Path:
    import httpx2
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    revision, token = _REVISIONS.get(model), _mirror_token()
    through_xet = False
    try:
        # Asked first because it fails at once, where a download retries for half a minute.
        url = hf_hub_url(model, name, revision=revision)
        metadata = get_hf_file_metadata(url, token=token, timeout=_TIMEOUT_SECONDS)
        size, through_xet = metadata.size, metadata.xet_file_data is not None
        label = f"Downloading {model}: {name}" + (f" ({_in_units(size)})" if size else "")
        if again:
            label += ", since the copy here is damaged"
        progress(label, 0, size)
        bar = _reporting_bar(label, progress)
        path = Path(hf_hub_download(model, name, revision=revision, token=token, force_download=again, tqdm_class=bar))
    except (OSError, ValueError, RuntimeError, httpx2.HTTPError) as error:  # hf_xet raises RuntimeError
        what = f"its {name} is damaged, and could not be downloaded again" if again else "it could not be downloaded"
        cause = _XET_FAILED if through_xet and not getattr(error, "errno", None) else _cause(error)
        raise ModelUnavailableError(f"{what}: {cause}") from error
    record_checksum(path)
    return path


def _mirror_token() -> str | bool:
    """Return HF_TOKEN if HF_ENDPOINT names a mirror, which may need it. False sends no token, not even a stored one."""
    if os.environ.get("HF_ENDPOINT"):
        return os.environ.get("HF_TOKEN", "").strip() or False
    return False


def _in_units(size: int) -> str:
    return f"{size / 1e6:.1f} MB" if size >= 1e5 else f"{size / 1e3:.1f} kB"


def _cause(error: Exception) -> str:
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status:
        return f"the model hub answered {status}"
    if isinstance(error, ValueError):
        return "that is neither a folder nor a model's name"
    return getattr(error, "strerror", None) or "the model hub is out of reach"


def _reporting_bar(label: str, progress: Progress) -> Any:
    """Return a tqdm class that draws nothing and reports to `progress`."""
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **{**options, "disable": True})  # type: ignore[no-untyped-call]

        def update(self, n: float = 1) -> None:
            self.n += n
            progress(label, int(self.n), self.total)

        def update_transfer(self, n: float = 1) -> None:
            """Ignore Xet's count of network bytes. Without this method it would get a second bar."""

        def set_transfer_postfix_str(self, *args: Any, **options: Any) -> None:
            """Ignore Xet's transfer rate."""

    return Bar
