"""`drp export`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from drp._cli.console import say
from drp._cli.options import RunId
from drp._errors import UsageError


def export(
    run_id: RunId,
    format: Annotated[
        str | None,
        Option("--format", metavar="NAME", help="markdown (the default), html, pdf, docx, bibtex, csl-json or bundle."),
    ] = None,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FILE", help="Where to write it; - is standard output.")
    ] = None,
    style: Annotated[
        str | None, Option("--style", metavar="STYLE", help="Set the references in apa, ieee, ... or a .csl file.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace a note of the vault, if --output names one.")] = False,
) -> None:
    """Write a run's report as a document, as references, or as a bundle that anyone can verify."""
    from drp._api import exporting
    from drp._store import Store

    name = exporting.check_format(format or _format_by_suffix(output))
    is_text = exporting.FORMAT_BY_NAME[name].is_text
    if output == "-" and not is_text and sys.stdout.isatty():
        raise UsageError(f"A {name} file is not text for a terminal. Redirect the output, or give --output FILE.")
    with Store(when_full=True) as store:
        exported = exporting.export(store, run_id, name, style)
        run_id = store.find(run_id).run_id
        vault = store.request(run_id).vault
    if output and not force:
        _refuse_to_replace_a_note(Path(output).expanduser(), vault, exported.content)
    if output == "-" or (is_text and not output):
        sys.stdout.buffer.write(exported.content)
        sys.stdout.buffer.flush()
    else:
        print(_save(output or ".", exported.file_name, exported.content))
    for warning in exported.warnings:
        say(warning)


def _format_by_suffix(output: str | None) -> str:
    from drp._api.exporting import FORMATS, format_named

    path = Path(output or "")
    if path.suffix in ("", ".txt") or path.is_dir():
        return "markdown"
    name = format_named(path.suffix)
    if not name:
        raise UsageError(f"No format ends in {path.suffix}. Add --format, with one of: {', '.join(FORMATS)}.")
    return name


def _refuse_to_replace_a_note(path: Path, run_vault: str | None, content: bytes) -> None:
    """Raise UsageError if the path is a file of a vault that drp did not write."""
    from drp._documents import SUFFIXES
    from drp._settings import load_settings

    vaults = [Path(vault).resolve() for vault in (run_vault, load_settings().vault) if vault]
    is_document = path.is_file() and path.suffix.lower() in SUFFIXES
    if not (is_document and any(path.resolve().is_relative_to(vault) for vault in vaults)):
        return
    present = path.read_bytes()
    is_report = present.startswith(b"---") and b"\ndrp_run: " in present[:2000]
    if present != content and not is_report:
        raise UsageError(f"{path} is a file of your vault. Give another --output, or --force to replace it.")


def _save(output: str, file_name: str, content: bytes) -> Path:
    """Write the export and return its path. A file that is named is replaced; in a folder, nothing is."""
    from drp._files import create_numbered, replace_file

    path = Path(output).expanduser()
    try:
        if path.is_dir() or output.endswith("/"):
            path.mkdir(parents=True, exist_ok=True)
            return create_numbered(path / file_name, content)
        if path.exists() and not path.is_file():  # a pipe or a device, which has to stay what it is
            path.write_bytes(content)
        else:
            replace_file(path, content)
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}. Give another --output.") from error
    return path
