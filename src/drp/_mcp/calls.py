"""What all tools share: work that may outlast a call, and the form of a reply."""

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


T = TypeVar("T")

_KEPT_SECONDS = 600  # for a caller to come back for what was finished without it


class Job(Generic[T]):
    def __init__(self, work: Callable[[Progress], Iterable[T]], stop: threading.Event) -> None:
        self.results: list[T] = []
        self.activity = "Starting"
        self.error: Exception | None = None
        self.ended: float | None = None
        self._stop = stop
        threading.Thread(target=self._do, args=(work,), name="drp-job").start()

    def _do(self, work: Callable[[Progress], Iterable[T]]) -> None:
        try:
            for result in work(self._note):
                self.results.append(result)
        except Exception as error:  # noqa: BLE001  it is raised again for whoever collects the job
            self.error = error
        self.ended = time.monotonic()

    def _note(self, label: str, done: int, total: int | None) -> None:
        if self._stop.is_set():
            raise CancelledError
        self.activity = label + (f": {done / total:.0%}" if total else "")


class Jobs:
    """Used from the event loop alone."""

    def __init__(self) -> None:
        self._jobs: dict[Hashable, Job[Any]] = {}
        self._stop = threading.Event()

    def join(self, key: Hashable, work: Callable[[Progress], Iterable[T]]) -> Job[T]:
        """The job under this key, which is started if there is none."""
        oldest = time.monotonic() - _KEPT_SECONDS
        self._jobs = {name: job for name, job in self._jobs.items() if job.ended is None or job.ended > oldest}
        if key not in self._jobs:
            self._jobs[key] = Job(work, self._stop)
        return self._jobs[key]

    def collect(self, key: Hashable, job: Job[T]) -> list[T]:
        """Its results so far. A job that has ended is forgotten, so that the next call sees the notes afresh."""
        if job.ended is not None and self._jobs.get(key) is job:
            del self._jobs[key]
        if job.error:
            raise job.error
        return list(job.results)

    def close(self) -> None:
        self._stop.set()


T = TypeVar("T")

# Characters of a page's items. A reply holds them twice, as text and structured, and has to stay under 40,000.
PAGE_SIZE = 15_000

Wait = Annotated[float, Field(ge=0, description=f"How long to wait, up to {LONGEST_WAIT}. 0 returns at once.")]
Page = Annotated[int, Field(ge=1, description="Which page of a long reply.")]


async def attend(
    jobs: Jobs, context: Context, seconds: float, key: Hashable, work: Callable[[Progress], Iterable[T]]
) -> tuple[list[T], str]:
    """Return a job's results so far, and what it is doing."""
    waiting, job = Waiting(context, seconds), jobs.join(key, work)
    while job.ended is None and await waiting.goes_on(job.activity):
        pass
    return jobs.collect(key, job), job.activity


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
