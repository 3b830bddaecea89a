"""The app: its routes, and what a failure in one looks like."""

import threading
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from drp._errors import DrpError, RunLockedError, UnknownRunError, UsageError
from drp._jobs.manager import RunManager, StaleReplyError
from drp._report import html
from drp._server import events, reports, runs, vault
from drp._server.replies import Problem, page, wants_page

_STATUSES = {UnknownRunError: 404, RunLockedError: 409, StaleReplyError: 409, UsageError: 400, DrpError: 500}


def make_app(manager: RunManager) -> FastAPI:
    app = FastAPI(
        title="drp",
        version=version("drp"),
        description="Each route answers in JSON, or with a page where the request accepts text/html.",
        docs_url=None,  # FastAPI's own pages load their scripts from another host
        redoc_url=None,
        responses={"4XX": {"model": Problem, "description": "The cause, and the fix."}},
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.manager = manager
    app.state.stopping = threading.Event()
    for routes in (runs, events, reports, vault):
        app.include_router(routes.router)
    app.get("/docs", include_in_schema=False)(api_docs)
    app.mount("/static/report", StaticFiles(directory=html.STATIC))
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in (DrpError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _error_response)
    return app


def api_docs(request: Request) -> Response:
    return page("api.html", api=request.app.openapi())


def _error_response(request: Request, error: Exception) -> Response:
    status, detail = _status_and_detail(error)
    headers: Mapping[str, str] | None = getattr(error, "headers", None)
    if wants_page(request):
        run = None if isinstance(error, UnknownRunError) else request.path_params.get("run")
        return page("error.html", status, detail=detail, run=run, is_stale=isinstance(error, StaleReplyError))
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status, headers)


def _status_and_detail(error: Exception) -> tuple[int, str]:
    match error:
        case DrpError():
            return next(status for kind, status in _STATUSES.items() if isinstance(error, kind)), str(error)
        case RequestValidationError():
            faults = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5]]
            return 422, f"The request is not valid ({'; '.join(faults)}). /docs describes the API, which takes JSON."
        case HTTPException():
            return error.status_code, f"{error.detail.rstrip('.')}. /docs lists what this server has."
    return 500, f"A fault in drp ({type(error).__name__}) stopped this request. The server's terminal has the details."
