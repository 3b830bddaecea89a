"""Runs on a loopback web that serves a research set. The cache is off.

python benchmarks/web.py recall SET N     the figures that `drp eval SET -n N` gives for a vault
python benchmarks/web.py faults SET N     with 30% of the requests failing or hanging
python benchmarks/web.py waiting SET N    with 500 ms added to each request, at subagent caps 1 and 5
"""

import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean, median
from typing import Any

from corpus import rows
from loopback import Server, serve_corpus

import drp
from drp._features.eval.figures import figures, score_run
from drp._features.eval.golden import GoldenSet
from drp._store import Store


def on_web(server: Server, question: str, **options: Any) -> drp.Result:
    server.requests.clear()
    return drp.research(question, sources="web", caller="tmf", max_words=1000, persist=False, **options)


def recall(server: Server, golden_set: GoldenSet) -> None:
    with Store() as store:
        scored = [
            score_run(golden, on_web(server, golden.question), golden_set, lambda s: store.document(s.digest).text)
            for golden in golden_set.questions
        ]
    print(" ".join(f"{name}={value:.3f}" for name, value in figures(scored).items()))


def with_faults(server: Server, golden_set: GoldenSet) -> None:
    server.fault_rate, seconds, answered = 0.3, [], 0
    for golden in golden_set.questions:
        began, result = time.monotonic(), on_web(server, golden.question)
        assert result.report
        seconds.append(time.monotonic() - began)
        answered += result.answered
    print(f"{len(seconds)} reports, {answered} with an answer")
    print(f"median {median(seconds):.0f} s, slowest {max(seconds):.0f} s")


def waiting(server: Server, golden_set: GoldenSet) -> None:
    server.delay, waits = 0.5, {1: [], 5: []}
    for golden in golden_set.questions:
        for cap, seconds in waits.items():
            on_web(server, golden.question, subagent_cap=cap)
            seconds.append(server.seconds_busy())
    shares = [five / one for one, five in zip(*waits.values(), strict=True)]
    print(f"waiting: {fmean(waits[1]):.1f} s at cap 1, {fmean(waits[5]):.1f} s at cap 5")
    print(f"share {sum(waits[5]) / sum(waits[1]):.3f}; for single runs, {min(shares):.2f} to {max(shares):.2f}")


if __name__ == "__main__":
    kind, folder, number = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])
    with Server() as running, tempfile.TemporaryDirectory() as home:
        os.environ.update(DRP_HOME=home, DRP_SEARXNG_URL=running.url, DRP_SEARCH="searxng")
        os.environ.update(DRP_ALLOW_HOSTS="127.0.0.1", DRP_CACHE_DAYS="0")
        serve_corpus(running, rows(folder / "corpus.jsonl"))
        {"recall": recall, "faults": with_faults, "waiting": waiting}[kind](running, GoldenSet.load(folder, number))
