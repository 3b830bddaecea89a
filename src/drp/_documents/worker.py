"""A process that parses files for its parent. It reads their paths from stdin, and writes an Answer for each."""

import pickle
import sys
import threading
from pathlib import Path
from queue import Queue

from drp._decoding import read_bytes
from drp._documents import read_document
from drp._records import digest

Answer = tuple[str, bytes] | None  # the digest of the file's content, and its packed Document

_AHEAD = 200  # answers that wait while the parent is busy


def _parse(path: Path) -> Answer:
    try:
        content = read_bytes(path)
        return digest(content), read_document(content, path.suffix).packed()
    except BaseException:  # noqa: BLE001  the parent then parses the file itself, and reports what it meets
        return None


def _parse_all(paths: list[str], answers: Queue[Answer]) -> None:
    for path in paths:
        answers.put(_parse(Path(path)))


def _serve() -> None:
    paths, answers = pickle.load(sys.stdin.buffer), Queue[Answer](_AHEAD)
    # The main thread writes, so that a broken pipe ends this process when the parent has died.
    threading.Thread(target=_parse_all, args=(paths, answers), daemon=True).start()
    for _ in paths:
        pickle.dump(answers.get(), sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
