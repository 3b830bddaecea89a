"""`drp search`."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from drp._cli.console import WIDEST, print_json, say, styled_console
from drp._cli.display import Display
from drp._cli.options import Json, Vault

if TYPE_CHECKING:
    from drp._api.searching import SearchResults

_SNIPPET_WORDS = 45


def search(
    query: Annotated[list[str] | None, Argument(metavar="QUERY", help="A question or keywords.")] = None,
    like: Annotated[str | None, Option(metavar="NOTE", help="Instead of a query: find notes like this one.")] = None,
    vault: Vault = None,
    limit: Annotated[int, Option(metavar="N", help="At most so many passages.")] = 10,
    tag: Annotated[list[str] | None, Option("--tag", metavar="TAG", help="Search only notes with this tag.")] = None,
    folder: Annotated[list[str] | None, Option(metavar="PATH", help="Search only this folder of the vault.")] = None,
    since: Annotated[str | None, Option(metavar="DATE", help="Leave out notes dated earlier.")] = None,
    until: Annotated[str | None, Option(metavar="DATE", help="Leave out notes dated later.")] = None,
    as_json: Json = False,
) -> None:
    """Find passages in your notes, by keyword and by meaning."""
    from drp._api.searching import SearchRequest, search_once

    request = SearchRequest(" ".join(query or []), like, limit, tag or [], folder or [], since, until)
    with Display("Searching") as display:
        found = search_once(vault, request, display.progress)
    for warning in found.warnings:
        say(warning)
    if as_json:
        print_json(found.results)
    elif not found.results:
        say("No passage matches. Try other words, or fewer filters.")
    else:
        if all(result.relevant is False for result in found.results):
            say("No passage seems to answer this. These are the nearest.")
        _print_results(found)


def _print_results(found: "SearchResults") -> None:
    from rich.style import Style
    from rich.text import Text

    from drp._report.exports.page_layout import printable
    from drp._text.marking import marked, snippet

    console = styled_console(sys.stdout)
    console.soft_wrap = True
    for number, result in enumerate(found.results, 1):
        page = f"p. {result.page}" if result.page else ""
        place = " › ".join(dict.fromkeys(filter(None, [result.title, result.heading, page])))
        heading = Text.assemble(f"{number}. ", (printable(place), "bold"), "  ", (printable(result.location), "dim"))
        console.print(heading)
        text = Text()
        for piece, is_marked in marked(printable(snippet(result.text, found.terms, _SNIPPET_WORDS)), found.terms):
            if is_marked:
                text.append(piece if sys.stdout.isatty() else f"**{piece}**", "bold yellow")
            else:
                text.append(piece)
        for line in text.wrap(console, min(console.width, WIDEST) - 3):
            line.rstrip()
            console.print(Text("   ") + line)
        link = printable(result.link)
        console.print(Text.assemble("   ", (link, Style(dim=True, link=link))), end="\n\n")
