"""`drp login`."""

from pathlib import Path
from typing import Annotated

from typer import Argument


def login(recipe: Annotated[Path, Argument(metavar="RECIPE", help="The TOML recipe of a chat site.")]) -> None:
    """Open a chat site in drp's browser profile, to log in once for the source browser_ai."""
    from drp._cli.output import say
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
