"""Which files of a vault are notes."""

import os
import re
import time
from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path

from drp._decoding import LARGEST_FILE, TOO_LARGE
from drp._documents import SUFFIXES
from drp._errors import UsageError
from drp._sources.vault.access import Access
from drp._sources.vault.notes import SkipReason
from drp._text.words import composed

# What a sync service adds to a file's name when it was edited in two places at once.
_DATED = r"(?=[^()]*\d{4}-?\d\d-?\d\d)"
_CONFLICT_MARK = re.compile(
    rf"""\.sync-conflict-\d{{8}}-\d{{6}}(?:-[A-Z0-9]{{7}})?  # Syncthing
    | _conflict-\d{{8}}-\d{{6}}  # ownCloud
    # Dropbox, Nextcloud, Obsidian Sync and Seafile
    | \ \({_DATED}[^()]*(?i:conflicted\ copy|in\ konflikt\ stehende\ kopie|copie\ en\ conflit|copia\ en\ conflicto
        |競合コピー|冲突副本|SFConflict)(?:[^()]|\([^()]*\))*\)
    | \ \((?i:conflicted\ copy|(?:case|selective\ sync|unicode\ encoding)\ conflict)(?:\ \d+)?\)
    | -(?:DESKTOP-[A-Z0-9]{{7}}|LAPTOP-[A-Z0-9]{{8}})(?:-\d+)?(?=\.\w+$)  # OneDrive, with a name that Windows made up
    """,
    re.VERBOSE,
)
_DEEPEST = 100  # folders
_CLOCK_GRAIN_NS = 2 * 10**9


def check_vault(vault: Path | None) -> Path:
    """Return the vault's full path. Raises UsageError if none is set, or it is no folder."""
    if vault is None:
        raise UsageError("No vault is set. Pass --vault with your folder of notes, or run `drp init` once.")
    if not vault.is_dir():
        problem = "is a file, not a folder" if vault.exists() else "does not exist"
        raise UsageError(f"The vault {vault} {problem}. Pass --vault with your folder of notes.")
    return vault.resolve()


class Scan:
    """A walk of the vault. `stamps` has a string for each note that changes when it does; `skipped` has reasons."""

    def __init__(self, vault: Path, ignore: Sequence[str]) -> None:
        self.stamps: dict[str, str] = {}
        self.sizes: dict[str, int] = {}
        self.skipped: dict[str, str] = {}
        self._vault = vault
        self._access = Access(vault, ignore)
        self._walk("")

    def add_library(self, export: Path, attachments: Sequence[Path]) -> None:
        """Add a reference library and its files outside the vault, each under its full path."""
        for file in [export, *filter(lambda file: _is_readable(file.name), attachments)]:
            path = str(file)
            try:
                if not self._access.may_read(path):
                    self.skipped[path] = SkipReason.IGNORED
                else:
                    self._add(path, file.stat())
            except OSError as error:
                self.skipped[path] = f"the library names it, and it cannot be opened: {error.strerror}"

    def _walk(self, folder: str) -> None:
        try:
            entries = sorted(os.scandir(self._vault / folder), key=attrgetter("name"))
        except OSError as error:
            self.skipped[folder or "./"] = f"cannot be opened: {error.strerror}"
            return
        for entry in entries:
            if placeholder := re.fullmatch(r"\.(.+)\.icloud", entry.name):
                self._skip_placeholder(folder + placeholder[1])
            elif not entry.name.startswith((".", "~$")):
                try:
                    self._visit(entry, folder + entry.name + ("/" if entry.is_dir() else ""))
                except OSError as error:
                    self.skipped[_printable(folder + entry.name)] = f"cannot be opened: {error.strerror}"
        self._drop_conflict_copies(folder, [entry.name for entry in entries if folder + entry.name in self.stamps])

    def _skip_placeholder(self, path: str) -> None:
        path = _printable(path)
        if _is_readable(path) and not self._access.reason_to_skip(path):
            self.skipped[path] = "iCloud has not downloaded it"

    def _drop_conflict_copies(self, folder: str, names: list[str]) -> None:
        """Skip a folder's sync-conflict copies. Where the original is gone or empty, its first copy is read."""
        originals = {name: _CONFLICT_MARK.sub("", composed(name)) for name in names}
        copies = [name for name in names if originals[name] != composed(name)]
        read = {composed(name) for name in set(names) - set(copies) if self.sizes[folder + name]}
        for name in copies:
            if originals[name] in read:
                del self.stamps[folder + name], self.sizes[folder + name]
                self.skipped[folder + name] = SkipReason.CONFLICT_COPY
            read.add(originals[name])

    def _visit(self, entry: os.DirEntry[str], path: str) -> None:
        if reason := self._reason_to_skip(entry, path):
            self.skipped[_printable(path)] = reason
        elif entry.is_dir():
            self._walk(path)
        else:
            self._add(path, entry.stat())

    def _add(self, path: str, stat: os.stat_result) -> None:
        if stat.st_size > LARGEST_FILE:
            self.skipped[path] = TOO_LARGE
        else:
            # A second edit within the clock's grain would leave the same times, so a fresh file gets no stamp.
            settled = abs(time.time_ns() - stat.st_mtime_ns) > _CLOCK_GRAIN_NS
            self.stamps[path] = f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}" if settled else ""
            self.sizes[path] = stat.st_size

    def _reason_to_skip(self, entry: os.DirEntry[str], path: str) -> str | None:
        if not path.isascii() and path != _printable(path):
            return "its name is not valid Unicode"
        if reason := self._access.reason_to_skip(path):
            return reason
        if entry.is_symlink():
            inside = Path(os.path.realpath(entry.path)).is_relative_to(self._vault)
            return SkipReason.INNER_LINK if inside else "a link that leads out of the vault"
        if entry.is_dir():
            return f"it lies more than {_DEEPEST} folders deep" if path.count("/") > _DEEPEST else None
        return None if entry.is_file() and _is_readable(entry.name) else SkipReason.OTHER_FORMAT


def _is_readable(name: str) -> bool:
    return name[name.rfind(".") :].lower() in SUFFIXES


def _printable(path: str) -> str:
    return path.encode("utf-8", "replace").decode()
