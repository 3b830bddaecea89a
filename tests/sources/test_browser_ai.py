"""Real Chromium against a chat page on loopback, driven by the example recipe."""

import socketserver
import sys
import threading
import time
from pathlib import Path

import pytest
from loopback import Response, page
from outside import BULGES, FILLER, MOON, TIDES
from typer.testing import CliRunner

import drp
from drp._cli import app
from drp._errors import SourceError, UsageError
from drp._sources.ai.browser import window

EXAMPLE = (Path(__file__).parents[2] / "examples" / "recipes" / "chat.toml").read_text()
CHAT = """<!doctype html><div class="reply">Hello! The tides of yesterday's chat were weak.</div>
<form><textarea id="message"></textarea><button type="submit">Send</button></form>
<button class="stop" hidden>Stop</button><div class="sources"></div>
<script>
document.forms[0].onsubmit = async event => {
  event.preventDefault();
  const stop = document.querySelector(".stop"), reply = document.createElement("div");
  stop.hidden = false;
  reply.className = "reply";
  document.body.append(reply);
  const stream = (await fetch("/stream", {method: "POST", body: message.value})).body.getReader();
  for (let text = "", part; !(part = await stream.read()).done; ) {
    reply.innerHTML = text += new TextDecoder().decode(part.value);
  }
  document.querySelector(".sources").innerHTML = '<a href="/listed">Listed</a>';
  stop.hidden = true;
};
</script>"""
LOG_IN = '<a class="log-in" href="/login">Log in</a>'


@pytest.fixture
def recipe(outside, tmp_path):
    path = tmp_path / "Chat.toml"
    path.write_text(EXAMPLE.replace("https://chat.example", outside.server.url).replace("seconds = 1", "seconds = 0.2"))
    outside.set(sources="browser_ai", browser_ai=path, depth_cap=1)
    outside.routes["/new"] = CHAT
    return path


@pytest.fixture
def elsewhere(monkeypatch):
    """What the browser asks of any host but the test's own, as seen by a proxy that passes nothing on."""
    asked = []

    class Recorder(socketserver.StreamRequestHandler):
        def handle(self):
            asked.append(self.rfile.readline())

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Recorder) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        for name in ("HTTP_PROXY", "HTTPS_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.server_address[1]}")
        yield asked
        proxy.shutdown()


def streamed(*parts):
    """With pauses longer than the recipe's quiet_seconds, so that only `busy` shows that more is to come."""

    def chunks():
        for part in parts:
            time.sleep(0.5)
            yield part.encode()

    return lambda _: Response(chunks(), headers={"X-Content-Type-Options": "nosniff"})


def test_a_streamed_answer_is_taken_whole_and_checked_at_its_links(outside, recipe, elsewhere):
    url = outside.serve("a.test/a", page("How tides work", f"{MOON}\n{FILLER}"))
    first = f'<p>The gravity of the Moon pulls on the water, so the sea rises and falls<a href="{url}">1</a>.</p>'
    outside.routes["/stream"] = streamed(first, f"<p>{BULGES[:30]}", f'{BULGES[30:-1]}<a href="/x">2</a>.</p>')
    events = []
    result = drp.research(TIDES, review_plan=True, on_plan=lambda _: [TIDES], on_event=events.append)
    claims = {claim.text: (claim.source_class, claim.confidence) for claim in result.claims}
    assert claims[MOON][0] == "WEB"
    assert claims[BULGES] == ("BROWSER_AI", "LOW")
    assert "yesterday" not in result.report
    assert outside.asked("/listed")
    logged = [e.data["query"] for e in events if e.kind == "request" and e.data["service"] == "browser:chat"]
    assert logged == [request.body.decode() for request in outside.asked("/stream")]
    assert elsewhere == []


def test_a_login_is_kept_for_later_runs(outside, recipe, monkeypatch):
    outside.routes["/new"] = LOG_IN
    with pytest.raises(SourceError, match=f"not logged in. Run `drp login {recipe}`"):
        outside.search("browser_ai")

    def launched_for_nobody(*given, launched=window._launch):
        """There is no screen and no user, so the window is hidden, and closed once it has loaded."""
        context = launched(*given[:-1], False)
        context.pages[0].on("load", lambda page: page.close())
        return context

    outside.routes["/new"] = Response("Welcome.", headers={"Set-Cookie": "who=me; Max-Age=1000"})
    with monkeypatch.context() as patch:
        patch.setattr(window, "_launch", launched_for_nobody)
        assert "The login is kept in" in CliRunner().invoke(app, ["login", str(recipe)], catch_exceptions=False).stdout

    outside.routes["/new"] = lambda request: CHAT if request.headers.get("cookie") == "who=me" else LOG_IN
    outside.routes["/stream"] = streamed(BULGES)
    assert [document.text.strip() for document in outside.search("browser_ai")[1].values()] == [BULGES]


def test_an_answer_that_never_comes_names_the_selector(outside, recipe):
    recipe.write_text(recipe.read_text().replace('".reply"', '".nothing"'))
    outside.set(ai_seconds=2)
    with pytest.raises(SourceError, match=r"check the recipe's `answer`|Timeout"):
        outside.search("browser_ai")


def test_logging_in_needs_a_screen(recipe, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    assert "no screen" in str(CliRunner().invoke(app, ["login", str(recipe)]).exception)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("prompt =", "promt =", "unknown key promt. The keys are: url, prompt"),
        ("answer =", "# answer =", "answer must be the selector of an answer"),
        ('"http://', '"file://', "url must be the http"),
        ("url =", "url", "is not TOML"),
    ],
)
def test_a_bad_recipe_names_the_fix(recipe, old, new, message):
    recipe.write_text(recipe.read_text().replace(old, new))
    with pytest.raises(UsageError, match=message):
        drp.research(TIDES)


def test_what_is_missing_names_its_install_command(recipe, monkeypatch):
    monkeypatch.setattr(window, "_PROGRAMS", ["no-such-browser"])
    with pytest.raises(UsageError, match="apt-get install chromium"):
        drp.research(TIDES)
    monkeypatch.setitem(sys.modules, "playwright", None)
    with pytest.raises(UsageError, match=r"pip install 'drp\[browser\]'"):
        drp.research(TIDES)
    recipe.unlink()
    with pytest.raises(UsageError, match="cannot be read"):
        drp.research(TIDES)
