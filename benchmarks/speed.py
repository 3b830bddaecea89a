"""Whole-process times and peak memory, as one Markdown table. Needs a POSIX system.

python benchmarks/speed.py VAULT QUESTIONS.jsonl N [--scratch DIR] [--random-vectors]

N questions ({question}) are each run on VAULT and on a vault ten times its size, in turn, so that
a busy spell slows both. VAULT is indexed in DRP_HOME. The made-up vaults and their indexes go in
the scratch folder; one that is given is kept, and a second call does not build or time them again.
"""

import argparse
import multiprocessing
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import vaults
from corpus import rows

from drp._settings import home

DRP = ["-c", "from drp._cli import main; main()"]
_SMALL_NOTES = 50_000
_REPEATS = 5  # of the commands that take a second or two
_FIRST_RUNS = 3  # at most


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(drp_home: Path, *arguments: object) -> Cost:
    command, environment = [sys.executable, *map(str, arguments)], {**os.environ, "DRP_HOME": str(drp_home)}
    with tempfile.TemporaryFile() as errors:
        began = time.monotonic()
        process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - began
        if status:
            errors.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{errors.read().decode()}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6)


def report(work: str, costs: list[Cost]) -> None:
    seconds, cpu = [cost.seconds for cost in costs], statistics.median(cost.cpu_seconds for cost in costs)
    times = f"{statistics.median(seconds):.2f} s | {max(seconds):.2f} s | {cpu:.2f} s"
    print(f"| {work} | {len(costs)} | {times} | {max(cost.megabytes for cost in costs):.0f} MB |", flush=True)


def run(drp_home: Path, vault: Path, question: str) -> Cost:
    return measure(drp_home, *DRP, "run", question, "--vault", vault, "--sources", "vault", "--yes", "--no-persist")


def index(drp_home: Path, vault: Path) -> Cost:
    return measure(drp_home, *DRP, "index", "--vault", vault)


def apart(work: Callable[..., None], *arguments: object) -> None:
    """In another process, since a child's peak memory counts its parent's."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(work, arguments)


def index_without_embedding(name: str, drp_home: Path, vault: Path, known: Path | None = None) -> None:
    is_new = not vaults.catalogue_of(vault, drp_home)
    cost = measure(drp_home, vaults.__file__, vault)
    if is_new:
        report(f"reading and keyword-indexing {name}", [cost])
    apart(vaults.fill_vectors, vaults.catalogue_of(vault, drp_home), known)
    index(drp_home, vault)


def first_runs(vault: Path, questions: list[str]) -> None:
    costs = []
    for question in questions[:_FIRST_RUNS]:
        with tempfile.TemporaryDirectory() as fresh:
            costs.append(run(Path(fresh), vault, question))
    report("the first run on the vault, never indexed", costs)


def indexed_runs(vault: Path, questions: list[str], scratch: Path, random_vectors: bool) -> None:
    own_home = scratch / "home-random"
    index_without_embedding("the vault", own_home, vault)
    small_home, large_home = (own_home, own_home) if random_vectors else (home(), scratch / "home-real")
    index(small_home, vault)
    if not (large := scratch / "tenfold").exists():
        apart(vaults.write_tenfold, vault, large)
    index_without_embedding("ten times the vault", large_home, large, vaults.catalogue_of(vault, small_home))
    pairs = [(run(small_home, vault, question), run(large_home, large, question)) for question in questions]
    report("a run on the indexed vault" + " (random vectors)" * random_vectors, [cost for cost, _ in pairs])
    report("a run on ten times the vault (random vectors for the added notes)", [cost for _, cost in pairs])


def unchanged_notes(scratch: Path) -> None:
    if not (vault := scratch / "small-notes").exists():
        vaults.write_small_notes(vault, _SMALL_NOTES)
    drp_home, name = scratch / "home-small-notes", f"{_SMALL_NOTES:,} one-line notes"
    index_without_embedding(name, drp_home, vault)
    report(f"`drp index`, nothing changed in {name}", [index(drp_home, vault) for _ in range(_REPEATS)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("vault", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("number", type=int)
    parser.add_argument("--scratch", type=Path)
    parser.add_argument("--random-vectors", action="store_true", help="do not embed VAULT, and leave DRP_HOME alone")
    given = parser.parse_args()
    questions = [row["question"] for row in random.Random(0).sample(rows(given.questions), given.number)]
    print("| Work | Times run | Median | Slowest | Median CPU | Peak memory |\n" + "| --- " * 6 + "|")
    with tempfile.TemporaryDirectory() as temporary:
        scratch = given.scratch or Path(temporary)
        report("`drp --help`", [measure(scratch, *DRP, "--help") for _ in range(_REPEATS)])
        indexed_runs(given.vault, questions, scratch, given.random_vectors)
        first_runs(given.vault, questions)  # after `drp index`, so the models are ready
        unchanged_notes(scratch)


if __name__ == "__main__":
    main()
