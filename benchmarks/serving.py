"""How fast `drp serve` shows a long report, and answers while ten runs are going.

python benchmarks/serving.py VAULT QUESTIONS   (a folder of notes, and a file with ten questions, one a line)
"""

import os
import shutil
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from playwright.sync_api import sync_playwright
from served import PAGE, Served, store_report

from drp._store import Store


def milliseconds(work):
    began = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - began)


def long_report(served):
    sentence = "Harbour {} of coast {} was surveyed in spring by a small crew, who noted its depth and its old pier."
    pages = {f"https://coast{c}.example/": " ".join(sentence.format(n, c) for n in range(25)) for c in range(8)}
    address = f"/runs/{store_report('Harbours', pages)}"
    made = [milliseconds(lambda: served.http.get(address, headers=PAGE).raise_for_status()) for _ in range(21)]
    print(f"200 claims: first page {made[0]:.0f} ms, then a median of {statistics.median(made[1:]):.0f} ms")
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        shown = [milliseconds(lambda: page.goto(served.url + address)) for _ in range(11)]
    print(f"loaded in Chromium: first {shown[0]:.0f} ms, then a median of {statistics.median(shown[1:]):.0f} ms")


def ten_runs(served, questions):
    runs = [served.start(question, yes=True) for question in questions]
    times, statuses = [], {}
    with ThreadPoolExecutor(len(runs)) as pool:
        streams = pool.map(lambda run: served.events(run, per_connection=7), runs)
        while "finished" not in statuses.values():  # from then on, fewer than ten are going
            for run in runs:
                began = time.perf_counter()
                statuses[run] = served.http.get(f"/runs/{run}").json()["status"]
                times.append(1000 * (time.perf_counter() - began))
                time.sleep(0.02)
        heard = list(streams)
    print(f"{len(times)} status requests: median {statistics.median(times):.0f} ms, ", end="")
    print(f"95th percentile {statistics.quantiles(times, n=20)[-1]:.0f} ms, longest {max(times):.0f} ms")
    with Store() as store:
        whole = sum(events == store.events(run) for run, events in zip(runs, heard, strict=True))
    print(f"{whole} of {len(runs)} streams whole: {sum(map(len, heard))} events, reconnecting after every seventh")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["DRP_HOME"] = home
        with Served("--vault", sys.argv[1], "--sources", "vault") as served:
            long_report(served)
            ten_runs(served, Path(sys.argv[2]).read_text(encoding="utf-8").splitlines()[:10])
