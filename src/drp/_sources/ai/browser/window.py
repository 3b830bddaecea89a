"""Opens Chromium on the profile that holds a chat site's login."""

import json
import os
import re
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from drp._errors import CancelledError, SourceError, UsageError, require_extra
from drp._settings import Settings, home
from drp._sources.ai.browser.recipe import Recipe

if TYPE_CHECKING:
    from playwright.sync_api import BrowserContext, BrowserType, Page

_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)
# Left to itself, Chromium talks to its maker about updates, accounts and much else.
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--gaia-url=https://localhost:1/",  # its own look for Google accounts; Chromium opens no connection to port 1
    "--disable-quic",
    "--no-first-run",
    "--no-pings",
    # These two services go on in spite of the flags above, unless they are given an address that is none.
    "--autofill-server-url=data:,",
    "--component-updater=url-source=about:blank",
]
# No flag stops the download of a dictionary once something is typed.
_PREFERENCES = {"browser": {"enable_spellchecking": False}, "spellcheck": {"dictionaries": [], "dictionary": ""}}
_LOGIN_WAIT = 2  # seconds


def check_browser(settings: Settings) -> str:
    """Return the browser's program. Raises UsageError if that or Playwright is missing."""
    require_extra("browser", "browser_ai", "playwright")
    for program in [settings.browser_path] if settings.browser_path else _PROGRAMS:
        if found := shutil.which(program):
            return str(found)
    if settings.browser_path:
        raise UsageError(f"The setting browser_path is {settings.browser_path}, which is no program. Correct it.")
    raise UsageError(
        "browser_ai found no Chromium or Chrome. Install one (on Debian, `apt-get install chromium`), "
        "or give its path in the setting browser_path."
    )


def profile_of(recipe: Recipe, settings: Settings) -> Path:
    return (settings.browser_profile or home() / "browser" / recipe.path.stem.lower()).absolute()


@contextmanager
def lock_profile(recipe: Recipe, settings: Settings, seconds: float, stop: threading.Event) -> Iterator[float]:
    """Wait for the profile, which one browser at a time can use, and yield what is left of `seconds`."""
    profile, deadline = profile_of(recipe, settings), time.monotonic() + seconds
    try:
        _create_profile(profile)
    except OSError as error:
        raise UsageError(
            f"The browser profile {profile} cannot be made: {error.strerror}. Set browser_profile."
        ) from None
    lock = FileLock(profile / "drp.lock")
    while not lock.is_locked:
        if stop.is_set():
            raise CancelledError("The run was stopped. `drp resume` continues it.")
        if time.monotonic() > deadline:
            raise SourceError(f"the browser profile {profile} stayed in use")
        with suppress(Timeout):
            lock.acquire(timeout=0.2)
    try:
        yield deadline - time.monotonic()
    finally:
        lock.release()


def _create_profile(profile: Path) -> None:
    """Create the profile's folder and preferences. Those of an existing profile are the user's, and stay."""
    profile.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(FileExistsError):
        (profile / "Default").mkdir()
        (profile / "Default" / "Preferences").write_text(json.dumps(_PREFERENCES), encoding="utf-8")


@contextmanager
def open_page(recipe: Recipe, settings: Settings, is_shown: bool) -> Iterator["Page"]:
    """Yield a page. Raises UsageError if the browser does not start, and SourceError for what goes wrong in it."""
    from playwright.sync_api import Error, sync_playwright

    try:
        with sync_playwright() as driver, closing(_launch(driver.chromium, recipe, settings, is_shown)) as context:
            yield context.pages[0] if context.pages else context.new_page()
    except Error as error:
        raise SourceError(f"the browser failed ({_short_message(error.message)})") from None


def log_in(recipe: Recipe, settings: Settings) -> None:
    """Show the chat site in a window, and return when the user has closed it."""
    with lock_profile(recipe, settings, _LOGIN_WAIT, threading.Event()), open_page(recipe, settings, True) as page:
        page.goto(recipe.url, wait_until="commit")
        if not page.is_closed():
            page.wait_for_event("close", timeout=0)


def _launch(chromium: "BrowserType", recipe: Recipe, settings: Settings, is_shown: bool) -> "BrowserContext":
    from playwright.sync_api import Error

    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # for whom Chromium does not start with its sandbox
    try:
        return chromium.launch_persistent_context(
            profile_of(recipe, settings),
            executable_path=check_browser(settings),
            headless=not is_shown,
            args=_QUIET,
            chromium_sandbox=not is_root,
            accept_downloads=False,
            no_viewport=is_shown,
        )
    except Error as error:
        if re.search(r"X ?Server|\$DISPLAY", error.message, re.IGNORECASE):
            raise UsageError("The browser has no screen to open its window on. Run this on a desktop.") from None
        raise UsageError(
            f"The browser did not start ({_short_message(error.message)}). "
            f"Close any window that uses the profile {profile_of(recipe, settings)}, and check browser_path."
        ) from None


def _short_message(message: str) -> str:
    """Return Playwright's message without the name of the call before it, and the log after it."""
    return re.sub(r"^\w+\.\w+: | at https?://\S+", "", message.partition("\n")[0]).rstrip(".")
