"""One route serves both readers: a browser gets a page, and any other caller JSON."""

from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse

from drp._jobs.manager import RunManager
from drp._records import Record
from drp._report.html import templates
from drp._server.advice import for_browser
from drp._settings import load_settings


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


TheDesk = Annotated[RunManager, Depends(_manager)]
