import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest

from drp._models import Models, classifier, converted
from drp._models.hub import cached_file
from drp._settings import Settings

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text(encoding="utf-8"))
PAIRS = [tuple(pair) for pair in REFERENCE["pairs"]]


@pytest.mark.parametrize("role", ["reranker", "conflict_model"])
@pytest.mark.slow
def test_the_float_graph_gives_pytorchs_logits(models, role, tmp_path):
    model = getattr(models, role)
    weights = cached_file(models.names[role], "model.safetensors")
    logits = model._outputs(model._build_session(tmp_path / "float.onnx", weights, None), PAIRS)
    np.testing.assert_allclose(logits, REFERENCE[role], atol=0.01)


@pytest.mark.parametrize("role", ["reranker", "conflict_model"])
def test_the_converted_model_stays_close_to_them(models, role):
    np.testing.assert_allclose(getattr(models, role).logits(PAIRS), REFERENCE[role], atol=0.6)


def test_embeddings_agree_with_pytorchs(models):
    assert (models.embedder.embed(REFERENCE["texts"]) * REFERENCE["embedder"]).sum(axis=1).min() > 0.98


def test_a_score_does_not_depend_on_its_batch(models):
    assert models.reranker.logits(PAIRS)[0] == models.reranker.logits(PAIRS[:1])[0]


def test_a_text_past_the_models_length_is_cut(models):
    assert models.reranker.logits([("bees", "Bees swarm. " * 2000)]).shape == (1, 1)


def test_float_is_kept_where_int8_drifts(models, monkeypatch, tmp_path):
    monkeypatch.setattr(classifier, "_TOLERATED_DRIFT", 0.0)
    monkeypatch.setattr(converted, "user_cache_path", lambda _: tmp_path)
    files = [
        cached_file(models.names["reranker"], name) for name in ("config.json", "tokenizer.json", "model.safetensors")
    ]
    model = classifier.Classifier(*files, lambda *_: None)
    np.testing.assert_allclose(model.logits(PAIRS), REFERENCE["reranker"], atol=0.01)


@pytest.mark.parametrize("name", ["nobody/not-in-the-cache", "not a/valid/name"])
def test_a_model_that_cannot_be_had_is_missed_with_a_reason(name):
    models = Models(Settings(reranker=name), lambda *_: None)
    assert models.reranker is None
    assert name in models.missing["reranker"]


def test_a_download_shows_its_size_and_progress_and_sends_a_mirror_its_token(tmp_path):
    content, seen = b"x" * 2_500_000, []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            seen.append((self.path, self.headers.get("Authorization")))
            self.send_response(200)
            for name, value in {"X-Repo-Commit": "a" * 40, "ETag": '"abc"', "Content-Length": len(content)}.items():
                self.send_header(name, value)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(content)

    script = "from drp._models.hub import fetch_file; print(fetch_file('a/b', 'f.bin', print).stat().st_size)"
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever).start()
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path), "HF_TOKEN": "dummy"}
        env = os.environ | hub | {"HF_HUB_OFFLINE": "0", "HF_HUB_CACHE": str(tmp_path / "hub"), "no_proxy": "127.0.0.1"}
        lines = subprocess.run(
            [sys.executable, "-c", script], env=env, capture_output=True, text=True
        ).stdout.splitlines()
        server.shutdown()
    assert lines[0] == "Downloading a/b: f.bin (2.5 MB) 0 2500000"
    assert lines[-2:] == ["Downloading a/b: f.bin (2.5 MB) 2500000 2500000", "2500000"]
    assert set(seen) == {("/a/b/resolve/main/f.bin", "Bearer dummy")}
