"""Whole-process time and peak memory of runs on an indexed vault. Needs a POSIX system.

python benchmarks/speed.py VAULT QUESTIONS.jsonl N
"""

import os
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path

from corpus import rows

DRP = [sys.executable, "-c", "from drp._cli import main; main()"]


def measure(*arguments: str) -> tuple[float, float]:
    """Seconds, and megabytes at the peak."""
    began = time.monotonic()
    process = subprocess.Popen([*DRP, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"drp {' '.join(arguments)} failed")
    return time.monotonic() - began, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


if __name__ == "__main__":
    vault, questions, number = sys.argv[1:]
    measure("index", "--vault", vault)
    chosen = random.Random(0).sample(rows(Path(questions)), int(number))
    runs = [
        measure("run", row["question"], "--vault", vault, "--sources", "vault", "--yes", "--no-persist")
        for row in chosen
    ]
    seconds, megabytes = zip(*runs, strict=True)
    print(f"median {statistics.median(seconds):.1f} s, slowest {max(seconds):.1f} s, peak {max(megabytes):.0f} MB")
