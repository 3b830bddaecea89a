"""Chat sites as outside AIs, driven in a browser that keeps the user's login."""

from drp._errors import UsageError
from drp._llm.completion import Completion
from drp._net import Service
from drp._settings import Settings
from drp._sources.ai.browser.chat import Chat
from drp._sources.ai.browser.recipe import Recipe, name_of, read_recipe
from drp._sources.ai.browser.window import check_browser, opened, profile_turn
from drp._sources.ai.consultant import Consultant, Errand

__all__ = ["chat_sites", "name_of"]


def chat_sites(settings: Settings) -> list[Consultant]:
    if not settings.browser_ai:
        raise UsageError("The source browser_ai needs the setting browser_ai, or DRP_BROWSER_AI, to name a recipe.")
    if len(set(map(name_of, settings.browser_ai))) < len(settings.browser_ai):
        raise UsageError("Two recipes in the setting browser_ai have the same file name. Rename one.")
    return [_site(read_recipe(path), settings) for path in settings.browser_ai]


def _site(recipe: Recipe, settings: Settings) -> Consultant:
    def ask(errand: Errand) -> Completion:
        with (
            profile_turn(recipe, settings, errand.seconds, errand.stop) as seconds_left,
            errand.outing.client.calling(Service(recipe.name, recipe.url), errand.message),
            opened(recipe, settings, recipe.show_window) as page,
        ):
            return Chat(page, recipe, seconds_left, errand.stop).ask(errand.message)

    return Consultant(recipe.name, lambda: check_browser(settings), ask, identity=[recipe.url, recipe.answer])
