"""Processes that are killed, that share their files, and that cannot write."""

import json
import resource
import subprocess
from pathlib import Path

import pytest
from faults import outcomes
from support import DRP, QUESTION, drp

from drp import research, resume
from drp._store import Store


@pytest.mark.slow
@pytest.mark.parametrize("command", ["index", "run"])
def test_a_kill_at_any_moment_leads_to_the_same_report(vault, command):
    assert [is_same for _, is_same in outcomes(vault, QUESTION, command, 4)] == [True] * 4


def test_four_processes_start_at_once_on_one_new_store_and_vault(vault, no_models):
    command = [*DRP, "run", QUESTION, "--vault", vault, "--json"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) for _ in range(4)]
    outputs = [process.communicate() for process in processes]
    assert [process.returncode for process in processes] == [0] * 4, outputs
    results = [json.loads(output) for output, _ in outputs]
    assert all(result["claims"] == results[0]["claims"] != [] for result in results)
    assert [Path(result["path"]).read_text() for result in results] == [result["report"] for result in results]
    assert len(json.loads(drp("runs", "--json").stdout)) == 4


@pytest.mark.parametrize("room", [0, 60_000, 400_000])
def test_a_disk_that_fills_up_is_named_and_the_run_goes_on_later(vault, no_models, room):
    """With a limit on the size of files, which fails the same writes as a full disk does."""
    done = subprocess.run(
        [*DRP, "run", QUESTION, "--vault", vault],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert done.returncode in (1, 2) and "Traceback" not in done.stderr and "disk" in done.stderr.splitlines()[-1]
    with Store() as store:
        runs = store.runs()
    result = resume(runs[0].run_id) if runs else research(QUESTION, vault=vault)
    assert result.answered and [path.read_text() for path in vault.glob("Reference*")] == [result.report]
    assert not list(vault.glob(".drp*"))
