"""The runs of one map: what they asked, what they found and what they cost."""

import math
from collections.abc import Callable, Iterable, Sequence

from drp._pipeline.context import RunContext
from drp._reasoners.extractive import outlines
from drp._records import Diagnostics, Finding, Inquiry, Plan, Query, Request, Result, SourceName, SubQuery, Usage
from drp._retrieval.work import Work
from drp._sequences import round_robin

_MOST_NOTES = 150  # an index note can link to the whole vault


def linked_notes(run: RunContext, findings: Sequence[Finding]) -> list[Work]:
    """Return the notes up to two links away, the nearest first."""
    vault = run.sources.vault
    if not (vault and findings):
        return []
    notes: dict[str, Work] = {}

    def add(works: Iterable[Work | None]) -> None:
        for work in works:
            if len(notes) == _MOST_NOTES:
                return
            if work:
                notes.setdefault(work.source.id, work)

    found = [Work(finding.source, run.document(finding.source)) for finding in findings]
    if home := vault.named(run.request.question) or outlines.home_of(run.request.question, found):
        add([home, *map(vault.named, outlines.links_of(home)), *vault.backlinks(home.source)])
    for work, finding in zip(found, findings, strict=True):
        sentences = work.document.between(finding.quote.start, finding.quote.end)
        add(map(vault.named, outlines.links_in(work.document, sentences)))
    for work in list(notes.values()):
        add(map(vault.named, outlines.links_in(work.document, outlines.opening(work))))
    window = Query(text="", since=run.request.since, until=run.request.until)
    return [work for work in notes.values() if window.admits(work.source.date)]


class MapRuns:
    def __init__(self, run: RunContext, research: Callable[[str], Result]) -> None:
        self.inquiries: list[Inquiry] = []
        self.results: dict[str, Result] = {}  # by inquiry
        self.linked: list[Work] = []  # the notes around what the first loop found
        self.kept_home: set[str] = set()  # the inquiries that were put to the vault alone, though others were allowed
        self._run, self._research = run, research
        self._findings: list[list[Finding]] = []

    @property
    def findings(self) -> list[Finding]:
        """The best of each run in turn."""
        return round_robin(self._findings)

    @property
    def works(self) -> list[Work]:
        """The sources of the findings, then the linked notes."""
        sources = {finding.source.id: finding.source for finding in self.findings}
        found = [Work(source, self._run.document(source)) for source in sources.values()]
        return found + [work for work in self.linked if work.source.id not in sources]

    @property
    def usage(self) -> Usage:
        return Usage.total(result.usage for result in self.results.values())

    @property
    def diagnostics(self) -> dict[str, Diagnostics]:
        parts = [result.diagnostics for result in self.results.values()]
        return {name: Diagnostics.total(p[name] for p in parts if name in p) for name in self._run.request.sources}

    @property
    def is_failing(self) -> bool:
        return any(result.verdict == "BLOCKED" for result in self.results.values())

    @property
    def is_cut_short(self) -> bool:
        """By a budget, or by sources that fail every question."""
        return bool(self._run.budget.reached) or all(result.verdict == "BLOCKED" for result in self.results.values())

    def inquire(self, question: str, sources: list[SourceName], loop: int, share: float) -> None:
        """The run gets `share` of what is left of each budget."""
        run, name = self._run, f"q{len(self.inquiries) + 1}"
        request = run.request.replace(question=question, kind="research", parent=run.id, caller="tmf", sources=sources)
        run.log.emit("inquiry", f"Loop {loop}: {question}")
        if not (result := self._result(request, share)):
            return
        state = run.store.state(result.run_id)
        found = [finding.replace(sub_query=name) for finding in state.evidence]
        self._findings.append(sorted((f for f in found if f.is_evidence and result.answered), key=lambda f: -f.rank))
        about = result.model_dump(include={"run_id", "path", "answered"})
        self.inquiries.append(Inquiry(id=name, question=question, loop=loop, **about))
        self.results[name] = result
        self.kept_home |= {name} if sources != run.request.sources else set()
        run.budget.max_tokens -= result.usage.input_tokens + result.usage.output_tokens
        run.budget.max_cost -= result.usage.cost
        run.budget.reached.update(state.limits_reached)
        self._announce()

    def follow_links(self) -> None:
        self.linked = linked_notes(self._run, self.findings)

    def _result(self, request: Request, share: float) -> Result | None:
        """A resumed map finds its runs again, and only those that did not come to an end are run."""
        store, known = self._run.store, self._run.state.runs
        run_id = known.get(request.question, "")
        state = store.state(run_id)
        result = state.result
        if result and result.verdict != "BLOCKED" and not state.limits_reached:
            return result
        if not (affordable := self._within_budget(request, share)):
            return None
        if store.marked(run_id):
            state.request = affordable
            store.mark(run_id, "running")
        else:
            run_id = store.create(affordable).run_id
            self._run.state.runs = known | {request.question: run_id}
        return self._research(run_id)

    def _within_budget(self, request: Request, share: float) -> Request | None:
        budget = self._run.budget
        left = {"token": budget.tokens_left("writing"), "cost": budget.cost_left("writing")}
        left["time"] = budget.seconds_left("writing")
        budget.reached |= {limit for limit, amount in left.items() if amount <= 0}
        tokens, cost, seconds = (amount * share if amount < math.inf else None for amount in left.values())
        limits = {"max_tokens": tokens and math.ceil(tokens), "max_cost": cost, "max_seconds": seconds}
        return None if min(left.values()) <= 0 else request.replace(**limits)

    def _announce(self) -> None:
        """As a plan and its coverage, which is what the displays know how to show."""
        questions = {each.id: each.question for each in self.inquiries}
        coverage = {each.id: "COMPLETE" if each.answered else "UNCOVERED" for each in self.inquiries}
        self._run.state.plan = Plan(sub_queries=[SubQuery(id=name, text=text) for name, text in questions.items()])
        self._run.state.evidence = self.findings
        outcome = "answered" if self.inquiries[-1].answered else "not answered"
        self._run.log.emit(
            "inquired", f"Run {self.inquiries[-1].run_id}: {outcome}", sub_queries=questions, coverage=coverage
        )
