"""Caveats on the files of the vault that a run could not read, or has not embedded."""

import mimetypes
from pathlib import PurePosixPath

from drp._records import Caveat
from drp._sources.vault.index import Update
from drp._sources.vault.notes import SkipReason
from drp._text.words import counted, listed, subject_terms, term_set

_NAMED = 3  # files


def unread_caveats(update: Update, question: str) -> list[Caveat]:
    """Return a caveat for each unread file whose name matches the question, and one for those that remain."""
    other_formats = [path for path, reason in update.skipped.items() if reason == SkipReason.OTHER_FORMAT]
    asked = subject_terms(question)
    matching = [path for path in [*update.unreadable, *other_formats] if _matches(path, asked)]
    caveats = [
        Caveat(
            kind="limit",
            text=f"The answer may be in {path}, which drp could not read: {update.skipped[path]}.",
            brief="a file whose name matches the question could not be read",
        )
        for path in matching[:_NAMED]
    ]
    named = set(matching[:_NAMED])
    rest = [path for path in dict.fromkeys([*update.unreadable, *matching]) if path not in named]
    if rest:
        examples = listed([*rest[:_NAMED], "others"] if len(rest) > _NAMED else rest)
        text = f"{counted(len(rest), 'file')} in the vault could not be read in full ({examples})"
        caveats.append(Caveat(kind="limit", text=f"{text}; drp index gives the reasons."))
    if update.postponed:
        text = f"--max-seconds left no time to read {counted(update.postponed, 'new or changed file')}"
        brief = "a part of the vault was not read"
        caveats.append(Caveat(kind="limit", text=f"{text}; drp index reads the rest.", brief=brief))
    return caveats


def backlog_notice(embedded: int, passages: int) -> str:
    return (
        f"Only {embedded:,} of the vault's {passages:,} passages are embedded, so an answer in other words than "
        "the question's may be missed; drp index embeds the rest."
    )


def _matches(path: str, asked: frozenset[str]) -> bool:
    """Return whether a file's name shares two terms with the question, or one if the name is short."""
    named = term_set(PurePosixPath(path).stem.replace("_", " "))
    shared = len(named & asked)
    # A vault is full of pictures that are named after the notes that show them.
    is_picture = (mimetypes.guess_type(path)[0] or "").startswith("image/")
    return shared >= 2 or (shared == 1 and len(named) <= 3 and not is_picture)
