"""A run's events as they happen. They are read from the store, so any process may be the one that runs it."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.sse import EventSourceResponse, ServerSentEvent

from drp._api.desk import Desk
from drp._server.replies import TheDesk

router = APIRouter()

_POLL_SECONDS = 0.25
_LARGEST_ID = 2**31 - 1


def _run_id(run: str, desk: TheDesk) -> str:
    """Looked up before the stream opens, while a failure can still be a status."""
    return desk.store.find(run).run_id


@router.get("/runs/{run}/events", response_class=EventSourceResponse)
async def stream_events(
    run_id: Annotated[str, Depends(_run_id)],
    request: Request,
    desk: TheDesk,
    last_event_id: Annotated[int | None, Header(ge=0, le=_LARGEST_ID, description="Go on after this event.")] = None,
    after: Annotated[int, Query(ge=0, le=_LARGEST_ID, description="The same, where no header can be set.")] = 0,
) -> AsyncIterator[ServerSentEvent]:
    """Server-sent events: all of the run's so far, then each new one, until the run ends or waits.

    Each has an id. Between them come events named `status`, whenever the run's status or activity changes.
    """
    seen, told = last_event_id or after, None
    while not request.app.state.stopping.is_set():
        news, status = await run_in_threadpool(_news, desk, run_id, seen)
        for event in news:
            yield event
            seen = int(event.id or 0)
        if status != told:
            yield ServerSentEvent(event="status", data=(told := status))
        if not status["is_going"]:
            return
        await asyncio.sleep(_POLL_SECONDS)


def _news(desk: Desk, run_id: str, seen: int) -> tuple[list[ServerSentEvent], dict[str, object]]:
    row = desk.store.find(run_id)  # first, so that if it has ended, its last event is among those read below
    news = [ServerSentEvent(id=str(n), data=event) for n, event in desk.store.events_after(run_id, seen).items()]
    return news, {"status": row.status, "is_going": row.is_going, "activity": desk.activity(run_id)}
