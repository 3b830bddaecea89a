"""Saves a report under a name that no file has."""

from itertools import count
from pathlib import Path

from drp._files import create_file, is_read_only
from drp._protocol.run import Run


def save_report(run: Run, name: str, markdown: str) -> str | None:
    """The report's path, or None where it could not be saved and stays in the run store."""
    folder = Path(run.request.report_folder)
    try:
        if is_read_only(folder):
            raise PermissionError(0, "the folder is read-only")
        folder.mkdir(parents=True, exist_ok=True)
        path = run.journal.step("save", name, markdown, str, lambda: _write(folder, name, markdown.encode()))
    except OSError as error:
        run.log.emit(
            "warning",
            f"The report could not be saved in {folder}: {error.strerror}. It stays in the run store, and "
            f"`drp show {run.id}` prints it. The setting report_folder picks another folder.",
        )
        return None
    return path


def _write(folder: Path, name: str, content: bytes) -> str:
    numbers = count(1)
    while True:
        number = next(numbers)
        path = folder / f"{name}{f' {number}' if number > 1 else ''}.md"
        try:
            create_file(path, content)
        except FileExistsError:
            # The content names its run, so an equal file is this run's own, written just before a crash.
            if not (path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content):
                continue
        return str(path)
