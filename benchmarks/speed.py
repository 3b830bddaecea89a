"""Whole-process times and peak memory, as one Markdown table. Needs a POSIX system.

python benchmarks/speed.py VAULT QUESTIONS.jsonl N [--scratch DIR] [--random-vectors]
python benchmarks/speed.py VAULT QUESTIONS.jsonl N --beside SRC [--scratch DIR]

N questions ({question}) are each run on VAULT and on a vault ten times its size, in turn, so that
a busy spell slows both. VAULT is indexed in DRP_HOME. The made-up vaults and their indexes go in
the scratch folder; one that is given is kept, and a second call does not build or time them again.

With --beside, the questions are instead run by this drp and by the one whose package is in SRC, in turn,
then searched for, and then put to a server. The other drp's home is "home-beside" in the scratch folder.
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
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import vaults
from corpus import rows

from drp._settings import home

DRP = ["-c", "from drp._cli import main; main()"]
_WARM_UP = "What is a note?"
_SMALL_NOTES = 50_000
_REPEATS = 5  # of the commands that take a second or two
_FIRST_RUNS = 3  # at most


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(drp_home: Path, *arguments: object, **variables: str) -> Cost:
    command, environment = (
        [sys.executable, *map(str, arguments)],
        {**os.environ, "DRP_HOME": str(drp_home), **variables},
    )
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


def run(drp_home: Path, vault: Path, question: str, **variables: str) -> Cost:
    flags = ["--vault", vault, "--sources", "vault", "--yes", "--no-persist"]
    return measure(drp_home, *DRP, "run", question, *flags, **variables)


def index(drp_home: Path, vault: Path, **variables: str) -> Cost:
    return measure(drp_home, *DRP, "index", "--vault", vault, **variables)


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


def beside(vault: Path, questions: list[str], scratch: Path, other: Path) -> None:
    other_home = scratch / "home-beside"
    index(home(), vault)
    index(other_home, vault, PYTHONPATH=str(other))
    works = {
        "a run by the other drp": lambda question: run(other_home, vault, question, PYTHONPATH=str(other)),
        "a run": lambda question: run(home(), vault, question),
        "`drp search`": lambda question: measure(home(), *DRP, "search", question, "--vault", vault),
    }
    by_question = [[work(question) for work in works.values()] for question in questions]
    for name, costs in zip(works, zip(*by_question, strict=True), strict=True):
        report(name, list(costs))


def in_a_server(vault: Path, questions: list[str]) -> None:
    """Searches and runs get a server each, since the models remember what they have scored."""
    from served import PAGE, Served

    def search(text: str, instant: bool) -> None:
        server.http.get("/search", params={"q": text, "instant": instant, "limit": 5}, headers=PAGE).raise_for_status()

    def research(question: str) -> None:
        server.events(server.start(question, yes=True), per_connection=sys.maxsize)

    print("\n| In a server | Times run | Median | 95th percentile |\n" + "| --- " * 4 + "|")
    with Served("--vault", vault, "--sources", "vault") as server:
        search(_WARM_UP, instant=False)
        typed = [question[:end] for question in questions for end in range(3, len(question), 2)]
        report_latency("a search while typing", partial(search, instant=True), typed)
        report_latency("a reranked search", partial(search, instant=False), questions)
    with Served("--vault", vault, "--sources", "vault") as server:
        research(_WARM_UP)
        report_latency("a run", research, questions)


def report_latency(work: str, request: Callable[[str], None], texts: list[str]) -> None:
    times = [1000 * timeit.timeit(partial(request, text), number=1) for text in texts]
    slow = statistics.quantiles(times, n=20, method="inclusive")[-1]
    print(f"| {work} | {len(times)} | {statistics.median(times):.0f} ms | {slow:.0f} ms |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("vault", type=Path)
    parser.add_argument("questions", type=Path)
    parser.add_argument("number", type=int)
    parser.add_argument("--scratch", type=Path)
    parser.add_argument("--random-vectors", action="store_true", help="do not embed VAULT, and leave DRP_HOME alone")
    parser.add_argument("--beside", type=Path, metavar="SRC", help="compare with another version of drp")
    given = parser.parse_args()
    questions = [row["question"] for row in random.Random(0).sample(rows(given.questions), given.number)]
    print("| Work | Times run | Median | Slowest | Median CPU | Peak memory |\n" + "| --- " * 6 + "|")
    with tempfile.TemporaryDirectory() as temporary:
        scratch = given.scratch or Path(temporary)
        if given.beside:
            beside(given.vault, questions, scratch, given.beside)
            in_a_server(given.vault, questions)
            return
        report("`drp --help`", [measure(scratch, *DRP, "--help") for _ in range(_REPEATS)])
        indexed_runs(given.vault, questions, scratch, given.random_vectors)
        first_runs(given.vault, questions)  # after `drp index`, so the models are ready
        unchanged_notes(scratch)


if __name__ == "__main__":
    main()
