"""Real `drp worker` processes on a real PostgreSQL."""

import json
import os
import signal
import subprocess
import threading
import time
from collections import Counter
from contextlib import ExitStack

import pytest
from cluster import PASSWORD, sql
from scripted import PARTS, plan
from support import DRP, QUESTION, events_of
from support import drp as command

from drp._jobs.allowed import AllowedOptions, Ask
from drp._jobs.manager import RunManager
from drp._store import Store


@pytest.fixture
def start(postgres, tmp_path, vault, no_models, model, monkeypatch):
    """Starts a command as if on a machine of that name, whose model calls carry the name as their key."""
    monkeypatch.setenv("DRP_VAULT", str(vault))

    def start(name, *arguments):
        (folder := tmp_path / name).mkdir()
        own = os.environ | {"DRP_HOME": str(folder), "DRP_MODEL_API_KEY": name}
        with (tmp_path / f"{name}.log").open("w") as log:
            process = subprocess.Popen([*DRP, *arguments], env=own, cwd=folder, stdout=subprocess.PIPE, stderr=log)
        stack.enter_context(process)
        stack.callback(process.kill)
        process.said = (tmp_path / f"{name}.log").read_text
        return process

    with ExitStack() as stack:
        yield start


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_thirty_questions_three_workers_and_one_is_killed(start, server, model, vault, tmp_path, postgres):
    answer = server.routes[route := "/v1/chat/completions"]
    stalled, killed, answered = threading.Event(), threading.Event(), Counter()

    def counting(request):
        """The first worker is killed with a run that is all but written."""
        reply = answer(request)
        if (
            request.headers["authorization"].endswith("first")
            and "Length: at most" in request.json["messages"][-1]["content"]
        ):
            stalled.set()
            killed.wait(120)
        else:
            answered["calls"] += 1
            answered["tokens"] += reply.body["usage"]["total_tokens"]
        return reply

    server.routes[route], model.script["plan"] = counting, plan(PARTS[0])
    (file := tmp_path / "questions.txt").write_text("".join(f"{QUESTION} Case {n}.\n" for n in range(30)))
    batch = start("desk", "batch", str(file), "--depth-cap", "1", "--max-words", "50", "--max-tokens", "9000000")
    until(lambda: "No worker" in batch.said())
    first, *others = (start(name, "worker", "--jobs", "1") for name in ("first", "second", "third"))
    assert stalled.wait(120)
    assert sql(postgres, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()")[0][0] <= 4 * 4 + 1
    first.kill()
    killed.set()
    rows = [json.loads(line) for line in batch.communicate(timeout=400)[0].splitlines()]

    assert (batch.returncode, len(rows)) == (0, 30)
    assert sorted(row["path"] for row in rows) == sorted(map(str, vault.glob("Reference*")))
    with Store() as store:
        assert [row.status for row in store.runs()] == ["finished"] * 30
        assert sum(len(store.outputs(row["run_id"], "model")) for row in rows) == answered["calls"]
    assert sum(row["usage"]["input_tokens"] + row["usage"]["output_tokens"] for row in rows) == answered["tokens"]
    assert sorted(len(events_of(row["run_id"], "started")) for row in rows) == [1] * 29 + [2]
    for worker in others:
        worker.terminate()
        assert worker.wait(60) == 0
        assert PASSWORD not in worker.said()
        assert "Traceback" not in worker.said()
    assert [path.name for path in (tmp_path / "second").iterdir()] == ["indexes"]


def test_a_run_waits_is_cancelled_resumes_and_outlives_a_restart_of_the_database(start, model, cluster, vault):
    planning, go_on = threading.Event(), threading.Event()

    def stall(_):
        planning.set()
        go_on.wait(120)
        return plan(*PARTS)

    model.script["clarify"] = {
        "is_vague": True,
        "doubts": [{"question": "Which country is the house in?", "assumption": "It is in Europe."}],
    }
    model.script["plan"] = stall
    with RunManager(AllowedOptions.of(str(vault), "vault", ()), "serve") as manager:
        queued = manager.start(Ask(question=QUESTION))
        assert (queued.status, "No worker" in queued.activity) == ("queued", True)
        run_id, worker = queued.run_id, start("worker", "worker")
        assert manager.wait(run_id, 120).waiting_for == "answers"

        manager.resume(run_id, ["In Norway"])
        assert planning.wait(120)
        manager.cancel(run_id)
        assert manager.wait(run_id, 120).status == "cancelled"

        planning.clear()
        manager.resume(run_id)
        assert planning.wait(120)
        planning.clear()
        cluster.stop()
        try:
            until(lambda: "does not answer" in worker.said())
        finally:
            cluster.start()
        assert planning.wait(120)  # the run was let go of, and taken anew
        go_on.set()
        assert manager.wait(run_id, 120).waiting_for == "plan_review"
        manager.resume(run_id, approve=True)
        assert manager.wait(run_id, 120).status == "finished"
    assert (model.names.count("clarify"), len(list(vault.glob("Reference*")))) == (1, 1)


@pytest.mark.slow
def test_a_frozen_worker_loses_its_run_and_stops_when_it_wakes(start, model, vault):
    writing, frozen = threading.Event(), threading.Event()
    write = model.script["draft"]

    def stall(prompt):
        writing.set()
        frozen.wait(120)
        return write(prompt)

    model.script["draft"] = (stall, write)
    with RunManager(AllowedOptions.of(str(vault), "vault", ()), "serve") as manager:
        run_id, first = manager.start(Ask(question=QUESTION)).run_id, start("first", "worker")
        assert writing.wait(120)
        first.send_signal(signal.SIGSTOP)
        frozen.set()
        second = start("second", "worker")
        assert manager.wait(run_id, 120).status == "finished"
        story = manager.store.events(run_id)
        second.kill()
        first.send_signal(signal.SIGCONT)
        until(lambda: f"Run {run_id} is" in first.said())
        assert (manager.store.events(run_id), len(list(vault.glob("Reference*")))) == (story, 1)
        assert manager.wait(manager.start(Ask(question=QUESTION)).run_id, 120).status == "finished"


def test_a_worker_needs_a_shared_store():
    done = command("worker")
    assert (done.returncode, "DRP_STORE" in done.stderr) == (2, True)
