import os
import shutil
import socket
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

os.environ["HF_HUB_OFFLINE"] = "1"  # for subprocesses too, which pytest-socket cannot see

from cluster import Cluster
from loopback import Server
from outside import Outside
from programs import add_fetched_chromium_to_path
from scripted import Scripted

from drp._llm import transport
from drp._models import Models
from drp._models.classifier import Classifier
from drp._net import client, pacing
from drp._settings import Settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
add_fetched_chromium_to_path()

slow_tests_left_out = Counter()  # by file


def pytest_deselected(items):
    for item in items:
        if item.config.option.markexpr == "not slow" and item.get_closest_marker("slow"):
            slow_tests_left_out[item.nodeid.partition("::")[0]] += 1


def pytest_sessionfinish(session):
    """Under xdist only the workers collect tests, so each tells the main process what it left out."""
    if hasattr(session.config, "workeroutput"):
        session.config.workeroutput["slow_tests_left_out"] = dict(slow_tests_left_out)


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node):
    output = getattr(node, "workeroutput", {})  # a worker that crashed has none
    for file, count in output.get("slow_tests_left_out", {}).items():
        slow_tests_left_out[file] = count


def pytest_terminal_summary(terminalreporter):
    if slow_tests_left_out:
        terminalreporter.section(f"{slow_tests_left_out.total()} left out as slow; `make test-all` runs them")
    for file, count in sorted(slow_tests_left_out.items()):
        terminalreporter.line(f"SLOW [{count}] {file}")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("DRP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("DRP_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("DRP_SOURCES", "vault")
    return tmp_path / "home"


@pytest.fixture(scope="session")
def dead_end():
    """The address of a port of ours on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def no_network(monkeypatch, dead_end):
    """pytest-socket sees neither name lookups, nor subprocesses, nor the transport of ddgs.

    Names ending in .test lead to loopback and no other resolves. Subprocesses and ddgs get a proxy that is dead.
    """
    look_up = socket.getaddrinfo

    def only_loopback(host, *arguments, **options):
        if host in ("127.0.0.1", "localhost") or str(host).endswith(".test"):
            return look_up("127.0.0.1", *arguments, **options)
        raise socket.gaierror(socket.EAI_NONAME, "the tests resolve no outside name")

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    monkeypatch.setattr(transport, "BACKOFF", (0.01,) * 3)
    for name in [
        name
        for name in os.environ
        if name.lower().endswith("_proxy") or name.endswith(("_API_KEY", "_BASE_URL", "_AUTH_TOKEN"))
    ]:
        monkeypatch.delenv(name)
    for name in ("HTTP_PROXY", "HTTPS_PROXY", "DDGS_PROXY"):
        monkeypatch.setenv(name, dead_end)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1,localhost,.test")
    monkeypatch.setattr(pacing, "_rate_limiters", {})
    monkeypatch.setattr(client, "BACKOFF", (0.01, 0.01))


@pytest.fixture(scope="session")
def cluster():
    with Cluster() as running:
        yield running


@pytest.fixture
def postgres(cluster, monkeypatch):
    """Makes a new PostgreSQL database the store."""
    monkeypatch.setenv("DRP_STORE", url := cluster.new_database())
    return url


@pytest.fixture(params=["sqlite", "postgres"])
def either_store(request):
    return request.param == "postgres" and request.getfixturevalue("postgres")


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture(scope="session")
def models():
    models = Models(Settings(), lambda *_: None)
    models.prepare()
    assert not models.missing, "run `make test`, which downloads the models first"
    return models


@pytest.fixture
def vault(tmp_path):
    """A copy of tests/vault. The stored releases quote its exact text, so its notes must not change."""
    return Path(shutil.copytree(Path(__file__).parent / "vault", tmp_path / "vault"))


@pytest.fixture
def example_vault(tmp_path):
    """A copy of examples/vault, whose notes are terse and untidy."""
    return Path(shutil.copytree(Path(__file__).parents[1] / "examples" / "vault", tmp_path / "example_vault"))


@pytest.fixture
def make_vault(tmp_path):
    def make(files):
        for name, content in files.items():
            path = tmp_path / "notes" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "notes"

    return make


@pytest.fixture
def no_models(monkeypatch):
    for role in ("EMBEDDER", "RERANKER", "CHECKER", "CONFLICT_MODEL"):
        monkeypatch.setenv(f"DRP_{role}", "nobody/not-in-the-cache")


@pytest.fixture
def outside(server, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)  # where a run with no vault saves its report
    return Outside(server, monkeypatch)


@pytest.fixture
def model(server, monkeypatch):
    return Scripted(server, monkeypatch)


@pytest.fixture(scope="session", autouse=True)
def remembered_scores():
    """The real models, asked once for each pair of texts: the tests put the same few to them again and again."""
    score, known = Classifier.logits, {}

    def logits(classifier, pairs):
        new = [pair for pair in dict.fromkeys(pairs) if (classifier, pair) not in known]
        known.update(zip([(classifier, pair) for pair in new], score(classifier, new), strict=True))
        return np.array([known[classifier, pair] for pair in pairs]) if pairs else score(classifier, pairs)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Classifier, "logits", logits)
        yield
