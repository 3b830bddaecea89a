"""Whether a file of the vault may be read. The index, audits, follow-ups and resumed runs all ask here."""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath

from drp._decoding import read_file
from drp._errors import UsageError
from drp._sources.vault.notes import SkipReason
from drp._text.words import composed

_TEMPLATE_FOLDERS = {"template", "templates", "_templates"}
_TEMPLATE_SETTINGS = {"templates.json": "folder", "plugins/templater-obsidian/data.json": "templates_folder"}
_BACKUP_FOLDERS = ("/logseq/bak/", "/logseq/version-files/")


class Access:
    def __init__(self, vault: Path, ignore: Sequence[str]) -> None:
        self._is_ignored = _ignore_rules(vault, ignore)
        self._template_folders = _configured_template_folders(vault)

    def may_read(self, location: str) -> bool:
        """Return whether neither the file nor a folder above it is left out. A full path is a library's file."""
        path = PurePosixPath(location)
        if Path(location).is_absolute():
            return not self.reason_to_skip(path.name)
        names = [str(path), *(f"{folder}/" for folder in path.parents[:-1])]
        return not any(part.startswith(".") for part in path.parts) and not any(map(self.reason_to_skip, names))

    def reason_to_skip(self, path: str) -> SkipReason | None:
        """Return why a file, or a folder with its closing slash, is left out by its own name."""
        if self._is_ignored(composed(path)):
            return SkipReason.IGNORED
        if not path.endswith("/"):
            return None
        if f"/{path}".endswith(_BACKUP_FOLDERS):
            return SkipReason.BACKUPS
        is_templates = PurePosixPath(path).name.lower() in _TEMPLATE_FOLDERS or composed(path) in self._template_folders
        return SkipReason.TEMPLATES if is_templates else None


def _ignore_rules(vault: Path, ignore: Sequence[str]) -> Callable[[str], bool]:
    """Return a test of whether a path matches the setting `ignore` or the vault's .drpignore."""
    own = vault / ".drpignore"
    patterns = list(ignore)
    if own.exists():
        patterns += read_file(own, "The file", "Correct or delete it.").splitlines()
    if not patterns:
        return lambda _: False
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(map(composed, patterns)).match_file
    except (ValueError, re.error) as error:
        raise UsageError(f"The ignore patterns cannot be used: {error}. Check `ignore` and {own}.") from error


def _configured_template_folders(vault: Path) -> set[str]:
    folders = set()
    for name, key in _TEMPLATE_SETTINGS.items():
        try:
            settings = json.loads(read_file(vault / ".obsidian" / name, ""))
            folders.add(composed(settings[key].strip("/")) + "/")
        except (ValueError, RecursionError, LookupError, TypeError, AttributeError):
            continue  # not set; the file is Obsidian's, so its shape is no error of the user's
    return folders
