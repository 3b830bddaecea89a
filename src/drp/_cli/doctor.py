"""`drp doctor`: what is set up, and what is wrong."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from drp._cli.console import DoctorLine
from drp._cli.options import Vault
from drp._errors import DrpError

if TYPE_CHECKING:
    from drp._models import Models
    from drp._settings import Settings


def doctor(
    vault: Vault = None,
    live: Annotated[bool, Option("--live", help="Also send one small search to each service.")] = False,
) -> None:
    """Say what is set up and what is wrong. Downloads nothing."""
    lines = list(_check_all(vault))
    if live:
        from drp._cli.doctor_live import probe_services

        lines += probe_services()
    width = max(len(subject) for _, subject, _ in lines)
    for level, subject, detail in lines:
        print(f"{level:<8} {subject:<{width}} {detail}")
    if any(level == "problem" for level, _, _ in lines):
        raise Exit(2)


def _check_all(vault: str | None) -> Iterator[DoctorLine]:
    """Yield the lines of every check. One that fails is a problem, and does not stop the others."""
    from drp._models import Models
    from drp._settings import Settings, load_settings, misspelt_variables, settings_file

    try:
        settings = load_settings({"vault": vault})
        file = settings_file()
        yield "ok", "settings", str(file) if file.exists() else "defaults; `drp init` writes a file"
    except DrpError as error:
        settings = Settings()
        yield "problem", "settings", str(error)
    for warning in misspelt_variables():
        yield "problem", "settings", warning
    models = Models(settings, lambda *_: None)
    for subject, lines in (
        ("runs", _check_store()),
        ("vault", _check_vault(settings, models)),
        ("models", _check_local_models(models)),
        ("model", _check_language_models(settings)),
        ("web", _check_outside_sources(settings)),
    ):
        try:
            yield from lines
        except (DrpError, OSError) as error:
            yield "problem", subject, str(error)


def _check_store() -> Iterator[DoctorLine]:
    from drp._store import Store
    from drp._store.shared_state import NO_WORKER
    from drp._text.words import counted

    with Store() as store:
        rows = store.runs()
        lacks_workers = store.database.is_shared and not store.shared_state.has_workers()
        yield "ok", "runs", f"{counted(len(rows), 'run')} in {store.database.name}"
    if lacks_workers:
        yield "note", "workers", NO_WORKER
    unfinished = [row.run_id for row in rows if row.status in ("interrupted", "waiting")]
    if unfinished:
        yield "note", "runs", f"{len(unfinished)} unfinished; the latest continues with `drp resume {unfinished[0]}`"


def _check_vault(settings: "Settings", models: "Models") -> Iterator[DoctorLine]:
    from drp._files import is_read_only
    from drp._sources.vault import Index, check_vault
    from drp._text.words import counted

    if not settings.vault:
        yield "note", "vault", "none is set; run `drp init`, or pass --vault to each command"
        return
    vault = check_vault(settings.vault)
    with closing(Index(vault, settings, models, lambda *_: None)) as index:
        files, stale = index.status()
        unembedded = len(index.unembedded())
    if files:
        yield "ok", "vault", f"{counted(files, 'file')} in {vault}"
    else:
        yield "problem", "vault", f"{vault} holds no notes"
    if stale or unembedded:
        work = f"{counted(stale, 'file')} to read and {counted(unembedded, 'passage')} to embed"
        yield "note", "index", f"{work}; `drp index` does it"
    else:
        yield "ok", "index", "up to date"
    folder = Path(vault, settings.report_folder or "")
    if folder.is_file() or is_read_only(folder):
        fault = f"{folder} cannot be written to, so reports stay in the run store"
        yield "problem", "reports", f"{fault}; set report_folder"
    else:
        yield "ok", "reports", f"saved in {folder}"


def _check_local_models(models: "Models") -> Iterator[DoctorLine]:
    from drp._models.models import ON_DEMAND

    for role, name in models.names.items():
        if role in ON_DEMAND and not models.is_downloaded(role):
            yield "note", role, f"{name} is not downloaded; the first run that needs it fetches it"
        elif not models.is_downloaded(role):
            yield "note", role, f"{name} is not downloaded yet; its first use or `drp index` fetches it"
        elif getattr(models, role):
            yield "ok", role, name
        else:
            yield "problem", role, models.missing[role]


def _check_language_models(settings: "Settings") -> Iterator[DoctorLine]:
    from drp._api.language_models import check_models, models_named

    named = models_named(settings)
    check_models(named, settings, settings.max_cost)
    roles = ", ".join(f"{name} to {role}" for role, name in named.items())
    yield "ok", "model", f"{roles} (none was contacted)" if named else "extractive; no language model is used"


def _check_outside_sources(settings: "Settings") -> Iterator[DoctorLine]:
    from drp._sources.web.backends import load_backends

    yield "ok", "web", f"{', '.join(load_backends(settings))} (only `drp doctor --live` contacts them)"
    yield "ok", "scholar", ", ".join(settings.scholar)
    if not settings.contact_email:
        yield "note", "web", "no contact_email is set; Wikipedia allows 10 requests a minute without one, 200 with"
