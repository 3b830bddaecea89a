"""The tools with which an agent does the research and writing itself. It reads their docstrings."""

from collections.abc import Callable
from typing import Annotated, Literal

from mcp.server.mcpserver import Context
from mcp.types import CallToolResult
from pydantic import Field

from drp._errors import SourceError, UsageError
from drp._features.agent import AgentSession
from drp._jobs.agents import AgentRuns
from drp._mcp.calls import LONGEST_WAIT, Jobs, Page, Wait, answer, call_again, json_size, paged
from drp._records import Check, Draft, Finding, Outcome, Progress, Record
from drp._text.words import counted, shortened
from drp._verify.drafts import RULES, describe_source, passage_id, sentences_of, text_of_passage
from drp._verify.gate import is_refused

RunId = Annotated[str | None, Field(description="From an earlier reply. By default, the latest research.")]
Markdown = Annotated[str, Field(min_length=1, max_length=100_000, description=f"The report.\n\n{RULES}")]

_LONGEST_PASSAGE = 6000  # characters
_MOST_NAMES = 25  # headings or links of a source, so that they leave room for its passages
_METHOD = """\
Research this question with drp's tools, and publish a checked report: {question}

1. `search` several times, in different words, passing the question. Search outside only for what the notes lack.
2. `read` the sources that matter, and follow their links.
3. Decide on the outline, and write by the rules below.
4. `check_draft`, and mend what fails.
5. `publish`, and tell the user the answer, its gaps, and where the report is.
"""


class PassageReply(Record):
    id: str = Field(description="Cite it as [id].")
    source: str
    location: str
    text: str
    relevant: bool | None = Field(None, description="The local ranker's guess. Judge for yourself.")


class Refused(Record):
    text: str
    check: Check
    reason: str


class WritingReply(Record):
    done: bool
    next: str
    run_id: str = ""
    passages: list[PassageReply] = []
    outline: list[str] = []
    links: list[str] = []
    backlinks: list[str] = []
    statements: int | None = Field(None, description="How many sentences and cells the draft has.")
    refused: list[Refused] = []
    notes: list[str] = Field([], description="Headings or tables that were left out, and what could not be checked.")
    outcome: Outcome | None = None
    path: str | None = Field(None, description="Where the report was saved.")


class WritingTools:
    def __init__(self, runs: AgentRuns, jobs: Jobs) -> None:
        self._runs, self._jobs = runs, jobs

    async def search(
        self,
        context: Context,
        query: Annotated[str, Field(min_length=1, max_length=1000, description="A question or keywords.")],
        question: Annotated[str | None, Field(description="The user's whole question. A new one starts anew.")] = None,
        where: Annotated[Literal["vault", "outside"], Field(description="The notes, or web and papers.")] = "vault",
        limit: Annotated[int, Field(ge=1, le=24, description="How many passages.")] = 8,
        run_id: RunId = None,
        page: Page = 1,
        wait_seconds: Wait = LONGEST_WAIT,
    ) -> Annotated[CallToolResult, WritingReply]:
        """Find passages, each with an id to cite, for a report that you write yourself and drp checks.

        Search the user's notes first. Then: read, check_draft, publish.
        """

        def work(progress: Progress) -> WritingReply:
            with self._runs.session(self._runs.open_run(run_id, question, query), progress) as session:
                found = session.search(query, where)[:limit]
                passages = [_passage(session, finding).replace(relevant=finding.is_evidence) for finding in found]
            shown, more = paged(passages, page, json_size)
            advice = "Search again in other words, or read a passage's source." if found else "Nothing was found."
            return WritingReply(done=True, next=advice + more, run_id=session.run.id, passages=shown)

        return await self._call(context, wait_seconds, ("search", query, question, where, limit, run_id, page), work)

    async def read(
        self,
        context: Context,
        target: Annotated[str, Field(description="A passage's id, a note's name, or an address; may end in #Heading.")],
        sentences: Annotated[bool, Field(description="Number each sentence, to cite one as [id.2].")] = False,
        run_id: RunId = None,
        page: Page = 1,
        wait_seconds: Wait = LONGEST_WAIT,
    ) -> Annotated[CallToolResult, WritingReply]:
        """Open a note, page or paper from a section on: its passages with their ids, its outline, and its links."""

        def work(progress: Progress) -> WritingReply:
            with self._runs.session(self._runs.open_run(run_id, None, target), progress) as session:
                try:
                    opened = session.read(target)
                except SourceError as error:
                    raise UsageError(f"{target} cannot be read: {error}. Use an id or a name from search.") from error
                passages = [_passage(session, finding, sentences) for finding in opened.passages]
            shown, more = paged(passages, page, json_size)
            reply = WritingReply(done=True, next=f"Cite passages by id.{more}", run_id=session.run.id, passages=shown)
            if page > 1:
                return reply
            lists = {"outline": opened.outline, "links": opened.links, "backlinks": opened.backlinks}
            return reply.replace(**{field: _abridge(names) for field, names in lists.items()})

        return await self._call(context, wait_seconds, ("read", target, sentences, run_id, page), work)

    async def check_draft(
        self, context: Context, draft: Markdown, run_id: RunId = None, page: Page = 1, wait_seconds: Wait = LONGEST_WAIT
    ) -> Annotated[CallToolResult, WritingReply]:
        """Check each sentence and table cell of your draft against the passages that it cites, as drp stored them."""

        def work(progress: Progress) -> WritingReply:
            return self._check(self._runs.open_run(run_id, None), draft, page, progress)

        return await self._call(context, wait_seconds, ("check_draft", draft, run_id, page), work)

    async def publish(
        self,
        context: Context,
        draft: Annotated[str, Field(min_length=1, max_length=100_000, description="As for check_draft.")],
        question: Annotated[str | None, Field(description="The report's title, if search was not given it.")] = None,
        drop_failed: Annotated[bool, Field(description="Publish without what fails, rather than refuse.")] = False,
        persist: Annotated[bool, Field(description="Save the report as a new note in the vault.")] = True,
        run_id: RunId = None,
        wait_seconds: Wait = LONGEST_WAIT,
    ) -> Annotated[CallToolResult, WritingReply]:
        """Check your draft again, add footnotes and a bibliography, and save it as a drp report.

        Refuses a draft with a sentence that fails, unless drop_failed is set.
        """

        def work(progress: Progress) -> WritingReply:
            name = self._runs.open_run(run_id, question)
            reply = self._check(name, draft, 1, progress)
            if reply.refused and not drop_failed:
                return reply.replace(next=f"Not published. {reply.next} Or set drop_failed.")
            result = self._runs.publish(name, draft, persist, progress)
            advice = "Published. get_result gives the report." if result.answered else "No cited statement is left."
            return reply.replace(next=advice, outcome=result.outcome, path=result.path)

        return await self._call(context, wait_seconds, ("publish", draft, question, drop_failed, persist, run_id), work)

    def _check(self, run_id: str, markdown: str, page: int, progress: Progress) -> WritingReply:
        with self._runs.session(run_id, progress) as session:
            progress("Checking the draft", 0, None)
            draft = session.check(markdown)
        failed = filter(is_refused, draft.claims)
        refused = [
            Refused(text=shortened(claim.in_full, 600), check=claim.check, reason=claim.reason) for claim in failed
        ]
        shown, more = paged(refused, page, json_size)
        advice = f"Reword, cite otherwise or cut {counted(len(refused), 'statement')}.{more}"
        return WritingReply(
            done=True,
            next=advice if refused else "Nothing failed. Call publish.",
            run_id=run_id,
            statements=len(draft.claims),
            refused=shown,
            notes=_remarks(draft),
        )

    async def _call(
        self, context: Context, seconds: float, key: tuple[object, ...], work: Callable[[Progress], WritingReply]
    ) -> CallToolResult:
        """Do a tool's work as a job. `key` holds the tool's name and then its arguments."""
        replies, activity = await self._jobs.wait_for(context, seconds, key, lambda progress: [work(progress)])
        return answer(replies[0] if replies else WritingReply(done=False, next=call_again(str(key[0]), activity)))


def write_report(question: str) -> str:
    """Research a question yourself, and publish a report in which drp has checked every sentence."""
    return f"{_METHOD.format(question=question)}\n{RULES}"


def _passage(session: AgentSession, finding: Finding, is_numbered: bool = False) -> PassageReply:
    document = session.run.document(finding.source)
    numbered = (f"{number}. {sentence.text}" for number, sentence in enumerate(sentences_of(finding, document), 1))
    text = "\n".join(numbered) if is_numbered else text_of_passage(finding, document)
    location = finding.source.location
    return PassageReply(
        id=passage_id(finding), source=describe_source(finding), location=location, text=text[:_LONGEST_PASSAGE]
    )


def _abridge(names: list[str]) -> list[str]:
    return [shortened(name, 60) for name in names[:_MOST_NAMES]]


def _remarks(draft: Draft) -> list[str]:
    unchecked = [claim.reason for claim in draft.findings if claim.check == "unchecked"]
    left_out = [f"Left out: {correction.reason}." for correction in draft.corrections]
    return list(dict.fromkeys(left_out + unchecked))
