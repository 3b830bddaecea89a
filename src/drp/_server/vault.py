"""The vault's routes: what is indexed, and search as JSON, as a page and while the user types."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import APIRouter, FastAPI, Query, Request, Response

from drp._api.indexing import IndexContents, index_contents
from drp._api.searching import SearchRequest, SearchResult, search_vault
from drp._errors import UsageError
from drp._jobs.background import background_index
from drp._server.replies import Manager, page, wants_page
from drp._text.marking import marked, snippet


@asynccontextmanager
async def _with_index(app: FastAPI) -> AsyncIterator[None]:
    with background_index(app.state.manager) as app.state.index:
        yield


router = APIRouter(lifespan=_with_index)


@router.get("/vault", response_model=IndexContents)
def get_vault(request: Request, manager: Manager, q: str = "") -> IndexContents | Response:
    """The files that are indexed, and those that were skipped, with the reasons. `q` keeps the paths that hold it."""
    if wants_page(request) and (not manager.allowed.vault or manager.allowed.is_vault_empty()):
        return page("no_notes.html", allowed=manager.allowed)
    index = index_contents(manager.allowed.vault, manager.store).matching(q)
    return page("vault.html", index=index, q=q, vault=manager.allowed.vault) if wants_page(request) else index


@router.get("/search", response_model=list[SearchResult])
def search_notes(
    request: Request,
    manager: Manager,
    q: str = "",
    like: Annotated[str | None, Query(description="Instead of `q`: a note, to find others like it.")] = None,
    limit: int = 10,
    tag: Annotated[list[str] | None, Query()] = None,
    folder: Annotated[list[str] | None, Query()] = None,
    since: str | None = None,
    until: str | None = None,
    instant: Annotated[bool, Query(description="By keyword alone, with the last word as a prefix.")] = False,
) -> list[SearchResult] | Response:
    """The vault's best passages for a query, the best first."""
    if manager.allowed.vault and "vault" not in manager.allowed.sources:
        raise UsageError("This server does not offer the vault. Start it with vault among its --sources.")
    if wants_page(request) and not (q.strip() or like or tag or folder):
        return page("search.html", q=q, like=like, found=None)
    wanted = SearchRequest(q, like, limit, tag or [], folder or [], since, until, instant)
    found = search_vault(request.app.state.index, wanted, lambda *_: None)
    if wants_page(request):
        return page("search.html", q=q, like=like, found=found, marked=marked, snippet=snippet)
    return found.results
