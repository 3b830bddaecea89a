"""Names a report, and saves it under a name that no file has."""

import glob
import unicodedata
from pathlib import Path

from drp._files import create_numbered, is_read_only, replace_file, safe_stem
from drp._pipeline.context import RunContext
from drp._records import digest
from drp._text.lexicon import STOP_WORDS

NOT_SAVED = "The report could not be saved"
_MOST_WORDS = 12
_LONGEST_BYTES = 120


def save_report(run: RunContext, name: str, markdown: str) -> str | None:
    """Return the report's path, or None where it could not be saved and stays in the run store."""
    folder = Path(run.request.report_folder)
    try:
        if is_read_only(folder):
            raise PermissionError(0, "the folder is read-only")
        folder.mkdir(parents=True, exist_ok=True)
        return run.journal.step("save", name, markdown, str, lambda: _save(run, folder, name, markdown.encode()))
    except OSError as error:
        run.log.emit(
            "warning",
            f"{NOT_SAVED} in {folder}: {error.strerror}. It stays in the run store, and "
            f"`drp show {run.id}` prints it. The setting report_folder picks another folder.",
        )
        return None


def _save(run: RunContext, folder: Path, name: str, content: bytes) -> str:
    """Write the file. A question of a batch has one report, so a new try replaces the last, unless that was edited."""
    written = run.state.written
    run.state.written = [*written, digest(content)]  # a worker that has lost the run gets no further
    if written and run.state.batch:
        for path in [*map(Path, run.store.outputs(run.id, "save")), *folder.glob(f"*{glob.escape(name)}*.md")]:
            if path.is_file() and digest(path.read_bytes()) in written:
                replace_file(path, content)
                return str(path)
    # The content names its run, so an equal file is this run's own, written just before a crash.
    return str(create_numbered(folder / f"{safe_stem(name)}.md", content, may_exist=True))


def report_topic(question: str) -> str:
    """Return the question's own words in their order, cut to a length that suits a file name."""
    words = "".join(character if _is_in_word(character) else " " for character in question).split()
    if _is_too_long(words):
        words = words[:_MOST_WORDS]
        while len(words) > 1 and (_is_too_long(words) or words[-1].lower() in STOP_WORDS):
            words.pop()
    if not words:
        return "A question"
    topic = " ".join(words).encode()[:_LONGEST_BYTES].decode(errors="ignore")
    return topic[:1].upper() + topic[1:] if words[0].islower() else topic


def _is_in_word(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN" or character in "-'’+"  # letters, marks and numbers


def _is_too_long(words: list[str]) -> bool:
    return len(words) > _MOST_WORDS or len(" ".join(words).encode()) > _LONGEST_BYTES
