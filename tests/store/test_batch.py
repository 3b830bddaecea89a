import json
import signal
import subprocess
import threading
from pathlib import Path

import pytest
from loopback import Response
from scripted import PARTS, plan
from support import DRP, QUESTION, Pages, alter_runs, with_sources
from typer.testing import CliRunner

from drp._cli import app
from drp._errors import UsageError
from drp._jobs.batch_lines import read_questions
from drp._store import Store

COLD, COSTS = "Do heat pumps work in cold weather?", "What does a heat pump cost to run?"


@pytest.fixture
def file(tmp_path, vault, no_models, monkeypatch):
    monkeypatch.setenv("DRP_VAULT", str(vault))
    monkeypatch.setenv("DRP_REPORT_FOLDER", str(tmp_path / "reports"))
    return tmp_path / "questions.txt"


def batch(file, lines, *flags):
    file.write_text("\n".join(each if isinstance(each, str) else json.dumps(each) for each in lines))
    done = CliRunner().invoke(app, ["batch", str(file), *map(str, flags)], catch_exceptions=False)
    return done.exit_code, sorted(map(json.loads, done.stdout.splitlines()), key=lambda row: row["line"])


def reports(file):
    return {str(path) for path in (file.parent / "reports").iterdir()}


def runs():
    with Store() as store:
        return store.runs()


def tokens(rows):
    return sum(row["usage"]["input_tokens"] + row["usage"]["output_tokens"] for row in rows if row["usage"])


def test_each_line_gets_a_result_and_a_second_batch_does_only_what_is_new(file):
    status, rows = batch(file, [COLD, "", '{"question": ', {"id": 7, "question": f" {COLD}"}])
    assert (status, [(row["line"], row["id"], row["status"]) for row in rows]) == (
        1,
        [(1, None, "finished"), (3, None, "invalid"), (4, 7, "finished")],
    )
    assert rows[1]["error"].startswith("Line 3: It is not valid JSON")
    assert reports(file) == {rows[0]["path"]} == {rows[2]["path"]}

    status, (new, old) = batch(file, [{"id": "c", "question": COSTS, "persist": False}, COLD], "--json")
    assert (status, new["id"], new["path"], len(runs())) == (0, "c", None, 2)
    assert (old["run_id"], old["usage"]) == (rows[0]["run_id"], rows[0]["usage"])
    assert old["report"] == Path(old["path"]).read_text()


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('{"id": 1}', 'needs a "question"'),
        ('["Why?"]', "a list"),
        ('{"question": "Why?", "depth": 2}', "Unknown option depth"),
        ('{"question": "Why?", "depth_cap": 99}', "from 1 to 10"),
        ('{"question": "Why?", "persist": "no"}', 'persist is "no"'),
        ('{"question": "Why?", "site": 3}', "site is 3"),
        ('{"question": "Why?", "vault": "a\\u0000b"}', ""),
        ('{"question": "\\ud800"}', "empty"),
    ],
)
def test_a_bad_line_is_named(file, line, complaint):
    good, bad = read_questions("file", f"Wärme?\n\n{line}", {})
    assert good.request.question == "Wärme?"
    assert bad.request is None
    assert bad.error.startswith("Line 3: ")
    assert complaint in bad.error


@pytest.mark.parametrize(
    ("content", "options", "complaint"),
    [(" \n", {}, "holds no question"), ("Why?", {"depth_cap": 0}, "depth-cap")],
)
def test_what_is_wrong_with_every_line_stops_the_batch(file, content, options, complaint):
    with pytest.raises(UsageError, match=complaint):
        read_questions("file", content, options)


def test_only_a_project_agent_is_asked(file):
    status, rows = batch(file, ["heat", {"question": "heat", "caller": "project-agent"}], "--json")
    assert (status, [row["status"] for row in rows]) == (3, ["finished", "waiting"])
    assert rows[0]["assumptions"]
    assert rows[1]["questions"]


def test_a_failed_question_is_resumed(file, model):
    model.script["draft"] = (Response({"error": {"message": "bad key"}}, 401), model.script["draft"])
    status, rows = batch(file, [QUESTION, COLD], "--jobs", 1)
    assert (status, [row["status"] for row in rows]) == (1, ["failed", "finished"])
    status, again = batch(file, [QUESTION, COLD])
    assert (status, [row["run_id"] for row in again]) == (0, [row["run_id"] for row in rows])
    assert model.names.count("plan") == 2


def test_a_blocked_question_is_tried_again(file, monkeypatch, tmp_path):
    web = Pages({"https://a.test/": "Heat pumps work in cold weather, down to minus 25 degrees."}, failing=True)
    alter_runs(monkeypatch, lambda run: with_sources(run, {"web": web}))
    status, (blocked,) = batch(file, [COLD])
    assert (status, blocked["verdict"]) == (1, "BLOCKED")
    web.failing = False
    status, (row,) = batch(file, [COLD])
    assert (status, row["run_id"], row["answered"]) == (0, blocked["run_id"], True)


def test_the_budget_is_for_the_batch_and_a_higher_one_finishes_it(file, model):
    questions = [f"{QUESTION} Case {number}." for number in range(5)]
    status, rows = batch(file, questions, "--max-tokens", 9000, "--jobs", 2)
    assert status == 1
    assert 0 < tokens(rows) <= 9000
    assert rows[-1]["status"] == "not_reached"
    assert "--max-tokens" in rows[-1]["error"]
    assert any(row["path"] and row["error"] for row in rows)

    calls = len(model.calls)
    assert batch(file, questions, "--max-tokens", 9000)[1] == rows
    assert len(model.calls) == calls

    status, rows = batch(file, questions, "--max-tokens", 900_000)
    assert (status, {row["error"] for row in rows}, len(runs())) == (0, {None}, 5)
    assert reports(file) == {row["path"] for row in rows}
    assert not any("budget" in Path(path).read_text() for path in reports(file))


def test_time_that_is_up_starts_nothing(file):
    status, (row,) = batch(file, [COLD], "--max-seconds", 1e-6)
    assert (status, row["status"], runs()) == (1, "not_reached", [])


@pytest.mark.parametrize("how", [signal.SIGKILL, pytest.param(signal.SIGINT, marks=pytest.mark.slow)])
def test_after_a_signal_two_batches_at_once_finish_it_and_repeat_nothing(file, model, how):
    reached, go_on = threading.Event(), threading.Event()

    def stall(_):
        reached.set()
        go_on.wait(60)
        return plan(*PARTS)

    model.script["plan"] = (plan(*PARTS), stall, plan(*PARTS))
    file.write_text(f"{QUESTION}\n{COLD}\n{COSTS}\n")

    def start():
        return subprocess.Popen(
            [*DRP, "batch", str(file), "--jobs", "1"],
            stdout=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        )

    with start() as first:
        assert reached.wait(60)
        first.send_signal(how)
        assert first.wait(60) == (130 if how == signal.SIGINT else -how)
        go_on.set()
    with start() as second, start() as third:
        printed = [[json.loads(line) for line in each.stdout] for each in (second, third)]
    assert printed[0] == printed[1]
    assert reports(file) == {row["path"] for row in printed[0]}
    assert (len(runs()), model.names.count("clarify"), model.names.count("draft")) == (3, 3, 3)
