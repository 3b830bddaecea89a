import signal
import subprocess
import threading
from collections import Counter
from functools import partial
from pathlib import Path

import pytest
from outside import EMPTY_SCHOLAR, TIDES
from support import DRP, QUESTION, events_of

import drp
from drp._api.running import Callbacks, start
from drp._store import Store


def only_run():
    with Store() as store:
        return store.runs()[0]


def assert_resumes_without_repeating(vault):
    row = only_run()
    assert row.status == "interrupted"
    finished = {event.data["key"] for event in events_of(row.run_id, "step")}
    result = drp.resume(row.run_id)
    assert set(Counter(event.data["key"] for event in events_of(row.run_id, "step")).values()) == {1}
    assert {event.data["key"] for event in events_of(row.run_id, "replay")} >= finished != set()
    assert list(vault.glob("Reference*")) == [Path(result.path)]
    undisturbed = drp.research(QUESTION, vault=vault, persist=False)
    assert result.report.replace(result.run_id, undisturbed.run_id) == undisturbed.report


@pytest.mark.parametrize("steps", [1, 4, 7, 11])
def test_ctrl_c_after_any_step(vault, steps):
    seen = []

    def interrupt(event):
        seen.extend([event] * (event.kind == "step"))
        if len(seen) == steps and event.kind == "step":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        drp.research(QUESTION, vault=vault, on_event=interrupt)
    assert_resumes_without_repeating(vault)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.slow
def test_a_real_signal(vault, how):
    command = [*DRP, "run", QUESTION, "--vault", vault]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell ignores it in background jobs
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, preexec_fn=heed
    ) as process:
        next(line for line in process.stderr if "Layer 3" in line)
        process.send_signal(how)
        rest = process.stderr.read()
    if how == signal.SIGINT:
        assert process.returncode == 130
        assert rest.endswith(f"drp resume {only_run().run_id}\n")
    assert_resumes_without_repeating(vault)


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="Windows cannot signal one thread")
def test_ctrl_c_stops_the_searches_of_a_lone_sub_query(outside):
    outside.routes |= EMPTY_SCHOLAR
    searches = []

    def interrupt(event):
        if event.kind == "search":
            searches.append(event)
            if len(searches) == 2:  # both sources have their threads by now
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
                callbacks.stop.wait(2)

    callbacks = Callbacks(interrupt)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell ignores it in background jobs
    try:
        with pytest.raises(KeyboardInterrupt):
            start(TIDES, {"sources": "web,scholar"}, callbacks)
    finally:
        signal.signal(signal.SIGINT, handler)
    run_id = only_run().run_id
    assert len(events_of(run_id, "plan")[0].data["sub_queries"]) == 1
    assert "search" not in [event.data["step"] for event in events_of(run_id, "step")]


def test_a_crash_between_saving_the_report_and_recording_it_leaves_one_file(vault, monkeypatch):
    add_step = Store.add_step

    def crash(self, run_id, key, kind, *rest):
        if kind == "save":
            raise KeyboardInterrupt
        add_step(self, run_id, key, kind, *rest)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Store, "add_step", crash)
        drp.research(QUESTION, vault=vault)
    assert_resumes_without_repeating(vault)


def test_a_finished_run_resumes_to_its_result_and_a_live_one_is_refused(vault):
    def meddle(event):
        if event.kind == "plan":
            assert only_run().status == "running"
            with pytest.raises(drp.UsageError, match="still going"):
                drp.resume(event.run_id)

    result = drp.research(QUESTION, vault=vault, on_event=meddle)
    assert drp.resume(result.run_id[-6:]) == result


def test_a_resumed_run_still_says_that_it_searched_without_a_model(vault, no_models):
    def stop_before_writing(event):
        seen.append(event.run_id)
        if event.layer == 6:
            raise KeyboardInterrupt

    seen = []
    with pytest.raises(KeyboardInterrupt):
        drp.research(QUESTION, vault=vault, persist=False, on_event=stop_before_writing)
    assert drp.resume(seen[0]).caveats == drp.research(QUESTION, vault=vault, persist=False).caveats
