"""What all tools share: waiting within a call, work that outlasts it, and the form of a reply."""

import threading
import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Annotated, Any, Generic, TypeVar

import anyio
from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, TextContent
from pydantic import Field

from drp._errors import CancelledError, UsageError
from drp._records import Progress, Record

T = TypeVar("T")

CEILING = 44  # seconds for any call; some clients give up after 60
LONGEST_WAIT = 40  # which leaves the time to answer
_POLL_SECONDS = 0.2
_HEARTBEAT_SECONDS = 5
_KEPT_SECONDS = 600  # for a caller to come back for what was finished without it
# Characters of a page's items. A reply holds them twice, as text and structured, and has to stay under 40,000.
PAGE_SIZE = 15_000

Wait = Annotated[float, Field(ge=0, description=f"How long to wait, up to {LONGEST_WAIT}. 0 returns at once.")]
Page = Annotated[int, Field(ge=1, description="Which page of a long reply.")]


class Waiter:
    """Waits within one call: briefly, with word to the client, and without holding up other calls."""

    def __init__(self, context: Context, seconds: float) -> None:
        self._context = context
        self._began = time.monotonic()
        self._seconds = min(seconds, LONGEST_WAIT)
        self._reported, self._reported_at = "", 0.0

    async def pause(self, activity: str) -> bool:
        """Tell the client what is happening, and wait a moment. Return False once the time is up."""
        waited = time.monotonic() - self._began
        if waited >= self._seconds:
            return False
        if activity != self._reported or waited - self._reported_at > _HEARTBEAT_SECONDS:
            self._reported, self._reported_at = activity, waited
            await self._context.report_progress(round(waited, 1), None, activity)  # the number has to rise
        await anyio.sleep(_POLL_SECONDS)
        return True


class Job(Generic[T]):
    """Work that may outlast a call, and so goes on in a thread."""

    def __init__(self, work: Callable[[Progress], Iterable[T]], stop: threading.Event) -> None:
        self.results: list[T] = []
        self.activity = "Starting"
        self.error: Exception | None = None
        self.ended: float | None = None
        self._stop = stop
        threading.Thread(target=self._run, args=(work,), name="drp-job").start()

    def _run(self, work: Callable[[Progress], Iterable[T]]) -> None:
        try:
            for result in work(self._report_progress):
                self.results.append(result)
        except Exception as error:  # noqa: BLE001  it is raised again for whoever collects the job
            self.error = error
        self.ended = time.monotonic()

    def _report_progress(self, label: str, done: int, total: int | None) -> None:
        if self._stop.is_set():
            raise CancelledError
        self.activity = f"{label}: {done / total:.0%}" if total else label


class Jobs:
    """The jobs of a server, each under a key by which the same call finds it again. Only the event loop uses this."""

    def __init__(self) -> None:
        self._jobs: dict[Hashable, Job[Any]] = {}
        self._stop = threading.Event()

    async def wait_for(
        self, context: Context, seconds: float, key: Hashable, work: Callable[[Progress], Iterable[T]]
    ) -> tuple[list[T], str]:
        """Start the job under this key unless there is one, and wait. Return its results so far, and its activity."""
        oldest = time.monotonic() - _KEPT_SECONDS
        self._jobs = {name: job for name, job in self._jobs.items() if job.ended is None or job.ended > oldest}
        if key not in self._jobs:
            self._jobs[key] = Job(work, self._stop)
        job = self._jobs[key]
        waiter = Waiter(context, seconds)
        while job.ended is None and await waiter.pause(job.activity):
            pass
        if job.ended is not None and self._jobs.get(key) is job:
            del self._jobs[key]  # so that the next call sees the notes afresh
        if job.error:
            raise job.error
        return list(job.results), job.activity

    def close(self) -> None:
        self._stop.set()


async def in_thread(work: Callable[[], T]) -> T:
    return await anyio.to_thread.run_sync(work, abandon_on_cancel=True)


def paged(items: Sequence[T], page: int, size: Callable[[T], int]) -> tuple[list[T], str]:
    """Return one page of the items, and a sentence on how to get the next if there is one."""
    pages: list[list[T]] = [[]]
    used = 0
    for item in items:
        if pages[-1] and used + size(item) > PAGE_SIZE:
            pages.append([])
            used = 0
        pages[-1].append(item)
        used += size(item)
    if page > len(pages):
        raise UsageError(f"There is no page {page}. The last is {len(pages)}.")
    more = f" This is page {page} of {len(pages)}: call again with page {page + 1}." if page < len(pages) else ""
    return pages[page - 1], more


def json_size(record: Record) -> int:
    return len(record.model_dump_json(exclude_defaults=True))


def call_again(tool: str, activity: str) -> str:
    return f"The work goes on ({activity}). Call {tool} again with the same arguments; nothing is done twice."


def answer(reply: Record) -> CallToolResult:
    """Return the reply as text too, for the clients that show a model nothing else."""
    return CallToolResult(
        content=[TextContent(type="text", text=reply.model_dump_json(exclude_defaults=True))],
        structured_content=reply.model_dump(mode="json", exclude_defaults=True),
    )
