import os
import shutil
import threading
from pathlib import Path

import pytest
from loopback import Server
from playwright.sync_api import expect, sync_playwright
from scripted import Scripted, copy_quotes
from served import Served

from drp._settings import Settings
from drp._sources.ai.browser.window import _QUIET, check_browser


class Room:
    """One server for all these tests, with the test vault and a scripted model whose writing can be held up."""

    def __init__(self, folder, model, variables):
        self.home, self.model, self.variables = folder / "home", model, variables
        self.vault = Path(shutil.copytree(Path(__file__).parents[1] / "vault", folder / "vault"))
        (self.vault / "Broken.pdf").write_bytes(b"%PDF-1.4 and no more")
        self.may_write, self.is_writing = threading.Event(), threading.Event()
        self.may_write.set()
        model.script["draft"] = self._write

    def serve(self, port=0, vault=None, **variables):
        flags = ["--vault", vault or self.vault, "--model", "extractive", "--model", "openai-compatible:scripted"]
        return Served(*flags, port=port, variables=self.variables | {"DRP_HOME": str(self.home)} | variables)

    def hold_writing(self):
        self.may_write.clear()
        self.is_writing.clear()

    def _write(self, prompt):
        self.is_writing.set()
        self.may_write.wait(60)
        return copy_quotes(prompt)


@pytest.fixture(scope="package")
def room(tmp_path_factory, dead_end):
    with Server() as server:
        with pytest.MonkeyPatch.context() as patch:
            model = Scripted(server, patch)
        variables = {name: os.environ[name] for name in ("PATH", "HOME", "HF_HOME", "PYTHONPATH") if name in os.environ}
        variables |= {"DRP_SOURCES": "vault", "DRP_MODEL_URL": f"{server.url}/v1", "HF_HUB_OFFLINE": "1"}
        variables |= {"HTTP_PROXY": dead_end, "HTTPS_PROXY": dead_end, "NO_PROXY": "127.0.0.1"}
        yield Room(tmp_path_factory.mktemp("room"), model, variables)


@pytest.fixture(scope="package")
def shared_server(room):
    with room.serve() as served:
        yield served


@pytest.fixture
def served(room, shared_server, monkeypatch):
    monkeypatch.setenv("DRP_HOME", str(room.home))
    yield shared_server
    room.may_write.set()
    for report in room.vault.glob("Reference*"):  # the next test shares this vault
        report.unlink()


@pytest.fixture(scope="module")  # while Playwright is up, no other event loop can run in this thread
def browser():
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=check_browser(Settings()), args=_QUIET)


@pytest.fixture
def page(browser, served):
    """Fails a test in which a script failed, the policy was broken, or anything was asked of another host."""
    faults, own = [], ("http://127.0.0.1:", "blob:", "file:")
    page = browser.new_page(base_url=served.url)
    page.set_default_timeout(120_000)
    expect.set_options(timeout=120_000)
    page.on("pageerror", faults.append)
    page.on("console", lambda message: "Policy" in message.text and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    yield page
    page.close()
    assert not faults
