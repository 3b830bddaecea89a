import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ["HF_HUB_OFFLINE"] = "1"  # for subprocesses too, which pytest-socket cannot see

from drp._inference import Models
from drp._settings import Settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("DRP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("DRP_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def models():
    models = Models(Settings(), lambda *_: None)
    models.prepare()
    assert not models.missing, "run `make test`, which downloads the models first"
    return models


@pytest.fixture
def vault(tmp_path):
    """A copy of the example vault."""
    return Path(shutil.copytree(Path(__file__).parents[1] / "examples" / "vault", tmp_path / "vault"))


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
    for role in ("EMBEDDER", "RERANKER", "CHECKER"):
        monkeypatch.setenv(f"DRP_{role}", "nobody/not-in-the-cache")
