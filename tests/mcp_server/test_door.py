"""`drp mcp`, through the SDK's own client and a real subprocess."""

import json
import os
import shutil
import subprocess
import threading
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx2
import pytest
from anyio.from_thread import start_blocking_portal
from loopback import searxng_reply
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from outside import TIDES
from support import DRP, QUESTION, drp

from drp._jobs.allowed import AllowedOptions
from drp._mcp import calls, tools
from drp._mcp import server as door
from drp._records import Judgement, Request
from drp._store import Store

PROPANE = "Propane boils at -42 °C, which lets a heat pump draw heat from winter air."


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client, self.progress = portal, client, []

    def ask(self, method, *arguments):
        return self.portal.call(getattr(self.client, method), *arguments)

    def begin(self, tool, **arguments):
        async def note(*progress):
            self.progress.append(progress)

        return self.portal.start_task_soon(partial(self.client.call_tool, tool, arguments, progress_callback=note))

    def call(self, tool, **arguments):
        result = self.begin(tool, **arguments).result()
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        assert result.structured_content["next"]
        return result.structured_content

    def settled(self, tool, **arguments):
        reply = self.call(tool, **arguments)
        while reply["status"] in ("queued", "running", "stopping"):
            reply = self.call("get_status", run_id=reply["run_id"])
        return reply

    def refusal(self, tool, **arguments):
        result = self.begin(tool, **arguments).result()
        assert result.is_error
        return result.content[0].text


@contextmanager
def connected(server, **options):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server, **options)) as client:
        yield Agent(portal, client)


def over_stdio(*flags, env=None, **options):
    arguments = [*DRP[1:], "mcp", *map(str, flags)]
    return connected(StdioServerParameters(command=DRP[0], args=arguments, env=env or dict(os.environ)), **options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mcp")
    shutil.copytree(Path(__file__).parents[1] / "vault", folder / "vault")
    return folder


@pytest.fixture(scope="module")
def agent(folder, models):
    env = {name: value for name, value in os.environ.items() if not name.startswith("DRP_")}
    env["DRP_HOME"] = str(folder / "home")
    with over_stdio("--vault", folder / "vault", "--sources", "vault", env=env) as agent:
        yield agent


@pytest.fixture(scope="module")
def finished(agent):
    return agent.settled("research", question=QUESTION, depth_cap=1, max_words=400)


def test_the_tools_describe_themselves(agent):
    listed = {tool.name: tool for tool in agent.ask("list_tools").tools}
    assert {name: tool.annotations.read_only_hint for name, tool in listed.items()} == {
        "research": False,
        "get_status": True,
        "continue_run": False,
        "get_result": True,
        "cancel_run": False,
        "search_vault": True,
        "verify_claims": True,
        "search": True,
        "read": True,
        "check_draft": True,
        "publish": False,
    }
    assert "This server's sources: vault." in listed["research"].description
    assert all(each["description"] for tool in listed.values() for each in tool.input_schema["properties"].values())
    assert all(tool.output_schema for tool in listed.values())


def test_a_result_is_compact_and_the_rest_can_be_had(agent, finished, folder):
    brief = finished["result"]
    assert brief["answered"] and brief["summary"] and brief["coverage"] and brief["caveats"]
    assert brief["outcome"] in ("answered", "partly answered") and len(json.dumps(finished)) < 6000
    assert all(statement["verbatim"] for statement in brief["statements"])
    assert {statement["id"] for statement in brief["statements"]} >= set(brief["summary"])
    assert {name for each in brief["statements"] for name in each.get("sources", [])} == {
        source["id"] for source in brief["sources"]
    }
    assert any(finished["run_id"] in message for _, _, message in agent.progress)

    full = agent.call("get_result", run_id=finished["run_id"], detail="claims")["result"]
    notes = {source["id"]: (folder / "vault" / source["location"]).read_text() for source in full["sources"]}
    quotes = [quote for statement in full["statements"] for quote in statement.get("citations", [])]
    assert len(full["statements"]) > len(brief["statements"])
    assert quotes and all(quote["quote"] in notes[quote["source"]] for quote in quotes)


def test_reports_are_resources(agent, finished):
    uri = finished["result"]["uri"]
    markdown = agent.call("get_result", run_id=finished["run_id"], detail="markdown")["result"]["markdown"]
    assert "Executive Summary" in markdown and Path(finished["result"]["path"]).exists()
    assert {resource.uri: resource.title for resource in agent.ask("list_resources").resources}[uri] == QUESTION
    assert agent.ask("list_resource_templates").resource_templates[0].uri_template == "drp://reports/{run_id}"
    assert agent.ask("read_resource", uri).contents[0].text == markdown
    with pytest.raises(MCPError, match="There is no run 'nothing'"):
        agent.ask("read_resource", "drp://reports/nothing")


def test_a_vague_question_waits_for_answers_and_a_plan_for_approval(agent):
    asked = agent.settled("research", question="heating", review_plan=True, persist=False, depth_cap=1)
    run = {"run_id": asked["run_id"]}
    assert asked["waiting_for"] == "answers" and asked["questions"]
    assert agent.call("get_status") == agent.call("continue_run", **run) == agent.call("get_result", **run) == asked
    assert "Call continue_run with `answers`" in agent.refusal("continue_run", approve=True, **run)

    planned = agent.settled("continue_run", answers=["The limits of heat pumps in winter"], **run)
    assert planned["waiting_for"] == "plan_review" and planned["plan"]
    plan = ["Why is frost a problem for heat pumps?"]
    edited = agent.settled("continue_run", plan=plan, **run)
    assert (edited["waiting_for"], [part["text"] for part in edited["plan"]]) == ("plan_review", plan)
    result = agent.settled("continue_run", approve=True, **run)["result"]
    assert [part["text"] for part in result["coverage"]] == plan and "path" not in result


def test_searching_the_vault(agent):
    best, _ = agent.call("search_vault", query="Why does ice form on the coil?", limit=2)["passages"]
    assert (best["location"], best["heading"], best["relevant"]) == ("Cold weather.md", "Defrosting", True)
    assert "No passage" in agent.call("search_vault", query="Who won the World Cup in 1998?")["next"]


def test_a_search_sees_a_new_note_but_not_its_comments(agent, folder):
    (folder / "vault" / "Bees.md").write_text(
        "Bees swarm in May.\n\n%% My own hive died. %%\n\nA swarm has a **queen**."
    )
    [best] = agent.call("search_vault", query="When do bees swarm?", limit=1)["passages"]
    assert best["text"] == "Bees swarm in May.\nA swarm has a queen."


def test_verifying_claims(agent):
    reply = agent.call("verify_claims", claims=[PROPANE, "Propane boils at 10 °C."], sources=["Bees swarm.", PROPANE])
    assert [(claim["check"], claim["source"]) for claim in reply["claims"]] == [("supported", 2), ("contradicted", 2)]


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("research", {"question": " "}, "The question is empty"),
        ("research", {"question": QUESTION, "vault": "elsewhere"}, "research has no argument 'vault'"),
        ("research", {"question": QUESTION, "sources": ["web"]}, "this server's sources: vault"),
        ("research", {"question": QUESTION, "model": "codex"}, "does not offer the model"),
        ("research", {"question": QUESTION, "depth_cap": 40}, "depth_cap: Input should be less than or equal to 10."),
        ("research", {"question": QUESTION, "since": "soon"}, "`since` is 'soon'"),
        ("cancel_run", {"run_id": ""}, "There is no run ''"),
        ("search_vault", {"query": "?"}, "at least one word"),
        ("verify_claims", {"claims": [PROPANE], "sources": ["https://example.org/a"]}, "Pass the source's text"),
        ("start", {}, "The tools are: research,"),
    ],
)
def test_errors_are_readable(agent, tool, arguments, message):
    assert message in agent.refusal(tool, **arguments)


def test_runs_over_another_vault_are_out_of_sight(agent, folder, monkeypatch):
    monkeypatch.setenv("DRP_HOME", str(folder / "home"))
    with Store() as store:
        run_id = store.create(Request(question="A private matter?", vault="/elsewhere")).run_id
    refusal = agent.refusal("get_result", run_id=run_id)
    assert "There is no run" in refusal and "private" not in refusal


@pytest.mark.slow
def test_a_long_run_is_cancelled_continued_and_outlives_its_client(outside, no_models):
    asked, released = threading.Event(), threading.Event()
    outside.routes["/search"] = lambda _: (asked.set(), released.wait(60), searxng_reply([]))[-1]
    with over_stdio(mode="legacy") as agent:
        run = {"run_id": agent.call("research", question=TIDES, depth_cap=1, wait_seconds=0)["run_id"]}
        assert asked.wait(60)
        watching = agent.begin("get_status", **run)
        assert agent.call("get_status", wait_seconds=0, **run)["status"] == "running"
        assert not watching.done()
        assert agent.settled("cancel_run", **run)["status"] == "cancelled"
        asked.clear()
        agent.call("continue_run", wait_seconds=0, **run)
        assert asked.wait(60)
    released.set()
    with over_stdio() as agent:
        assert agent.call("get_status", **run)["status"] == "interrupted"
        assert agent.settled("continue_run", **run)["result"]["answered"] is False


def test_over_http_behind_the_guard_and_without_a_vault(monkeypatch):
    monkeypatch.setenv("DRP_SERVER_TOKEN", token := "sixteen-or-more-characters")
    command = [*DRP, "mcp", "--http", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = process.stderr.readline().split()[-1]
            assert httpx2.post(url, json={}).status_code == 401
            for mode in ("auto", "legacy"):
                http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60)
                with connected(streamable_http_client(url, http_client=http), mode=mode) as agent:
                    checked = agent.call("verify_claims", claims=[PROPANE], sources=[PROPANE])
                    assert checked["claims"][0]["check"] == "supported" and agent.progress
                    assert "No vault is set" in agent.refusal("search_vault", query="frost")
                    assert "No vault is set" in agent.refusal("research", question=QUESTION)
        finally:
            process.terminate()
        assert (*process.communicate(), process.returncode) == ("", "", 0)


def test_a_port_without_http_is_refused():
    done = drp("mcp", "--port", "1")
    assert (done.returncode, done.stdout) == (2, "") and "Add --http" in done.stderr


@pytest.fixture
def impatient(vault, monkeypatch):
    """A server in this process, where work can be held up and the limits shortened."""
    monkeypatch.setattr(calls, "LONGEST_WAIT", 0.3)
    with door._open_server(AllowedOptions.of(str(vault))) as server, connected(server) as agent:
        yield agent


def test_slow_checking_returns_what_is_done_and_goes_on(impatient, monkeypatch):
    released, checked = threading.Event(), []

    def verify(claim, _):
        assert claim == "quick" or released.wait(60)
        checked.append(claim)
        return Judgement(check="supported", reason="")

    monkeypatch.setattr(tools, "verify", verify)
    call = partial(impatient.call, "verify_claims", claims=["quick", "slow"], sources=[PROPANE], wait_seconds=600)
    while "claims" not in (reply := call()):
        pass
    assert (reply["done"], len(reply["claims"])) == (False, 1) and "Call verify_claims again" in reply["next"]
    released.set()
    while not (reply := call())["done"]:
        pass
    assert [claim["claim"] for claim in reply["claims"]] == checked == ["quick", "slow"]


def test_no_call_passes_the_ceiling(impatient, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(door, "CEILING", 0.2)
    monkeypatch.setattr(Store, "runs", lambda _: released.wait(60) and [])
    assert "too busy" in impatient.refusal("get_status")
    released.set()


def test_a_run_that_a_dead_server_left_queued_is_taken_up(impatient, vault, no_models):
    with Store() as store:
        run_id = store.create(Request(question="bees", vault=str(vault), caller="project-agent")).run_id
        store.mark(run_id, "queued")
    assert impatient.settled("continue_run", run_id=run_id)["waiting_for"] == "answers"


def finally_done(agent, tool, **arguments):
    while not (reply := agent.call(tool, **arguments))["done"]:
        pass
    return reply


def test_an_agent_researches_writes_and_publishes_a_normal_run(agent, folder):
    question = "Why can a heat pump work in winter?"
    assert "[calc:" in agent.ask("get_prompt", "write_report", {"question": question}).messages[0].content.text
    found = finally_done(agent, "search", query="boiling point of propane", question=question)
    propane = next(each["id"] for each in found["passages"] if "-42" in each["text"])
    opened = finally_done(agent, "read", target="Heat pump#Limits", sentences=True)
    assert "Limits" in opened["outline"] and opened["passages"][0]["text"].startswith("1. ")
    true = f"Propane's boiling point is -42 °C. [{propane}]"
    draft = f"{true} Propane boils at -12 °C. [{propane}] I have checked that gas is banned. [gap: who sells propane]"
    checked = finally_done(agent, "check_draft", draft=draft)
    assert (checked["statements"], [each["check"] for each in checked["refused"]]) == (3, ["contradicted"])
    assert finally_done(agent, "publish", draft=draft)["next"].startswith("Not published")
    published = finally_done(agent, "publish", draft=draft, drop_failed=True)
    report = Path(published["path"]).read_text()
    assert published["run_id"] == found["run_id"] and f"# {question}" in report
    assert "boiling point is -42" in report and "-12 °C" not in report and "banned" not in report
    assert agent.call("get_result", run_id=found["run_id"], detail="markdown")["result"]["markdown"] == report
    home = {"DRP_HOME": str(folder / "home")}
    for arguments in (["show"], ["export", "-o", folder / "agent.html"], ["refresh", "--no-persist"]):
        command = [*DRP, *map(str, arguments), found["run_id"]]
        assert subprocess.run(command, env=os.environ | home, capture_output=True).returncode == 0
    assert not finally_done(agent, "check_draft", draft=true).get("refused")  # its ids outlive the run


def test_a_long_source_is_paged_and_the_notes_words_reach_no_outside_search(outside, make_vault):
    diary = "\n\n".join(f"## Day {n}\n\nZarnik measured the tides {'again and ' * 40}again." for n in range(120))
    with over_stdio("--vault", make_vault({"Diary.md": diary}), "--sources", "vault,web") as agent:
        finally_done(agent, "search", query="tides", question=TIDES)
        pages = [finally_done(agent, "read", target="Diary")]
        while "call again" in pages[-1]["next"]:
            pages.append(finally_done(agent, "read", target="Diary", page=len(pages) + 1))
        assert sum(len(page["passages"]) for page in pages) == 120
        assert all(2 * len(json.dumps(page)) < 40_000 for page in pages)
        assert "Zarnik" in agent.refusal("search", query="Zarnik tides", where="outside")
        assert "only an address" in agent.refusal("read", target=f"{outside.server.url}/Zarnik")
        assert not outside.server.requests
