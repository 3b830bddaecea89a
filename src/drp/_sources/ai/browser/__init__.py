"""Chat sites as outside AIs, driven in a browser that keeps the user's login."""

from drp._errors import UsageError
from drp._llm.completion import Completion
from drp._net import Service
from drp._settings import Settings
from drp._sources.ai.browser.chat import Chat
from drp._sources.ai.browser.recipe import Recipe, name_of, read_recipe
from drp._sources.ai.browser.window import check_browser, opened, profile_turn
from drp._sources.ai.provider import Provider, ProviderRequest

__all__ = ["chat_sites", "name_of"]


def chat_sites(settings: Settings) -> list[Provider]:
    if not settings.browser_ai:
        raise UsageError("The source browser_ai needs the setting browser_ai, or DRP_BROWSER_AI, to name a recipe.")
    if len(set(map(name_of, settings.browser_ai))) < len(settings.browser_ai):
        raise UsageError("Two recipes in the setting browser_ai have the same file name. Rename one.")
    return [_site(read_recipe(path), settings) for path in settings.browser_ai]


def _site(recipe: Recipe, settings: Settings) -> Provider:
    def ask(provider_request: ProviderRequest) -> Completion:
        with (
            profile_turn(recipe, settings, provider_request.seconds, provider_request.stop) as seconds_left,
            provider_request.context.client.calling(Service(recipe.name, recipe.url), provider_request.message),
            opened(recipe, settings, recipe.show_window) as page,
        ):
            return Chat(page, recipe, seconds_left, provider_request.stop).ask(provider_request.message)

    return Provider(recipe.name, lambda: check_browser(settings), ask, identity=[recipe.url, recipe.answer])
