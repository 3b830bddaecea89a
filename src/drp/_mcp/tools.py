"""The tools with which drp researches, searches and checks. An agent reads their docstrings and descriptions."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Annotated

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import Field

from drp._api.indexing import OpenIndex
from drp._api.searching import SearchRequest, search_vault
from drp._api.verifying import notices_for_claims, verify
from drp._errors import UsageError
from drp._jobs.allowed import Ask
from drp._jobs.manager import RunManager
from drp._mcp.calls import LONGEST_WAIT, Jobs, Page, Wait, Waiter, answer, call_again, in_thread
from drp._mcp.replies import Checked, Detail, RunReply, SearchReply, VaultPassage, VerifyReply
from drp._mcp.runs import Runs
from drp._models.runtime import map_model_calls
from drp._records import Progress, SourceName
from drp._retrieval.weights import HITS

_STOP_WAIT = 10  # seconds

RunId = Annotated[str, Field(description="From the answer of research.")]


class Tools:
    def __init__(self, manager: RunManager, index: OpenIndex) -> None:
        self.runs, self.jobs = Runs(manager), Jobs()
        self._manager, self._index = manager, index

    async def research(
        self,
        context: Context,
        question: Annotated[str, Field(description="One full question: name the subject and what to find out.")],
        sources: Annotated[list[SourceName] | None, Field(description="By default all that the server offers.")] = None,
        model: Annotated[str | None, Field(description="By default the server's first.")] = None,
        depth_cap: Annotated[int | None, Field(ge=1, le=10, description="Follow-up rounds; 1 is quickest.")] = None,
        max_words: Annotated[int | None, Field(ge=50, le=100_000, description="Cap on the findings.")] = None,
        site: Annotated[list[str] | None, Field(max_length=50, description="Keep only these web hosts.")] = None,
        since: Annotated[str | None, Field(description="Drop earlier sources: 2024, 2024-03 or 2024-03-31.")] = None,
        until: Annotated[str | None, Field(description="Drop later sources.")] = None,
        nexus: Annotated[str | None, Field(max_length=200, description="A project, whose notes rank first.")] = None,
        nexus_only: Annotated[bool, Field(description="Search only the project's part of the vault.")] = False,
        tag: Annotated[list[str] | None, Field(max_length=50, description="Only notes with all these tags.")] = None,
        folder: Annotated[list[str] | None, Field(max_length=50, description="Only these vault folders.")] = None,
        fact_check: Annotated[bool, Field(description="Also search for counter-evidence.")] = False,
        review_plan: Annotated[bool, Field(description="Stop for approval of the plan before searching.")] = False,
        yes: Annotated[bool, Field(description="Ask nothing about a vague question; state assumptions.")] = False,
        persist: Annotated[bool, Field(description="Save the report as a new note in the vault.")] = True,
        wait_seconds: Wait = LONGEST_WAIT,
    ) -> Annotated[CallToolResult, RunReply]:
        """Research a question and get a cited answer in which every statement was checked against its source.

        Reads the user's notes (the vault) first, then outside sources for what is missing. Takes from seconds to
        minutes. If the run ends in time, the answer holds `result`. Otherwise it holds `run_id` and a `status`, such
        as running, or waiting with `questions` about a vague question. Do what `next` says.
        """
        ask = Ask(
            question=question,
            sources=sources,
            model=model,
            depth_cap=depth_cap,
            max_words=max_words,
            site=site or [],
            since=since,
            until=until,
            nexus=nexus,
            nexus_only=nexus_only,
            tag=tag or [],
            folder=folder or [],
            fact_check=fact_check,
            review_plan=review_plan,
            yes=yes,
            persist=persist,
        )
        return await self._follow(context, wait_seconds, partial(self.runs.start, ask))

    async def get_status(
        self,
        context: Context,
        run_id: Annotated[str | None, Field(description="By default the newest run.")] = None,
        wait_seconds: Wait = LONGEST_WAIT,
    ) -> Annotated[CallToolResult, RunReply]:
        """Wait for a research run, and say where it stands.

        Returns as soon as the run finishes (with `result`), stops or needs a reply. No need to pause between calls.
        """
        return await self._follow(context, wait_seconds, lambda: self.runs.find(run_id).run_id)

    async def continue_run(
        self,
        context: Context,
        run_id: RunId,
        answers: Annotated[list[str] | None, Field(description="To the run's `questions`, in order.")] = None,
        approve: Annotated[bool, Field(description="Accept the plan, or the one given as `plan`.")] = False,
        plan: Annotated[list[str] | None, Field(description="All sub-queries of the plan as you want it.")] = None,
        wait_seconds: Wait = LONGEST_WAIT,
    ) -> Annotated[CallToolResult, RunReply]:
        """Answer a waiting run's questions, or approve or edit its plan, and let it go on.

        With only `run_id`, continues a run that was interrupted, cancelled or failed; no finished step is repeated.
        Answers as research does.
        """
        resume = partial(self.runs.resume, run_id, answers or [], approve, plan)
        return await self._follow(context, wait_seconds, resume)

    async def get_result(
        self,
        context: Context,
        run_id: RunId,
        detail: Annotated[
            Detail,
            Field(description="summary: the answer. claims: every statement with its quotes. markdown: the report."),
        ] = "summary",
        page: Page = 1,
    ) -> Annotated[CallToolResult, RunReply]:
        """Get a finished run's findings, in brief or in full. For any other run, says where it stands."""
        return await self._follow(context, 0, lambda: self.runs.find(run_id).run_id, detail, page)

    async def cancel_run(self, context: Context, run_id: RunId) -> Annotated[CallToolResult, RunReply]:
        """Stop a research run. Its work is kept, and continue_run takes it up again."""
        return await self._follow(context, _STOP_WAIT, partial(self.runs.cancel, run_id))

    async def search_vault(
        self,
        context: Context,
        query: Annotated[str, Field(description="A question or keywords.")],
        limit: Annotated[int, Field(ge=1, le=20, description="How many passages.")] = 5,
        wait_seconds: Wait = LONGEST_WAIT,
    ) -> Annotated[CallToolResult, SearchReply]:
        """Find passages in the user's own notes and documents (the vault), by keyword and by meaning.

        For a quick look-up; research gives a checked answer. Contacts no search service.
        """
        allowed = self._manager.allowed
        if allowed.vault and "vault" not in allowed.sources:
            raise UsageError("This server does not offer the vault. The user can add vault to its --sources.")
        request = SearchRequest(query, limit=HITS)
        results, activity = await self.jobs.wait_for(
            context, wait_seconds, (query, limit), lambda progress: [search_vault(self._index, request, progress)]
        )
        if not results:
            return answer(SearchReply(done=False, next=call_again("search_vault", activity)))
        found = results[0]
        best = sorted(found.results, key=lambda result: not result.relevant)[:limit]
        passages = [VaultPassage.model_validate(result, from_attributes=True) for result in best]
        advice = "Cite a passage by its `location`. For a checked answer from several notes, call research."
        if all(passage.relevant is False for passage in passages):
            advice = "No passage seems to address this. Try other words, or call research."
        return answer(SearchReply(done=True, next=advice, passages=passages, warnings=found.warnings))

    async def verify_claims(
        self,
        context: Context,
        claims: Annotated[list[str], Field(min_length=1, max_length=500, description="One statement each.")],
        sources: Annotated[list[str], Field(min_length=1, description="The sources' own text; not URLs or paths.")],
        wait_seconds: Wait = LONGEST_WAIT,
    ) -> Annotated[CallToolResult, VerifyReply]:
        """Check whether source texts bear out claims, such as those of your own draft.

        Each claim is checked against all the sources together, and is supported, partial, unsupported, contradicted
        or unchecked, with the deciding quote. Supported means that a source says it, not that it is true.
        """
        key = tuple(claims), tuple(sources)
        work = partial(_check_claims, claims, sources)
        checked, activity = await self.jobs.wait_for(context, wait_seconds, key, work)
        is_done = len(checked) == len(claims)
        advice = "Done. Reword or drop what is partial, unsupported or contradicted. Unchecked is no verdict."
        if not is_done:
            advice = call_again("verify_claims", activity)
        notices = notices_for_claims(claims, sources)
        return answer(VerifyReply(done=is_done, next=advice, claims=checked, notices=notices))

    async def _follow(
        self, context: Context, seconds: float, act: Callable[[], str], detail: Detail = "summary", page: int = 1
    ) -> CallToolResult:
        """Call `act`, which returns a run's id, and wait for as long as that run is going."""
        waiter = Waiter(context, seconds)
        run_id = await in_thread(act)
        while True:
            reply = await in_thread(partial(self.runs.reply, run_id, detail, page))
            is_going = reply.status in ("queued", "running", "stopping")
            if not (is_going and await waiter.pause(f"Run {run_id}: {reply.activity or reply.status}")):
                return answer(reply)


def _check_claims(claims: list[str], sources: list[str], progress: Progress) -> Iterator[Checked]:
    if any(len(source.split()) == 1 and "/" in source for source in sources):
        raise UsageError("One of `sources` is an address. Pass the source's text: this tool opens no page or file.")
    progress("Loading the checker, which is downloaded on first use", 0, None)
    for number, found in enumerate(map_model_calls(lambda claim: verify(claim, sources), claims)):
        yield Checked(
            claim=claims[number],
            check=found.check,
            reason=found.reason,
            probability=found.probability and round(found.probability, 2),
            quote=found.quote,
            source=int(found.source) if found.source else None,
        )
        progress("Checking claims", number + 1, len(claims))
