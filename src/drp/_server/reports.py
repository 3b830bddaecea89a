"""A finished run's report, and what its statements rest on."""

from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Query, Request, Response

from drp._api.exporting import FORMATS, KINDS, check_format, export
from drp._api.reports import report_of, result_of
from drp._records import Result
from drp._report.support import Support, support_for
from drp._server.replies import Manager, page, wants_page

router = APIRouter()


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
    if not (found := next((each for each in report.draft.claims if each.id == claim), None)):
        raise HTTPException(404, f"The report has no claim {claim!r}")
    support = support_for(report, found, manager.store.document, whole)
    if not wants_page(request):
        return support
    vault = manager.store.request(report.run_id).vault
    return page("claim.html", report=report, it=support, whole=whole, vault=vault and Path(vault))


@router.get("/runs/{run}/export", response_class=Response)
def export_report(
    run: str,
    manager: Manager,
    format: Annotated[str, Query(description=f"One of {', '.join(FORMATS)}.")] = "markdown",
    # With no dot and no slash, it cannot name a file.
    style: Annotated[str, Query(pattern=r"^[a-z0-9-]{0,200}$", description="A CSL style's name, such as apa.")] = "",
) -> Response:
    """The report as a file. The header Drp-Warning has anything to know about it, such as a missing font."""
    file = export(manager.store, run, format, style if KINDS[check_format(format)].takes_style else None)
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(file.file_name)}"}
    headers |= {"Drp-Warning": quote(" ".join(file.warnings), " :,")} if file.warnings else {}
    return Response(file.content, media_type=file.media_type, headers=headers)
