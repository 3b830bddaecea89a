"""`drp prompts`, `drp login` and `drp searxng`, which set up optional parts."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from drp._cli.console import say
from drp._errors import UsageError


def prompts(name: Annotated[str | None, Argument(help="The prompt to copy for editing.")] = None) -> None:
    """List the language model's prompts, or copy one to where it overrides the built-in one."""
    from drp._files import replace_file
    from drp._reasoners.llm.instructions import BUILT_IN, RETIRED, own_folder

    paths = {path.stem: (path, own_folder() / path.name) for path in sorted(BUILT_IN.glob("*.md"))}
    if name is None:
        for stem, (_, own) in paths.items():
            print(f"{stem:<16} {own if own.exists() else 'built in'}")
        return
    name = RETIRED.get(name, name)
    if name not in paths:
        raise UsageError(f"There is no prompt called {name!r}. Choose from: {', '.join(paths)}.")
    built_in, own = paths[name]
    if not own.exists():
        replace_file(own, built_in.read_bytes())
    print(own)


def login(recipe: Annotated[Path, Argument(metavar="RECIPE", help="The TOML recipe of a chat site.")]) -> None:
    """Open a chat site in drp's browser profile, to log in once for the source browser_ai."""
    from drp._settings import load_settings
    from drp._sources.ai.browser.recipe import read_recipe
    from drp._sources.ai.browser.window import check_browser, log_in, profile_of

    settings = load_settings()
    site = read_recipe(recipe)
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
    from drp._settings import load_settings, save_settings
    from drp._sources.web import container

    configured = load_settings().searxng_url or ""
    is_local = configured.startswith("http://127.0.0.1:")
    if action == "up":
        say("Starting SearXNG. The first time, this downloads its image.")
        url = container.up(port)
        if configured and not is_local:
            print(f"SearXNG answers at {url}. Runs keep to {configured} until you change the setting searxng_url.")
        else:
            file = save_settings({"searxng_url": url})
            print(f"SearXNG answers at {url}. Runs use it from now on: see {file}.")
    elif container.down():
        if is_local:
            save_settings({"searxng_url": None})
        print("SearXNG is stopped.")
    else:
        print("drp has no SearXNG running.")
