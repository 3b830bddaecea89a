"""A run's events as they happen. They are read from the store, so any process may be the one that runs it."""

import asyncio
import json
import threading
from collections.abc import AsyncIterator
from itertools import count
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.sse import KEEPALIVE_COMMENT, EventSourceResponse, format_sse_event

from drp._jobs.manager import RunManager
from drp._server.replies import Manager

router = APIRouter()

_POLL_SECONDS = 0.25
_POLLS_PER_PING = 60
_LARGEST_ID = 2**63 - 1


@router.get("/runs/{run}/events", responses={200: {"content": {"text/event-stream": {}}}}, response_class=Response)
def stream_events(
    run: str,
    request: Request,
    manager: Manager,
    last_event_id: Annotated[int, Header(ge=0, le=_LARGEST_ID, description="Go on after this event.")] = 0,
    after: Annotated[int, Query(ge=0, le=_LARGEST_ID, description="The same, where no header can be set.")] = 0,
) -> Response:
    """Server-sent events: all of the run's so far, then each new one, until the run ends or waits.

    Each has an id. Between them come events named `status`, whenever the run's status or activity changes.
    """
    # Not a route that yields: FastAPI's own stream logs a traceback when a reader hangs up in the midst of it.
    stream = _stream(manager, manager.store.find(run).run_id, last_event_id or after, request.app.state.stopping)
    return EventSourceResponse(stream, headers={"Cache-Control": "no-cache", "X-Accel-Buffering": "no"})


async def _stream(manager: RunManager, run_id: str, seen: int, stopping: threading.Event) -> AsyncIterator[bytes]:
    last_status = None
    for poll in count(1):
        # The status first, so that if the run has ended, its last event is among those read next.
        row = await run_in_threadpool(manager.store.find, run_id)
        events = await run_in_threadpool(manager.store.events_after, run_id, seen)
        parts = [format_sse_event(id=str(n), data_str=event.model_dump_json()) for n, event in events.items()]
        status = {"status": row.status, "is_going": row.is_going, "activity": manager.activity(run_id)}
        if status != last_status:
            parts.append(format_sse_event(event="status", data_str=json.dumps(status)))
        if parts or poll % _POLLS_PER_PING == 0:
            yield b"".join(parts) or KEEPALIVE_COMMENT
        if not row.is_going or stopping.is_set():
            return
        seen = max(events, default=seen)
        last_status = status
        await asyncio.sleep(_POLL_SECONDS)
