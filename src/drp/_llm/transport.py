"""Sends a request to a model's API, with back-off, a time limit and a way to stop."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

from drp._errors import CancelledError, ModelError
from drp._llm.failures import CallTimeoutError, StatusError, error_in

if TYPE_CHECKING:
    import httpx2

T = TypeVar("T")
AsyncCall = Callable[["httpx2.AsyncClient"], Awaitable[T]]

BACKOFF = (0.5, 2.0, 6.0)  # seconds before each retry, where the server names no pause
_LONGEST_PAUSE = 65  # seconds; enough for a limit per minute to pass
_POLL_SECONDS = 0.1


class ConnectionLostError(ModelError):
    """The connection broke after it was made."""


def send(request: AsyncCall[T], seconds: float, stop: threading.Event) -> T:
    """Run the request on a new client. Raises StatusError, ModelError, CancelledError, or what the request raises."""
    return asyncio.run(_run_with_deadline(request, seconds, stop))


async def _run_with_deadline(request: AsyncCall[T], seconds: float, stop: threading.Event) -> T:
    deadline = time.monotonic() + seconds
    call = asyncio.ensure_future(_retry(request, deadline))
    while True:
        await asyncio.wait([call], timeout=_POLL_SECONDS)
        if call.done():
            return call.result()
        if stop.is_set():
            raise CancelledError
        if time.monotonic() > deadline:
            raise CallTimeoutError(seconds)


async def _retry(request: AsyncCall[T], deadline: float) -> T:
    for backoff in BACKOFF:
        try:
            return await _attempt(request)
        except ConnectionLostError:
            pause = backoff
        except StatusError as error:
            pause = backoff if error.retry_after is None else error.retry_after
            if error.cause != "transient" or pause > min(_LONGEST_PAUSE, deadline - time.monotonic()):
                raise
        await asyncio.sleep(pause)
    return await _attempt(request)


async def _attempt(request: AsyncCall[T]) -> T:
    """Send once. Errors are read from the raw reply, since each vendor's library reports them in its own way."""
    errors: list[StatusError | None] = [None]

    async def inspect(response: "httpx2.Response") -> None:
        await response.aread()
        errors.append(error_in(response))

    async with new_client() as client:
        client.event_hooks = {"response": [inspect]}
        try:
            result = await request(client)
        except Exception as error:  # noqa: BLE001  it is raised again, unless there is a better account of it
            raise errors[-1] or _connection_error(error) or error from None
    if errors[-1]:
        raise errors[-1]
    return result


def _connection_error(error: BaseException | None) -> ModelError | None:
    """Return a ModelError for the transport error among an exception's causes, if there is one."""
    import httpx2

    while error and not isinstance(error, httpx2.TransportError):
        error = error.__cause__
    if isinstance(error, httpx2.ReadError | httpx2.WriteError | httpx2.RemoteProtocolError):
        return ConnectionLostError("its reply was cut off or damaged")
    if error and "certificate" in str(error).lower():
        return ModelError("its server's certificate could not be verified")
    return ModelError("its server could not be reached") if error else None


def new_client() -> "httpx2.AsyncClient":
    import httpx2

    from drp._net.transport import tls_context

    return httpx2.AsyncClient(verify=tls_context(), timeout=httpx2.Timeout(3600, connect=5))
