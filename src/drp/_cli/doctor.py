"""What is set up, and what is wrong."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Literal

from drp._api.language_models import check_models, models_named
from drp._errors import DrpError
from drp._files import is_read_only
from drp._models import Models
from drp._models.models import ON_DEMAND
from drp._settings import Settings, load_settings, misspelt_variables, settings_file
from drp._sources.vault import Index, check_vault
from drp._sources.web.backends import chosen_backends
from drp._store import Store
from drp._store.heartbeat import NO_WORKER, has_workers
from drp._text.words import counted

Line = tuple[Literal["ok", "note", "problem"], str, str]


def examine(vault: str | None) -> Iterator[Line]:
    try:
        settings = load_settings({"vault": vault})
        yield (
            "ok",
            "settings",
            str(settings_file()) if settings_file().exists() else "defaults; `drp init` writes a file",
        )
    except DrpError as error:
        settings = Settings()
        yield "problem", "settings", str(error)
    yield from (("problem", "settings", warning) for warning in misspelt_variables())
    models = Models(settings, lambda *_: None)
    for subject, lines in (
        ("runs", _store()),
        ("vault", _vault(settings, models)),
        ("models", _models(models)),
        ("model", _reasoner(settings)),
        ("web", _outside(settings)),
    ):
        try:
            yield from lines
        except (DrpError, OSError) as error:
            yield "problem", subject, str(error)


def _store() -> Iterator[Line]:
    with Store() as store:
        rows, database = store.runs(), store.database
        is_deserted = database.is_shared and not has_workers(store)
    yield "ok", "runs", f"{counted(len(rows), 'run')} in {database.name}"
    if is_deserted:
        yield "note", "workers", NO_WORKER
    if unfinished := [row for row in rows if row.status in ("interrupted", "waiting")]:
        yield (
            "note",
            "runs",
            f"{len(unfinished)} unfinished; the latest continues with `drp resume {unfinished[0].run_id}`",
        )


def _vault(settings: Settings, models: Models) -> Iterator[Line]:
    if not settings.vault:
        yield "note", "vault", "none is set; run `drp init`, or pass --vault to each command"
        return
    vault = check_vault(settings.vault)
    with closing(Index(vault, settings, models, lambda *_: None)) as index:
        files, stale = index.status()
        unembedded = len(index.unembedded())
    yield (
        ("ok", "vault", f"{counted(files, 'file')} in {vault}")
        if files
        else ("problem", "vault", f"{vault} holds no notes")
    )
    if stale or unembedded:
        yield (
            "note",
            "index",
            f"{counted(stale, 'file')} to read and {counted(unembedded, 'passage')} to embed; `drp index` does it",
        )
    else:
        yield "ok", "index", "up to date"
    folder = Path(vault, settings.report_folder or "")
    if folder.is_file() or is_read_only(folder):
        yield (
            "problem",
            "reports",
            f"{folder} cannot be written to, so reports stay in the run store; set report_folder",
        )
    else:
        yield "ok", "reports", f"saved in {folder}"


def _reasoner(settings: Settings) -> Iterator[Line]:
    check_models(named := models_named(settings), settings, settings.max_cost)
    roles = ", ".join(f"{name} to {role}" for role, name in named.items())
    yield "ok", "model", f"{roles} (none was contacted)" if named else "extractive; no language model is used"


def _outside(settings: Settings) -> Iterator[Line]:
    yield "ok", "web", f"{', '.join(chosen_backends(settings))} (only `drp doctor --live` contacts them)"
    yield "ok", "scholar", ", ".join(settings.scholar)
    if not settings.contact_email:
        yield "note", "web", "no contact_email is set; Wikipedia allows 10 requests a minute without one, 200 with"


def _models(models: Models) -> Iterator[Line]:
    for role, name in models.names.items():
        if role in ON_DEMAND and not models.is_downloaded(role):
            topic = "languages" if role == "multilingual_embedder" else role
            yield "note", topic, f"{name} is not downloaded; the first run that needs it fetches it"
        elif not models.is_downloaded(role):
            yield "note", role, f"{name} is not downloaded yet; its first use or `drp index` fetches it"
        elif getattr(models, role):
            yield "ok", role, name
        else:
            yield "problem", role, models.missing[role]
