"""Whatever drp can make again, it makes again."""

import hashlib
import os
import random
import shutil
import subprocess
import sys

import pytest
from loopback import Response

import drp
from drp._models import checksums, classifier, converted
from drp._models.hub import cached_file

HARMS = {
    "cut": lambda data: data[: len(data) // 2],
    "emptied": lambda data: b"",
    "zeroed in the middle": lambda data: data[: len(data) // 4] + bytes(len(data) // 4) + data[len(data) // 4 * 2 :],
    "replaced": lambda data: random.Random(0).randbytes(len(data)),
    "deleted": None,
}

QUICK = ("zeroed in the middle", "deleted")


def harm(path, how):
    path.write_bytes(HARMS[how](path.read_bytes())) if HARMS[how] else path.unlink()


@pytest.mark.parametrize("how", [how if how in QUICK else pytest.param(how, marks=pytest.mark.slow) for how in HARMS])
def test_whichever_file_of_the_index_is_harmed_the_report_is_the_same(vault, home, tmp_path, no_models, how):
    for note in vault.rglob("*.md"):
        os.utime(note, (1e9, 1e9))

    def claims():
        return drp.research("Why does sourdough rise slowly?", vault=vault, persist=False).claims

    expected, index = claims(), next(home.glob("indexes/*/"))
    sound = shutil.copytree(index, tmp_path / "sound")
    for name in [
        path.relative_to(sound) for path in sorted(sound.rglob("*")) if path.is_file() and path.stat().st_size
    ]:
        shutil.rmtree(index)
        harm(shutil.copytree(sound, index) / name, how)
        assert expected and claims() == expected, name


def test_a_converted_model_that_is_damaged_is_converted_again(models, monkeypatch, tmp_path):
    for module in (converted, checksums):
        monkeypatch.setattr(module, "user_cache_path", lambda _: tmp_path)
    files = [
        cached_file(models.names["reranker"], name) for name in ("config.json", "tokenizer.json", "model.safetensors")
    ]
    classifier.Classifier(*files, lambda *_: None)
    graph = next(tmp_path.glob("models/*.onnx"))
    whole = graph.read_bytes()
    harm(graph, "zeroed in the middle")
    classifier.Classifier(*files, lambda *_: None)
    assert graph.read_bytes() == whole


@pytest.mark.parametrize("is_sealed", [pytest.param(True, marks=pytest.mark.slow), False])
def test_a_damaged_download_is_fetched_again_or_said_to_be_damaged(server, tmp_path, is_sealed):
    weights, path = b"weights" * 100, "/some/model/resolve/*"
    about = {
        "X-Repo-Commit": "a" * 40,
        "ETag": hashlib.sha256(weights).hexdigest(),
        "Content-Length": str(len(weights)),
    }
    server.routes[path] = Response(weights, headers=about)
    variables = {"HF_HUB_OFFLINE": "0", "HF_ENDPOINT": server.url, "HF_HOME": str(tmp_path / "hub")}
    variables |= {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    script = "from drp._models.hub import *; print(fetch_file('some/model', 'w.bin', lambda *_: None), end='')"

    def fetch():
        return subprocess.run(
            [sys.executable, "-c", script], env=os.environ | variables, capture_output=True, text=True
        )

    harm(file := tmp_path / fetch().stdout, "zeroed in the middle")
    if not is_sealed:
        shutil.rmtree(tmp_path / "cache")
    reply, server.routes[path] = server.routes[path], Response("Down", 403)
    assert "w.bin is damaged, and could not be downloaded again" in fetch().stderr
    server.routes[path] = reply
    assert fetch().stdout == str(file) and file.read_bytes() == weights
