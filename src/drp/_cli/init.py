"""`drp init`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Option

from drp._cli.console import at_terminal, prompt, say
from drp._cli.index import index_vault
from drp._cli.options import Vault
from drp._errors import UsageError

_WHY_A_CONTACT = """\
Wikipedia allows 200 requests a minute with a contact address, and 10 without. Crossref also allows more.
The address goes in the User-Agent to every service and site that drp asks."""
_MODEL_CHOICES = """A language model writes better reports, and gets the question and passages of your notes and pages.
  extractive               no model; nothing is sent (the default)
  ollama:MODEL             to Ollama on this machine; to ollama.com if MODEL ends in "cloud"
  openai-compatible:MODEL  to the server at DRP_MODEL_URL
  anthropic:MODEL, openai:MODEL, gemini:MODEL
                           to that vendor, with your key from the environment
  openrouter:MODEL         to OpenRouter and the provider that it picks, with your key
  claude-code, gemini-cli, codex
                           to Anthropic, Google or OpenAI, through its tool and your login or key"""
# Of the default models, the embedder and the reranker are 115.3 MB together, and the conflict model is 377.5 MB.
_INDEX_OFFER = "Index the vault now, to search by meaning? It downloads two models (115 MB), and can take minutes."


def init(
    vault: Vault = None,
    report_folder: Annotated[str | None, Option(metavar="DIR", help="Where reports go; relative to the vault.")] = None,
    model: Annotated[str | None, Option(metavar="SPEC", help="extractive, or a language model.")] = None,
) -> None:
    """Ask for the vault, the report folder, the model and the sources, write the settings, and offer to index."""
    from drp._settings import load_settings, save_settings

    current = load_settings()
    is_interactive = not vault
    folder = _check_vault(vault) if vault else _ask_for_vault(current.vault)
    changes: dict[str, object] = {"vault": str(folder)}

    if is_interactive and report_folder is None:
        shown = current.report_folder or "the vault's root"
        report_folder = _unquote(
            prompt(f"Where should reports be saved, inside the vault or as a full path? [{shown}]")
        )
    if report_folder:
        if (folder / Path(report_folder).expanduser()).is_file():
            raise UsageError(f"The report folder {report_folder} is a file. Name a folder; it need not exist yet.")
        changes["report_folder"] = report_folder

    if model:
        changes["model"] = _check_model(model)
    elif is_interactive:
        say(_MODEL_CHOICES)
        changes |= _ask_for_setting("model", f"Which should drp use? [{current.model}]", _check_model)

    if is_interactive:
        was_notes_only = current.sources == ["vault"]
        is_notes_only = _confirm("Search your notes only, and never the web?", was_notes_only)
        if is_notes_only != was_notes_only:
            changes["sources"] = ["vault"] if is_notes_only else None
        if not is_notes_only:
            changes |= ask_for_contact(current.contact_email)

    print(f"Wrote {save_settings(changes)}", flush=True)
    if is_interactive and _confirm(_INDEX_OFFER, default=at_terminal()):
        index_vault(str(folder), with_conflict_model=False)
        print('Next: drp search "some words", or drp run "your question"')
    else:
        print('Next: drp index, then drp run "your question"')
        print("drp index downloads about 490 MB of models, once. Without it, a first report downloads 115 MB.")


def ask_for_contact(current: str | None) -> dict[str, str]:
    say(_WHY_A_CONTACT)
    question = f"Which e-mail address should drp give? [{current or 'none'}]"
    return _ask_for_setting("contact_email", question, _check_contact)


def _ask_for_setting(name: str, question: str, check: Callable[[str], str]) -> dict[str, str]:
    """Return the change to the settings, which is empty if the user skips the question."""
    while reply := prompt(question):
        try:
            return {name: check(reply)}
        except UsageError as error:
            if not at_terminal():
                raise
            say(str(error))
    return {}


def _ask_for_vault(current: Path | None) -> Path:
    default = f" [{current}]" if current else ""
    while True:
        reply = prompt(f"Which folder holds your notes?{default}")
        if reply is None and not current:
            raise UsageError("No vault was given. Run `drp init` at a terminal, or pass --vault.")
        try:
            return _check_vault(_unquote(reply) or current)
        except UsageError as error:
            if reply is None or not at_terminal():
                raise
            say(str(error))


def _confirm(question: str, default: bool) -> bool:
    while reply := prompt(f"{question} [{'Y/n' if default else 'y/N'}]"):
        if reply.lower() in ("y", "yes", "n", "no"):
            return reply.lower().startswith("y")
        say("Answer y or n.")
    return default


def _check_vault(path: str | Path | None) -> Path:
    from drp._sources.vault import check_vault

    return check_vault(Path(path).expanduser() if path else None)


def _check_model(model: str) -> str:
    from drp._llm.spec import parse_spec

    return model if model == "extractive" else str(parse_spec(model, "The model"))


def _check_contact(address: str) -> str:
    from drp._settings import load_settings

    try:
        load_settings({"contact_email": address})
    except UsageError:
        raise UsageError("That is not an e-mail address. Give one, or an empty line to skip.") from None
    return address


def _unquote(reply: str | None) -> str:
    return (reply or "").strip("\"'")  # a folder dragged into a terminal arrives in quotes
