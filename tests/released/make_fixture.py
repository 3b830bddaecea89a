"""Makes the folder of a release, with the drp that is on the path. Run it once, and never change what it made.

python tests/released/make_fixture.py FOLDER SCRATCH

The store names SCRATCH as the place of its vault, so give it a path that says nothing about your machine.
"""

import gzip
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
from loopback import Server, page, searxng_reply

import drp
from drp._settings import Settings

HEATING = "How does a heat pump heat a house in winter, and what are its limits?"
TIDES = "The sea rises and falls with the tides because the gravity of the Moon pulls on the water."


def command(*arguments):
    drp = [sys.executable, "-c", "from drp._cli import main; main()"]
    return subprocess.run([*drp, *map(str, arguments)], stdout=subprocess.PIPE, check=False).stdout


def interrupt(event):
    if event.layer == 6:
        raise KeyboardInterrupt


def make_runs(scratch, server):
    vault = shutil.copytree(Path(__file__).parents[1] / "vault", scratch / "notes")
    server.routes["/tides"] = page("How tides work", TIDES)
    server.routes["/search"] = searxng_reply([{"url": f"{server.url}/tides"}])
    os.environ.update(DRP_HOME=str(scratch / "home"), DRP_VAULT=str(vault), DRP_SOURCES="vault")
    os.environ.update(DRP_SEARCH="searxng", DRP_SEARXNG_URL=server.url, DRP_ALLOW_HOSTS="127.0.0.1")
    first = drp.research(HEATING, nexus="House")
    drp.research("Why does the sea rise and fall with the tides?", sources="vault,web", depth_cap=1)
    drp.research("Who composed the opera about the lighthouse?")
    drp.research("sourdough", caller="project-agent")
    drp.research("Why does sourdough rise slowly?", review_plan=True)
    with suppress(KeyboardInterrupt):
        drp.research("What does a heat pump cost to run?", on_event=interrupt)
    (scratch / "questions.txt").write_text("Why do heat pumps need defrosting?\n", encoding="utf-8")
    for later in (["ask", first.run_id, "Is it loud?"], ["refresh", first.run_id], ["map", "heat pumps"]):
        command(*later)  # a release that lacks a command only says so
    command("batch", scratch / "questions.txt")
    return first.run_id


if __name__ == "__main__":
    folder, scratch = map(Path, sys.argv[1:])
    with Server() as server:
        run_id = make_runs(scratch, server)
    command("export", run_id, "--output", folder / "bundle.zip")
    shown = {row["run_id"]: row["status"] for row in json.loads(command("runs", "--json"))}
    (folder / "runs.json").write_text(json.dumps(shown, indent=2) + "\n", encoding="utf-8")
    with closing(sqlite3.connect(scratch / "home" / "runs.sqlite")) as store:
        store.execute("VACUUM")
    (folder / "runs.sqlite.gz").write_bytes(gzip.compress((scratch / "home" / "runs.sqlite").read_bytes(), mtime=0))
    written = (folder / "settings.toml").read_text(encoding="utf-8")
    print("settings.toml lacks:", [name for name in Settings.model_fields if name not in written] or "nothing")
