"""Waiting within a call: briefly, with word to the client, and without holding up other calls."""

import time
from collections.abc import Callable
from typing import TypeVar

import anyio
from mcp.server.mcpserver import Context

T = TypeVar("T")

CEILING = 44  # seconds for any call; some clients give up after 60
LONGEST_WAIT = 40  # which leaves the time to answer
_POLL_SECONDS = 0.2
_HEARTBEAT_SECONDS = 5


class Waiting:
    def __init__(self, context: Context, seconds: float) -> None:
        self._context, self._began, self._seconds = context, time.monotonic(), min(seconds, LONGEST_WAIT)
        self._told, self._told_at = "", 0.0

    async def goes_on(self, activity: str) -> bool:
        """Tells the client what is happening, and waits a moment. False once the time is up."""
        waited = time.monotonic() - self._began
        if waited >= self._seconds:
            return False
        if activity != self._told or waited - self._told_at > _HEARTBEAT_SECONDS:
            self._told, self._told_at = activity, waited
            await self._context.report_progress(round(waited, 1), None, activity)  # the number has to rise
        await anyio.sleep(_POLL_SECONDS)
        return True


async def off_loop(work: Callable[[], T]) -> T:
    return await anyio.to_thread.run_sync(work, abandon_on_cancel=True)
