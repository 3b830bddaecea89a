"""Kills drp at random moments, and checks that it still comes to the report of an undisturbed run.

python benchmarks/faults.py VAULT QUESTION [KILLS]

Each trial has a home of its own and a fresh copy of the vault. Half the kills hit `drp index`, which is then run
again; the others hit a first `drp run`, which indexes too and is then resumed. A moment is a random line of
progress and a random part of the time until the next, so that the short stages are hit as often as the long.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import islice, pairwise
from pathlib import Path

DRP = [sys.executable, "-c", "from drp._cli import main; main()"]


class Trial:
    def __init__(self, folder, vault, question):
        self.vault, self._question = Path(shutil.copytree(vault, Path(folder, "vault"))), question
        self._variables = os.environ | {
            "DRP_HOME": f"{folder}/home",
            "DRP_VAULT": str(self.vault),
            "DRP_SOURCES": "vault",
        }

    def start(self, *arguments):
        return subprocess.Popen([*DRP, *arguments], env=self._variables, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def finish(self, *arguments):
        process = self.start(*arguments)
        output, errors = process.communicate()
        assert process.returncode == 0, errors.decode()
        return output

    def command(self, name):
        return ["index"] if name == "index" else ["run", self._question, "--json"]

    def kill(self, name, lines, seconds):
        """So long after so many lines of progress. Returns the last line, or None if it had ended already."""
        process = self.start(*self.command(name))
        said = [b"] starting", *islice(process.stderr, lines)]
        time.sleep(seconds)
        was_going = process.poll() is None
        process.kill()
        said += process.stderr
        process.communicate()
        return said[-1].decode().strip() if was_going else None

    def report(self):
        """Of the run that there is, or of a new one; without its id. Exactly one file has to hold it."""
        runs = json.loads(self.finish("runs", "--json"))
        result = json.loads(self.finish(*(["resume", runs[0]["run_id"], "--json"] if runs else self.command("run"))))
        assert [path.read_text(encoding="utf-8") for path in self.vault.glob("Reference*")] == [result["report"]]
        return result["report"].replace(result["run_id"], "")


def undisturbed(vault, question, name):
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(folder, vault, question)
        began = time.monotonic()
        with trial.start(*trial.command(name)) as process:
            times = [began, *(time.monotonic() for _ in process.stderr), time.monotonic()]
            process.communicate()
        return [later - earlier for earlier, later in pairwise(times)], trial.report()


def outcomes(vault, question, name, kills):
    """For each kill that hit: when, and whether the report was the same."""
    chance, (pauses, expected) = random.Random(name), undisturbed(vault, question, name)
    while kills:
        with tempfile.TemporaryDirectory() as folder:
            trial = Trial(folder, vault, question)
            lines = chance.randrange(len(pauses))
            if (moment := trial.kill(name, lines, chance.random() * pauses[lines])) is None:
                continue
            if name == "index":
                trial.finish("index")
            kills -= 1
            yield moment.rpartition("] ")[2], trial.report() == expected


if __name__ == "__main__":
    tally = Counter()
    for name in ("run", "index"):
        for moment, is_same in outcomes(*sys.argv[1:3], name, int(sys.argv[3] if sys.argv[3:] else 50) // 2):
            print(f"{'same' if is_same else 'DIFFERENT':<10} {name:<6} {moment[:70]}", flush=True)
            tally[is_same] += 1
    print(f"{tally[True]} of {tally.total()} kills led to the undisturbed report")
