"""What the routes share. Each serves both readers: a browser gets a page, and any other caller JSON."""

import re
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse

from drp._jobs.manager import RunManager
from drp._records import Record
from drp._report.html import templates
from drp._settings import load_settings

_REWORDINGS = {
    r"`drp runs` lists their ids": "The Runs page lists them all",
    r"`drp resume[^`]*` continues it": "Resume, on its page, continues it",
    r"`drp show [^`]*` prints it": "Export downloads it",
    r"in quotes, as in: drp run ": "such as ",
    r"(?<=: )drp run (?=\")": "",
    r", or pass --vault with another folder": "",
    r"Pass --vault with your folder of notes[^.]*": "The folder of notes is chosen when the server is started",
    r"Use `drp (?:resume|ask)`": "Ask its question anew here, or go on where it was started",
    r"Use the command line for it": "Send it in smaller parts",
    r"/docs lists what this server has": "Check the address",
    r" /docs describes the API, which takes JSON": " Correct that, and try again",
}


def for_browser(message: str) -> str:
    """Reword the fix in a message for someone in a browser, who has no command line at hand."""
    for pattern, wording in _REWORDINGS.items():
        message = re.sub(pattern, wording, message)
    return message


class Problem(Record):
    detail: str


def wants_page(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "")


def page(template: str, status: int = 200, /, **context: object) -> HTMLResponse:
    context |= {"for_browser": for_browser, "has_token": bool(load_settings().server_token)}
    text = templates(Path(__file__).with_name("templates")).get_template(template).render(context)
    # Never kept, or the Back button could show a run as it was, or JSON in place of the page.
    return HTMLResponse(text.encode(errors="replace"), status, {"Cache-Control": "no-store", "Vary": "Accept"})


async def _manager(request: Request) -> RunManager:
    return request.app.state.manager  # type: ignore[no-any-return]


Manager = Annotated[RunManager, Depends(_manager)]
