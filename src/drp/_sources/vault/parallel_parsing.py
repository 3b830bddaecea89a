"""Parses a large backlog of files on other cores, while this one indexes them.

The workers are plain subprocesses. multiprocessing would either fork a process that has threads,
or import the caller's main script again.
"""

import pickle
from collections.abc import Mapping
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import IO, cast

from drp._documents.worker import Answer
from drp._records import Progress
from drp._threads import can_run_python, cores, python_command

_WORTH_A_WORKER = 1_500_000  # bytes; less is parsed in about the time that a process takes to start
_MOST_WORKERS = 4  # more would only wait for the keyword index


class _Worker:
    def __init__(self) -> None:
        command, variables = python_command("-m", "drp._documents.worker")
        self._process = Popen(command, env=variables, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)

    def assign(self, paths: list[str]) -> None:
        with cast(IO[bytes], self._process.stdin) as pipe:
            pickle.dump(paths, pipe)

    def answer(self) -> Answer:
        return cast(Answer, pickle.load(cast(IO[bytes], self._process.stdout)))

    def stop(self) -> None:
        with suppress(OSError), self._process:  # which closes its pipes, and waits
            self._process.kill()


class ReadAhead:
    """Parses files in worker processes. It only saves time: whatever `take` does not give, the caller parses.

    `sizes` has the files in the order in which they will be taken, every one of them.
    """

    def __init__(self, vault: Path, sizes: Mapping[str, int], progress: Progress) -> None:
        self._vault, self._sizes, self._progress = vault, sizes, progress
        self._workers: list[_Worker] = []
        self._worker_of: dict[str, _Worker] = {}

    def start(self) -> None:
        count = _workers_for(sum(self._sizes.values()))
        paths = [str(self._vault / path) for path in self._sizes] if count else []
        try:
            for _ in range(count):
                self._workers.append(_Worker())
            for number, worker in enumerate(self._workers):
                worker.assign(paths[number::count])
        except OSError as error:
            self._give_up(error)
        self._worker_of = dict(zip(self._sizes, cycle(self._workers), strict=False))

    def take(self, path: str) -> Answer:
        try:
            return self._worker_of[path].answer() if path in self._worker_of else None
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            self._give_up(error)
            return None

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()
        self._workers, self._worker_of = [], {}

    def _give_up(self, error: Exception) -> None:
        self.close()
        self._progress(f"A parsing process failed ({error}); going on with one core", 0, None)


def _workers_for(size: int) -> int:
    return min(size // _WORTH_A_WORKER, cores(), _MOST_WORKERS) if can_run_python() and cores() > 1 else 0
