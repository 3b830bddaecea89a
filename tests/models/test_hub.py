import hashlib
import logging
from types import SimpleNamespace

import huggingface_hub
import pytest
from huggingface_hub.utils._xet_progress_reporting import XetDownloadProgressReporter

from drp._errors import ModelUnavailableError
from drp._models import checksums, hub


@pytest.mark.parametrize(("content", "is_whole"), [(b"weights", True), (b"damaged", False)])
def test_a_blob_in_the_shared_store_is_judged_by_its_checksum_not_its_xet_hash(
    tmp_path, monkeypatch, content, is_whole
):
    monkeypatch.setattr(checksums, "user_cache_path", lambda _: tmp_path / "drp")
    shared = tmp_path / "blobs" / "ab" / ("ab" * 32)
    blob = tmp_path / "model" / "blobs" / hashlib.sha256(b"weights").hexdigest()
    for path in (shared, blob):
        path.parent.mkdir(parents=True)
    shared.write_bytes(content)
    blob.symlink_to(shared)
    (tmp_path / "model.bin").symlink_to(blob)
    assert checksums.is_whole(tmp_path / "model.bin") == is_whole


def test_a_blocked_xet_host_is_named_and_the_hub_itself_gets_no_token(monkeypatch):
    tokens = []

    def download(*_, token, **__):
        tokens.append(token)
        raise RuntimeError("Data processing error: CAS service error")

    monkeypatch.delenv("HF_ENDPOINT", raising=False)
    monkeypatch.setenv("HF_TOKEN", "dummy")
    metadata = SimpleNamespace(size=9, xet_file_data=object())
    monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", lambda *_, **__: metadata)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    with pytest.raises(ModelUnavailableError, match="HF_HUB_DISABLE_XET=1"):
        hub.fetch_file("a/b", "f.bin", lambda *_: None)
    assert tokens == [False]


def test_xets_two_counts_make_one_progress():
    shown = []
    bar = hub._reporting_bar("model", lambda _, done, total: shown.append(done))
    with XetDownloadProgressReporter(reconstruction_desc="", total=100, log_level=logging.INFO, tqdm_class=bar) as xet:
        for written, received in [(10, 60), (50, 90), (100, 95)]:
            counts = {"total_bytes": 100, "total_bytes_completed": written, "total_transfer_bytes_completed": received}
            rates = {"total_bytes_completion_rate": 1, "total_transfer_bytes_completion_rate": 1}
            xet.update_progress(SimpleNamespace(**counts, **rates))
    assert shown == [10, 50, 100]
