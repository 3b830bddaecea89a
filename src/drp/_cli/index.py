"""`drp index`."""

from contextlib import closing

from drp._cli.console import say
from drp._cli.display import Display
from drp._cli.options import Vault

_LISTED_BY_NAME = 10  # files that were left out for one harmless reason; the rest are counted


def index(vault: Vault = None) -> None:
    """Build or update the vault's index, embeddings included, and fetch the models."""
    index_vault(vault, with_conflict_model=True)


def index_vault(vault: str | None, with_conflict_model: bool) -> None:
    from drp._api.indexing import lazy_originals
    from drp._models import Models
    from drp._settings import load_settings
    from drp._sources.vault import Index, check_vault

    settings = load_settings({"vault": vault})
    folder = check_vault(settings.vault)
    with lazy_originals() as originals, Display("Indexing") as display:
        models = Models(settings, display.progress)
        if not with_conflict_model:
            models.never_downloaded.add("conflict_model")
        with closing(Index(folder, settings, models, display.progress)) as opened:
            update = opened.update(originals)
            models.prepare()
            opened.embed_all()
    print(f"Indexed {folder}: {update}.")
    for line in _skipped_lines(update.skipped, set(update.unreadable)):
        print(line)
    for reason in models.missing.values():
        say(f"Warning: {reason}. Runs go on without it; `drp index` tries again.")


def _skipped_lines(skipped: dict[str, str], unreadable: set[str]) -> list[str]:
    """Return the lines on the files that were left out, by reason, the unreadable ones first."""
    from drp._text.words import counted

    by_reason: dict[str, list[str]] = {}
    for path in sorted(skipped, key=lambda path: path not in unreadable):
        by_reason.setdefault(skipped[path], []).append(path)
    lines = [f"Skipped {len(skipped):,}:"] if skipped else []
    for reason, paths in by_reason.items():
        shown = paths if paths[0] in unreadable else paths[:_LISTED_BY_NAME]
        lines += [f"  {path}: {reason}" for path in shown]
        more = len(paths) - len(shown)
        if more:
            lines.append(f"  and {counted(more, 'more file')} for the same reason")
    return lines
