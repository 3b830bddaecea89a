import httpx2
import pytest
from served import PAGE, store_report
from support import QUESTION, drp, events_of

from drp._records import Request
from drp._server.guard import LARGEST_REQUEST
from drp._store import Store

SCRIPTED = "openai-compatible:scripted"
TOKEN = "a-token-of-enough-length"


def test_a_run_gives_its_result_and_every_event_however_often_the_reader_reconnects(served):
    run = served.start(QUESTION, depth_cap=1)
    heard = served.events(run, per_connection=5)
    assert heard == events_of(run) and heard[-1].kind == "finished"
    status, result = served.settled(run), served.http.get(f"/runs/{run}/result").json()
    assert status["verdict"] == result["verdict"] and all(sub["sources"] for sub in status["sub_queries"][:2])
    for claim in result["claims"]:
        support = served.http.get(f"/runs/{run}/claims/{claim['id']}").json()
        assert support["excerpts"] or support["basis"]
        for excerpt in support["excerpts"]:
            marked = [line["text"] for passage in excerpt["passages"] for line in passage["lines"] if line["is_quoted"]]
            assert marked and all(text in excerpt["quote"]["text"] for text in marked)
    assert served.http.get(f"/runs/{run}/export").text == result["report"]


def test_a_run_outlives_a_killed_server_and_repeats_no_finished_call(room, tmp_path):
    room.hold_writing()
    room.model.calls.clear()
    with room.serve(DRP_HOME=str(tmp_path)) as first:
        run = first.start(QUESTION, model=SCRIPTED)
        assert room.is_writing.wait(120)
        first.process.kill()
    room.may_write.set()
    before = len(room.model.calls)
    with room.serve(DRP_HOME=str(tmp_path)) as second:
        assert second.settled(run)["status"] == "finished"
    assert room.model.names[before] == "draft" and not {"plan", "research"} & set(room.model.names[before:])


def test_runs_are_found_by_the_words_of_their_reports(served):
    run = store_report("Quays", {"Port.md": "The ÖLHAFEN has a pier of granite."})
    assert [row["run_id"] for row in served.http.get("/runs", params={"q": "granite ölhafen"}).json()] == [run]
    assert served.http.get("/runs", params={"q": "granite basalt"}).json() == []


def test_the_vault_says_what_is_indexed_and_what_was_skipped(served):
    index = served.http.get("/vault").json()
    assert "Heat pump.md" in index["notes"] and "Broken.pdf" not in index["notes"]
    assert list(index["unreadable"]) == ["Broken.pdf"] and "Templates/" in index["left_out"]
    assert served.http.get("/vault", params={"q": "SOUR"}).json()["notes"] == ["Sourdough.md"]


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ({"vault": "/etc"}, 422, "body.vault"),
        ({"report_folder": "/tmp"}, 422, "body.report_folder"),
        ({"model": "claude-code"}, 400, "does not offer"),
        ({"sources": ["web"]}, 400, "this server's sources"),
        ({"sources": []}, 400, "this server's sources"),
        ({"depth_cap": 0}, 422, "depth_cap"),
        ({"since": "soon"}, 400, "a date"),
        ({"question": " ?"}, 400, "empty"),
        ({"question": "why " * 2000}, 400, "Shorten"),
    ],
)
def test_a_request_chooses_only_among_the_settings(served, body, status, words):
    reply = served.http.post("/runs", json={"question": QUESTION} | body)
    assert reply.status_code == status and words in reply.json()["detail"]


def test_a_request_reaches_no_other_file(served, room, make_vault):
    other = make_vault({"Secret.md": "The safe opens with seven turns."})
    with Store() as store:
        run = store.create(Request(question="What opens the safe?", vault=str(other))).run_id
        note, _ = store.cited(store_report("Safes", {"Secret.md": "The safe opens with seven turns."}))[0]
        store.keep_documents([note], None)
    assert "drp resume" in served.http.post(f"/runs/{run}/resume").json()["detail"]
    secret = store_report("Safes", {"Secret.md": "The safe opens with seven turns."})
    with Store() as store:
        store.put(secret, "request", Request(question="Safes", vault=str(other)))
    assert "drp ask" in served.http.post(f"/runs/{secret}/ask", json={"question": "How?"}).json()["detail"]
    assert served.http.get(f"/runs/{run}/export", params={"style": "../own.csl"}).status_code == 422
    assert served.http.get("/static/%2e%2e/app.py").status_code == 404
    targets = [
        other / "Secret.md",
        f"../../{other.parent.name}/notes/Secret.md",
        "Secret.md",
        f"file://{other}/Secret.md",
    ]
    report = "\n\n".join(f"The safe opens somehow ([source]({target}))." for target in targets)
    audit = served.http.post("/audit", json={"report": report})
    assert audit.json()["counts"]["unchecked"] == len(targets) and "seven" not in audit.text
    shown = served.http.post("/audit", json={"report": report}, headers=PAGE).text
    assert "Nothing could be checked" in shown and "No source could be read" in shown


def test_what_is_missing_or_malformed_is_explained(served):
    assert "no run" in served.http.get("/runs/nothing/events").json()["detail"]
    assert served.http.get("/runs/nothing", headers=PAGE).status_code == 404
    for body in (b"{", b'{"question": "\\ud800"}', b"[" * 100_000, b"\xff"):
        reply = served.http.post("/runs", content=body, headers={"Content-Type": "application/json"})
        assert reply.status_code in (400, 422) and reply.json()["detail"]
    assert "no statements" in served.http.post("/audit", json={"report": ""}).json()["detail"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "rebound.example"}, 400),
        ({"Host": "127.0.0.1.example"}, 400),
        ({"Host": "rebound.example@127.0.0.1"}, 400),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}, 200),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
    ],
)
def test_other_sites_are_refused(served, headers, status):
    reply = served.http.get("/runs", headers=headers)
    assert reply.status_code == status
    assert reply.headers["Content-Security-Policy"].startswith("default-src 'none'")


def test_a_large_request_is_refused_with_or_without_its_length(served):
    body = b" " * (LARGEST_REQUEST + 1)
    assert [served.http.post("/audit", content=each).status_code for each in (body, iter([body]))] == [413, 413]


def test_any_other_address_needs_a_token():
    done = drp("serve", "--host", "0.0.0.0")
    assert done.returncode == 2 and "DRP_SERVER_TOKEN" in done.stderr


def test_a_port_that_is_taken_is_explained(served):
    done = drp("serve", "--port", httpx2.URL(served.url).port)
    assert done.returncode == 2 and "--port" in done.stderr


def test_a_token_is_asked_of_everyone(room, tmp_path):
    with room.serve(DRP_HOME=str(tmp_path), DRP_SERVER_TOKEN=TOKEN) as served:
        get = served.http.get
        assert {get(path).status_code for path in ("/", "/runs", "/openapi.json", "/?token=wrong")} == {401}
        assert get("/runs", headers={"Authorization": f"Bearer {TOKEN}é".encode()}).status_code == 401
        assert get("/runs", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
        assert get(f"{served.url}//other.example?token={TOKEN}").headers["Location"] == "/other.example"
        assert get("/runs").status_code == 200  # by the cookie


def test_every_route_is_described(served):
    routes = [route for path in served.http.get("/openapi.json").json()["paths"].values() for route in path.values()]
    assert len(routes) >= 12 and all(route["description"] for route in routes)
