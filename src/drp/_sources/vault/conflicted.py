"""The copies that a sync service leaves when a file was edited in two places at once."""

import re

_DATED = r"(?=[^()]*\d{4}-?\d\d-?\d\d)"
_MARK = re.compile(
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


def original_name(name: str) -> str:
    """The file that this one is a conflict copy of, where its name leaves no doubt; otherwise its own name."""
    return _MARK.sub("", name)
