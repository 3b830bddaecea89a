"""Chat sites as outside AIs, driven in a browser that keeps the user's login."""

import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from drp._errors import CancelledError, SourceError, UsageError
from drp._llm.completion import Completion
from drp._net import Service
from drp._settings import Settings
from drp._sources.ai.browser.recipe import Recipe, name_of, read_recipe
from drp._sources.ai.browser.window import check_browser, lock_profile, open_page
from drp._sources.ai.provider import Provider, ProviderRequest

if TYPE_CHECKING:
    from playwright.sync_api import Page

_LOADING_SECONDS = 30.0
_POLL_MILLISECONDS = 100
_ADDRESSES = "links => links.map(link => link.href).filter(address => /^https?:/.test(address))"
# A citation's number would run into the text before it, and turn "in 1998" into "in 19982".
_HIDE_MARKS = r"""links => links.filter(link => /^\[?\d{1,2}\]?$/.test(link.textContent.trim()))
    .forEach(link => { link.style.display = "none" })"""
__all__ = ["chat_sites", "name_of"]


class Chat:
    """One question and its streamed answer on a chat site."""

    def __init__(self, page: "Page", recipe: Recipe, seconds: float, stop: threading.Event) -> None:
        self._page, self._recipe, self._stop = page, recipe, stop
        self._deadline, self._answers = time.monotonic() + seconds, page.locator(recipe.answer)
        page.set_default_timeout(max(1, 1000 * min(seconds, _LOADING_SECONDS)))

    def ask(self, message: str) -> Completion:
        self._load()
        earlier = self._answers.count()
        self._send(message)
        self._wait(lambda: self._answers.count() > earlier, "no answer appeared in time; check the recipe's `answer`")
        self._wait(self._finish_detector(), "its answer did not finish in time; ai_seconds allows more")
        return self._read_answer()

    def _load(self) -> None:
        recipe = self._recipe
        reply = self._page.goto(recipe.url, wait_until="domcontentloaded")
        if reply and reply.status >= 400:
            raise SourceError(f"it answered {reply.status}")
        failure = f"its prompt box did not appear; check the recipe's `prompt`, or run `drp login {recipe.path}`"
        self._wait(lambda: self._shows(recipe.prompt), failure, _LOADING_SECONDS)

    def _send(self, message: str) -> None:
        box = self._page.locator(self._recipe.prompt).filter(visible=True).first
        box.fill(message)
        if self._recipe.send:
            self._page.locator(self._recipe.send).filter(visible=True).first.click()
        else:
            box.press("Enter")

    def _finish_detector(self) -> Callable[[], bool]:
        """Return a test of whether the answer has text, and has been neither busy nor changing for a while."""
        seen, since = "", time.monotonic()

        def is_finished() -> bool:
            nonlocal seen, since
            text = self._answers.last.inner_text().strip()
            if not text or text != seen or self._shows(self._recipe.busy):
                seen, since = text, time.monotonic()
            return time.monotonic() - since >= self._recipe.quiet_seconds

        return is_finished

    def _read_answer(self) -> Completion:
        links = self._answers.last.locator("a[href]")
        urls = links.evaluate_all(_ADDRESSES)
        if self._recipe.links:
            urls += self._page.locator(self._recipe.links).evaluate_all(_ADDRESSES)
        links.evaluate_all(_HIDE_MARKS)
        lines = [line for line in self._answers.last.inner_text().splitlines() if line.strip()]
        return Completion(text="\n\n".join(lines), urls=list(dict.fromkeys(urls)))

    def _shows(self, selector: str) -> bool:
        return bool(selector) and self._page.locator(selector).filter(visible=True).count() > 0

    def _wait(self, is_ready: Callable[[], bool], failure: str, seconds: float = float("inf")) -> None:
        deadline = min(self._deadline, time.monotonic() + seconds)
        while True:
            if self._shows(self._recipe.logged_out):
                raise UsageError(f"{self._recipe.name} is not logged in. Run `drp login {self._recipe.path}`.")
            if is_ready():
                return
            if self._stop.is_set():
                raise CancelledError("The run was stopped. `drp resume` continues it.")
            if time.monotonic() > deadline:
                raise SourceError(failure)
            self._page.wait_for_timeout(_POLL_MILLISECONDS)


def chat_sites(settings: Settings) -> list[Provider]:
    """Return a provider for each recipe in the setting `browser_ai`."""
    if not settings.browser_ai:
        raise UsageError("The source browser_ai needs the setting browser_ai, or DRP_BROWSER_AI, to name a recipe.")
    if len(set(map(name_of, settings.browser_ai))) < len(settings.browser_ai):
        raise UsageError("Two recipes in the setting browser_ai have the same file name. Rename one.")
    return [_site_provider(read_recipe(path), settings) for path in settings.browser_ai]


def _site_provider(recipe: Recipe, settings: Settings) -> Provider:
    def ask(request: ProviderRequest) -> Completion:
        with (
            lock_profile(recipe, settings, request.seconds, request.stop) as seconds_left,
            request.context.client.calling(Service(recipe.name, recipe.url), request.message),
            open_page(recipe, settings, recipe.show_window) as page,
        ):
            return Chat(page, recipe, seconds_left, request.stop).ask(request.message)

    return Provider(recipe.name, lambda: check_browser(settings), ask, identity=[recipe.url, recipe.answer])
