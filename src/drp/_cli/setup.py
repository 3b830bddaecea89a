"""`drp init` and `drp doctor`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from drp._cli.options import Vault
from drp._errors import UsageError


def init(
    vault: Vault = None,
    report_folder: Annotated[str | None, Option(metavar="DIR", help="Where reports go; relative to the vault.")] = None,
) -> None:
    """Ask for the vault and the report folder, and write the settings."""
    from drp._cli.dialogue import prompt
    from drp._settings import load_settings, save_settings

    current = load_settings()
    folder = _vault(vault) if vault else _ask_for_vault(current.vault)
    if report_folder is None and not vault:
        shown = current.report_folder or "the vault's root"
        report_folder = _unquoted(
            prompt(f"Where should reports be saved, inside the vault or as a full path? [{shown}]") or ""
        )
    changes = {"vault": str(folder)} | ({"report_folder": report_folder} if report_folder else {})
    if (folder / Path(report_folder or "").expanduser()).is_file():
        raise UsageError(f"The report folder {report_folder} is a file. Name a folder; it need not exist yet.")
    print(f'Wrote {save_settings(changes)}\nNext: drp index, then drp run "your question"')


def _ask_for_vault(current: Path | None) -> Path:
    from drp._cli.dialogue import at_terminal, prompt
    from drp._cli.output import say

    while True:
        reply = prompt(f"Which folder holds your notes?{f' [{current}]' if current else ''}")
        if reply is None and not current:
            raise UsageError("No vault was given. Run `drp init` at a terminal, or pass --vault.")
        try:
            return _vault(_unquoted(reply or "") or str(current or ""))
        except UsageError as error:
            if reply is None or not at_terminal():
                raise
            say(str(error))


def _vault(path: str) -> Path:
    from drp._sources.vault import check_vault

    return check_vault(Path(path).expanduser() if path else None)


def _unquoted(reply: str) -> str:
    return reply.strip("\"'")  # a folder dragged into a terminal arrives in quotes


def doctor(vault: Vault = None) -> None:
    """Say what is set up and what is wrong. Downloads nothing."""
    from drp._api.health import examine

    findings = list(examine(vault))
    for level, subject, detail in findings:
        print(f"{level:<8} {subject:<9} {detail}")
    if any(level == "problem" for level, _, _ in findings):
        raise Exit(2)
