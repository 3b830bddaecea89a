"""Which files of a vault are notes."""

import json
import os
import time
from collections.abc import Callable, Sequence
from operator import attrgetter
from pathlib import Path

from drp._documents import SUFFIXES, decode
from drp._errors import UnreadableError, UsageError
from drp._sources.vault.notes import LeftOut

_TEMPLATE_FOLDERS = {"template", "templates", "_templates"}
_TEMPLATE_SETTINGS = {"templates.json": "folder", "plugins/templater-obsidian/data.json": "templates_folder"}
_LARGEST_FILE = 200_000_000  # bytes
_CLOCK_GRAIN_NS = 2 * 10**9


def check_vault(vault: Path | None) -> Path:
    if vault is None:
        raise UsageError("No vault is set. Pass --vault with your folder of notes, or run `drp init` once.")
    if not vault.is_dir():
        problem = "is a file, not a folder" if vault.exists() else "does not exist"
        raise UsageError(f"The vault {vault} {problem}. Pass --vault with your folder of notes.")
    return vault.resolve()


class Scan:
    """`stamps` maps each note's path to a string that changes when the file does; `skipped` gives reasons."""

    def __init__(self, vault: Path, ignore: Sequence[str]) -> None:
        self.stamps: dict[str, str] = {}
        self.sizes: dict[str, int] = {}
        self.skipped: dict[str, str] = {}
        self._vault = vault
        self._is_ignored = _ignore_rules(vault, ignore)
        self._template_folders = _configured_template_folders(vault)
        self._walk("")

    def _walk(self, folder: str) -> None:
        try:
            entries = sorted(os.scandir(self._vault / folder), key=attrgetter("name"))
        except OSError as error:
            self.skipped[folder or "./"] = f"cannot be opened: {error.strerror}"
            return
        for entry in entries:
            if not entry.name.startswith((".", "~$")):
                try:
                    self._visit(entry, folder + entry.name + ("/" if entry.is_dir() else ""))
                except OSError as error:
                    self.skipped[_printable(folder + entry.name)] = f"cannot be opened: {error.strerror}"

    def _visit(self, entry: os.DirEntry[str], path: str) -> None:
        if reason := self._reason_to_skip(entry, path):
            self.skipped[_printable(path)] = reason
        elif entry.is_dir():
            self._walk(path)
        elif (stat := entry.stat()).st_size > _LARGEST_FILE:
            self.skipped[path] = f"larger than {_LARGEST_FILE // 10**6} MB"
        else:
            # A second edit within the clock's grain would leave the same times, so a fresh file gets no stamp.
            settled = abs(time.time_ns() - stat.st_mtime_ns) > _CLOCK_GRAIN_NS
            self.stamps[path] = f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}" if settled else ""
            self.sizes[path] = stat.st_size

    def _reason_to_skip(self, entry: os.DirEntry[str], path: str) -> str | None:
        if not path.isascii() and path != _printable(path):
            return "its name is not valid Unicode"
        if self._is_ignored(path):
            return LeftOut.IGNORED
        if entry.is_symlink():
            inside = Path(os.path.realpath(entry.path)).is_relative_to(self._vault)
            return LeftOut.INNER_LINK if inside else "a link that leads out of the vault"
        if entry.is_dir():
            is_templates = entry.name.lower() in _TEMPLATE_FOLDERS or path in self._template_folders
            return LeftOut.TEMPLATES if is_templates else None
        is_note = entry.is_file() and entry.name[entry.name.rfind(".") :].lower() in SUFFIXES
        return None if is_note else LeftOut.OTHER_FORMAT


def _printable(path: str) -> str:
    return path.encode("utf-8", "replace").decode()


def _ignore_rules(vault: Path, ignore: Sequence[str]) -> Callable[[str], bool]:
    own = vault / ".drpignore"
    try:
        if not (patterns := [*ignore, *(decode(own.read_bytes()).splitlines() if own.exists() else [])]):
            return lambda _: False
        from pathspec import GitIgnoreSpec

        return GitIgnoreSpec.from_lines(patterns).match_file
    except (OSError, ValueError, UnreadableError) as error:
        raise UsageError(f"The ignore patterns cannot be used: {error}. Check `ignore` and {own}.") from error


def _configured_template_folders(vault: Path) -> set[str]:
    folders = set()
    for name, key in _TEMPLATE_SETTINGS.items():
        try:
            folders.add(json.loads((vault / ".obsidian" / name).read_bytes())[key].strip("/") + "/")
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            continue  # not set; the file is Obsidian's, so its shape is no error of the user's
    return folders
