"""`drp init`, `drp prompts` and `drp doctor`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from drp._cli.options import Vault
from drp._errors import UsageError

_CHOICES = """A language model writes better reports, and gets the question and passages of your notes and pages.
  extractive               no model; nothing is sent (the default)
  ollama:MODEL             to Ollama on this machine; to ollama.com if MODEL ends in "cloud"
  openai-compatible:MODEL  to the server at DRP_MODEL_URL
  anthropic:MODEL, openai:MODEL, gemini:MODEL
                           to that vendor, with your key from the environment
  openrouter:MODEL         to OpenRouter and the provider that it picks, with your key
  claude-code, gemini-cli, codex
                           to Anthropic, Google or OpenAI, through its tool and your login or key"""
_INDEX_OFFER = "Index the vault now, to search by meaning? It downloads two models (116 MB), and can take minutes."


def init(
    vault: Vault = None,
    report_folder: Annotated[str | None, Option(metavar="DIR", help="Where reports go; relative to the vault.")] = None,
    model: Annotated[str | None, Option(metavar="SPEC", help="extractive, or a language model.")] = None,
) -> None:
    """Ask for the vault, the report folder, the model and the sources, write the settings, and offer to index."""
    from drp._cli.dialogue import at_terminal, prompt
    from drp._cli.index import index_vault
    from drp._cli.init import ask_for_contact
    from drp._settings import load_settings, save_settings

    current = load_settings()
    folder = _vault(vault) if vault else _ask_for_vault(current.vault)
    if report_folder is None and not vault:
        shown = current.report_folder or "the vault's root"
        report_folder = _unquoted(
            prompt(f"Where should reports be saved, inside the vault or as a full path? [{shown}]") or ""
        )
    changes: dict[str, object] = {"vault": str(folder)}
    if report_folder:
        changes["report_folder"] = report_folder
    if (folder / Path(report_folder or "").expanduser()).is_file():
        raise UsageError(f"The report folder {report_folder} is a file. Name a folder; it need not exist yet.")
    if chosen := _checked(model) if model else "" if vault else _ask_for_model(current.model):
        changes["model"] = chosen
    if not vault:
        was_notes_only = current.sources == ["vault"]
        is_notes_only = _confirm("Search your notes only, and never the web?", was_notes_only)
        if is_notes_only != was_notes_only:
            changes["sources"] = ["vault"] if is_notes_only else None
        if not is_notes_only:
            changes |= ask_for_contact(current.contact_email)
    print(f"Wrote {save_settings(changes)}", flush=True)
    if not vault and _confirm(_INDEX_OFFER, default=at_terminal()):
        index_vault(str(folder), with_conflict_model=False)
        print('Next: drp search "some words", or drp run "your question"')
    else:
        print('Next: drp index, then drp run "your question"')


def _confirm(question: str, default: bool) -> bool:
    from drp._cli.console import say
    from drp._cli.dialogue import prompt

    while reply := prompt(f"{question} [{'Y/n' if default else 'y/N'}]"):
        if reply.lower() in ("y", "yes", "n", "no"):
            return reply.lower().startswith("y")
        say("Answer y or n.")
    return default


def _ask_for_vault(current: Path | None) -> Path:
    from drp._cli.console import say
    from drp._cli.dialogue import at_terminal, prompt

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


def _ask_for_model(current: str) -> str:
    from drp._cli.console import say
    from drp._cli.dialogue import at_terminal, prompt

    say(_CHOICES)
    while reply := prompt(f"Which should drp use? [{current}]"):
        try:
            return _checked(reply)
        except UsageError as error:
            if not at_terminal():
                raise
            say(str(error))
    return ""


def _checked(model: str) -> str:
    from drp._llm.spec import parse_spec

    return model if model == "extractive" else str(parse_spec(model, "The model"))


def _vault(path: str) -> Path:
    from drp._sources.vault import check_vault

    return check_vault(Path(path).expanduser() if path else None)


def _unquoted(reply: str) -> str:
    return reply.strip("\"'")  # a folder dragged into a terminal arrives in quotes


def prompts(name: Annotated[str | None, Argument(help="The prompt to copy for editing.")] = None) -> None:
    """List the language model's prompts, or copy one to where it overrides the built-in one."""
    from drp._files import replace_file
    from drp._reasoners.llm.instructions import BUILT_IN, RETIRED, own_folder

    paths = {path.stem: (path, own_folder() / path.name) for path in sorted(BUILT_IN.glob("*.md"))}
    if name is None:
        print("\n".join(f"{each:<16} {own if own.exists() else 'built in'}" for each, (_, own) in paths.items()))
        return
    name = RETIRED.get(name, name)
    if name not in paths:
        raise UsageError(f"There is no prompt called {name!r}. Choose from: {', '.join(paths)}.")
    built_in, own = paths[name]
    if not own.exists():
        replace_file(own, built_in.read_bytes())
    print(own)


def doctor(
    vault: Vault = None,
    live: Annotated[bool, Option("--live", help="Also send one small search to each service.")] = False,
) -> None:
    """Say what is set up and what is wrong. Downloads nothing."""
    from drp._cli.doctor import examine

    findings = list(examine(vault))
    if live:
        from drp._cli.live_check import probe_services

        findings += probe_services()
    for level, subject, detail in findings:
        print(f"{level:<8} {subject:<9} {detail}")
    if any(level == "problem" for level, _, _ in findings):
        raise Exit(2)


def login(recipe: Annotated[Path, Argument(metavar="RECIPE", help="The TOML recipe of a chat site.")]) -> None:
    """Open a chat site in drp's browser profile, to log in once for the source browser_ai."""
    from drp._cli.console import say
    from drp._settings import load_settings
    from drp._sources.ai.browser.recipe import read_recipe
    from drp._sources.ai.browser.window import check_browser, log_in, profile_of

    settings, site = load_settings(), read_recipe(recipe)
    check_browser(settings)
    say(f"Opening {site.url}. Log in there, then close the window. Mind that a site's terms may forbid automation.")
    log_in(site, settings)
    print(f"The login is kept in {profile_of(site, settings)}.")
    if recipe.resolve() not in [path.resolve() for path in settings.browser_ai]:
        print(f"For runs to consult this site, add {recipe.resolve()} to the setting browser_ai.")


def searxng(
    action: Annotated[Literal["up", "down"], Argument(help="Start it, or stop it.")],
    port: Annotated[int, Option(min=1, max=65535, metavar="N", help="Its port on 127.0.0.1.")] = 8888,
) -> None:
    """Start or stop a local SearXNG for web search, through Docker or Podman."""
    from drp._cli.console import say
    from drp._settings import load_settings, save_settings
    from drp._sources.web import container

    configured = load_settings().searxng_url
    if action == "up":
        say("Starting SearXNG. The first time, this downloads its image.")
        url = container.up(port)
        if configured and not configured.startswith("http://127.0.0.1:"):
            print(f"SearXNG answers at {url}. Runs keep to {configured} until you change the setting searxng_url.")
        else:
            print(f"SearXNG answers at {url}. Runs use it from now on: see {save_settings({'searxng_url': url})}.")
    elif container.down():
        if (configured or "").startswith("http://127.0.0.1:"):
            save_settings({"searxng_url": None})
        print("SearXNG is stopped.")
    else:
        print("drp has no SearXNG running.")
