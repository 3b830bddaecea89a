"""Runs on a loopback web that serves a research set. Each run starts with an empty cache.

python benchmarks/web.py recall SET N     recall from the web, and from the same corpus as a vault
python benchmarks/web.py faults SET N     with 30% of the requests failing or hanging
python benchmarks/web.py waiting SET N    with 500 ms added to each request, at subagent caps 1 and 5
"""

import os
import random
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean, median
from typing import Any

from corpus import as_vault, document_id, rows
from loopback import Server, serve_corpus
from scoring import recall
from speed import measure

import drp

Rows = list[dict[str, Any]]
OPTIONS = {"caller": "tmf", "max_words": 1000, "persist": False}


def on_web(server: Server, question: str, **options: Any) -> drp.Result:
    server.requests.clear()
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(DRP_HOME=home, DRP_SEARXNG_URL=server.url, DRP_SEARCH="searxng", DRP_ALLOW_HOSTS="127.0.0.1")
        return drp.research(question, sources="web", **OPTIONS, **options)


def compare_recall(server: Server, research_set: Path, questions: Rows) -> None:
    texts = {d["id"]: f"{d['title']} {d['text']}" for d in rows(research_set / "corpus.jsonl")}
    results = [on_web(server, q["question"]).model_dump() for q in questions]
    found = [recall(r, q["evidence"], texts, document_id) for r, q in zip(results, questions, strict=True)]
    print(f"web recall {fmean(found):.3f}, median {median(r['usage']['seconds'] for r in results):.1f} s", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DRP_HOME"], vault = f"{scratch}/home", as_vault(research_set, Path(scratch))
        measure("index", "--vault", str(vault))
        results = [drp.research(q["question"], vault=vault, sources="vault", **OPTIONS).model_dump() for q in questions]
    found = [recall(r, q["evidence"], texts, document_id) for r, q in zip(results, questions, strict=True)]
    print(f"vault recall {fmean(found):.3f}")


def with_faults(server: Server, _: Path, questions: Rows) -> None:
    server.fault_rate, seconds, answered = 0.3, [], 0
    for question in questions:
        began, result = time.monotonic(), on_web(server, question["question"])
        assert result.report
        seconds.append(time.monotonic() - began)
        answered += result.answered
    print(f"{len(seconds)} reports, {answered} with an answer")
    print(f"median {median(seconds):.0f} s, slowest {max(seconds):.0f} s")


def waiting(server: Server, _: Path, questions: Rows) -> None:
    server.delay, waits = 0.5, {1: [], 5: []}
    for question in questions:
        for cap, seconds in waits.items():
            on_web(server, question["question"], subagent_cap=cap)
            seconds.append(server.seconds_busy())
    shares = [five / one for one, five in zip(*waits.values(), strict=True)]
    print(f"waiting: {fmean(waits[1]):.1f} s at cap 1, {fmean(waits[5]):.1f} s at cap 5")
    print(f"share {sum(waits[5]) / sum(waits[1]):.3f}; for single runs, {min(shares):.2f} to {max(shares):.2f}")


if __name__ == "__main__":
    kind, folder, number = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])
    chosen = [q for q in random.Random(0).sample(rows(folder / "questions.jsonl"), number) if q["evidence"]]
    with Server() as running:
        serve_corpus(running, rows(folder / "corpus.jsonl"))
        {"recall": compare_recall, "faults": with_faults, "waiting": waiting}[kind](running, folder, chosen)
