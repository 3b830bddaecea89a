"""What all tools share: work that may outlast a call, and the form of a reply."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Annotated, TypeVar

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult, TextContent
from pydantic import Field

from drp._errors import UsageError
from drp._mcp.jobs import Jobs
from drp._mcp.waiting import LONGEST_WAIT, Waiting
from drp._records import Progress, Record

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
