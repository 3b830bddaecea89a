"""Fuzzes drp's parsers, a process for each: python benchmarks/fuzz.py [TARGET...] [--seconds 600] [--seed 0]

An input is a sample with random edits, or one piece of it repeated to three lengths. A finding is an exception
that the parser does not document, a broken invariant, or time that grows much faster than the input. POSIX only.
"""

import argparse
import gc
import multiprocessing
import random
import re
import signal
import sys
import time
import traceback
from contextlib import suppress
from types import FrameType

from fuzz_targets import TARGETS, Target

ODD = [*"\0\x0b\x1c\x85\xa0\xad\u0301\u200b\u2028\ufeff\ufffd\U000f0000İıſßK²٣①é中😀 \t\n", "\n\n", "9" * 30]
HANG = 2.0  # seconds of processor time for one input
GROWTH = 9  # times as long for four times the input; linear is 4 and quadratic 16


class HangError(BaseException):
    pass


def edited(target: Target, rng: random.Random) -> str:
    text = rng.choice(target.samples)
    for _ in range(rng.choice([1, 2, 4, 8, 16])):
        at = rng.randint(0, len(text))
        text = text[:at] + rng.choice(["", piece(target, rng)]) + text[at + rng.choice([0, 0, 0, 1, 3, 20]) :]
    return text


def piece(target: Target, rng: random.Random) -> str:
    sample = rng.choice(target.samples)
    tokens, at = re.findall(r"\w+|\W", sample), rng.randrange(len(sample))
    first = rng.randrange(len(tokens))
    run = "".join(tokens[first : first + rng.randint(1, 5)])
    return rng.choice([rng.choice(ODD), sample[at], sample[at : at + rng.randint(2, 12)], run, run])


def where(stack: traceback.StackSummary) -> str:
    own = [frame for frame in stack if "/drp/" in frame.filename] or stack
    return f"{own[-1].filename.rpartition('/drp/')[2]}:{own[-1].lineno}"


def interrupt(_: int, frame: FrameType | None) -> None:
    raise HangError(where(traceback.extract_stack(frame)))


def timed(target: Target, text: str, allowed: float = HANG) -> float:
    start = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, allowed)
    try:
        with suppress(*target.documented):
            target.check(text)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return time.process_time() - start


def stretch(target: Target, head: str, unit: str, tail: str) -> None:
    """Goes on to the next length only while the time is worth a look."""
    short, middle, long = (head + unit * (target.longest // part // len(unit)) + tail for part in (16, 4, 1))
    if (first := timed(target, short)) > 0.001 and (second := timed(target, middle)) > 5 * first:
        timed(target, long, max(0.2, GROWTH * second))


def trial(target: Target, rng: random.Random, is_stretched: bool) -> tuple[str, str] | None:
    """What went wrong and where, and the input."""
    text = edited(target, rng)
    cut, unit = rng.randint(0, len(text)), piece(target, rng) + rng.choice(["", "", piece(target, rng)])
    head, tail = text[:cut][-rng.choice([1, 8, 2000]) :], text[cut:][: rng.choice([0, 8, 2000])]
    shown = f"{head!r} + {unit!r} * n + {tail!r}" if is_stretched else repr(text)
    try:
        stretch(target, head, unit, tail) if is_stretched else timed(target, text)
    except HangError as hang:
        return f"slow at {hang}", shown
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # noqa: BLE001  a panic in a Rust library is no Exception
        return (
            f"{type(error).__name__} at {where(traceback.extract_tb(error.__traceback__))}",
            f"{error!s:.150} {shown}",
        )
    return None


def fuzz(name: str, seconds: float, seed: int) -> None:
    """Two thirds of the time go to the stretched inputs, which are far the slower."""
    signal.signal(signal.SIGPROF, interrupt)
    rng, start, seen = random.Random(f"{name} {seed}"), time.monotonic(), set()
    counts, spent = [0, 0], [0.0, 0.0]
    while (wall := time.monotonic() - start) < seconds:
        is_stretched, before = spent[True] < 2 * spent[False], time.process_time()
        if (finding := trial(TARGETS[name], rng, is_stretched)) and finding[0] not in seen:
            seen.add(finding[0])
            print(f"{name}: {finding[0]}\n    {finding[1]}", flush=True)
        counts[is_stretched] += 1
        spent[is_stretched] += time.process_time() - before
    print(f"| {name} | {wall:.0f} s | {int(sum(spent))} s | {counts[0]:,} | {counts[1]:,} | {len(seen)} |", flush=True)
    sys.exit(bool(seen))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=list(TARGETS), help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    for name in given.targets:  # loads what the parser imports, once for all the processes
        with suppress(Exception):
            TARGETS[name].check(TARGETS[name].samples[0])
    print("| Target | Wall time | Processor time | Edited | Stretched | Findings |\n" + "| --- " * 6 + "|", flush=True)
    gc.freeze()  # or a collection of all that was imported would pass for a slow input
    fork = multiprocessing.get_context("fork")
    processes = [fork.Process(target=fuzz, args=(name, given.seconds, given.seed)) for name in given.targets]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    sys.exit(any(process.exitcode for process in processes))
