"""What needs no run: auditing a report, the vault's index, and the description of the API."""

from fastapi import APIRouter, Request, Response
from pydantic import ConfigDict, Field

from drp._api.indexing import Indexed, indexed
from drp._api.verifying import verify_pasted
from drp._features.audit import Audit
from drp._records import Record
from drp._server.replies import TheDesk, page, wants_page

router = APIRouter()


class Pasted(Record):
    model_config = ConfigDict(extra="forbid", defer_build=False)

    report: str = Field(description="Markdown with links, wikilinks, footnotes or numbered references.")


@router.get("/audit", include_in_schema=False)
def audit_form(manager: TheDesk) -> Response:
    return page("audit.html", allowed=manager.allowed, audit=None)


@router.post("/audit", response_model=Audit)
def audit_report(pasted: Pasted, request: Request, manager: TheDesk) -> Audit | Response:
    """Check each statement of anyone's report against the source that it cites."""
    audit = verify_pasted(pasted.report, manager.allowed.vault, offline=manager.allowed.is_vault_only)
    return page("audit.html", allowed=manager.allowed, audit=audit) if wants_page(request) else audit


@router.get("/vault", response_model=Indexed)
def get_vault(request: Request, manager: TheDesk, q: str = "") -> Indexed | Response:
    """The files that are indexed, and those that were skipped, with the reasons. `q` keeps the paths that hold it."""
    if wants_page(request) and (not manager.allowed.vault or manager.allowed.is_vault_empty()):
        return page("no_notes.html", allowed=manager.allowed)
    index = indexed(manager.allowed.vault, manager.store).matching(q)
    return page("vault.html", index=index, q=q, vault=manager.allowed.vault) if wants_page(request) else index


@router.get("/docs", include_in_schema=False)
def api_docs(request: Request) -> Response:
    return page("api.html", api=request.app.openapi())
