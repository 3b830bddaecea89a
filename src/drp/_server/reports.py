"""The routes of reports: a finished run's result, its evidence and its exports, and the audit of anyone's."""

from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import ConfigDict, Field

from drp._api.exporting import FORMAT_BY_NAME, FORMATS, check_format, export
from drp._api.reports import report_of, result_of
from drp._api.verifying import verify_pasted
from drp._features.audit import Audit
from drp._records import Record, Result
from drp._report.support import Support, support_for
from drp._server.replies import Manager, page, wants_page

router = APIRouter()


class Pasted(Record):
    model_config = ConfigDict(extra="forbid", defer_build=False)

    report: str = Field(description="Markdown with links, wikilinks, footnotes or numbered references.")


@router.get("/runs/{run}/result")
def get_result(run: str, manager: Manager) -> Result:
    """What `drp run --json` prints."""
    return result_of(manager.store, manager.store.find(run))


@router.get("/runs/{run}/claims/{claim}", response_model=Support)
def get_claim(
    run: str,
    claim: str,
    request: Request,
    manager: Manager,
    whole: Annotated[bool, Query(description="Give all of each source.")] = False,
) -> Support | Response:
    """A statement with its check, and each of its quotes among the words around it."""
    report = report_of(manager.store, get_result(run, manager))
    claims = {candidate.id: candidate for candidate in report.draft.claims}
    if claim not in claims:
        raise HTTPException(404, f"The report has no claim {claim!r}")
    support = support_for(report, claims[claim], manager.store.document, whole)
    if not wants_page(request):
        return support
    vault = manager.store.request(report.run_id).vault
    return page("claim.html", report=report, evidence=support, whole=whole, vault=Path(vault) if vault else None)


@router.get("/runs/{run}/export", response_class=Response)
def export_report(
    run: str,
    manager: Manager,
    format: Annotated[str, Query(description=f"One of {', '.join(FORMATS)}.")] = "markdown",
    # With no dot and no slash, it cannot name a file.
    style: Annotated[str, Query(pattern=r"^[a-z0-9-]{0,200}$", description="A CSL style's name, such as apa.")] = "",
) -> Response:
    """The report as a file. The header Drp-Warning has anything to know about it, such as a missing font."""
    file = export(manager.store, run, format, style if FORMAT_BY_NAME[check_format(format)].takes_style else None)
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(file.file_name)}"}
    if file.warnings:
        headers["Drp-Warning"] = quote(" ".join(file.warnings), " :,")
    return Response(file.content, media_type=file.media_type, headers=headers)


@router.get("/audit", include_in_schema=False)
def audit_form(manager: Manager) -> Response:
    return page("audit.html", allowed=manager.allowed, audit=None)


@router.post("/audit", response_model=Audit)
def audit_report(pasted: Pasted, request: Request, manager: Manager) -> Audit | Response:
    """Check each statement of anyone's report against the source that it cites."""
    audit = verify_pasted(pasted.report, manager.allowed.vault, offline=manager.allowed.is_vault_only)
    return page("audit.html", allowed=manager.allowed, audit=audit) if wants_page(request) else audit
