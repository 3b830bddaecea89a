"""The runs of one map: what they asked, what they found and what they cost."""

import math
from collections.abc import Callable, Iterable, Sequence

from drp._pipeline.context import RunContext
from drp._reasoners.extractive import outlines
from drp._records import Diagnostics, Finding, Inquiry, Plan, Query, Request, Result, SourceName, SubQuery, Usage
from drp._retrieval.work import Work
from drp._sequences import round_robin

_MOST_NOTES = 150  # an index note can link to the whole vault


class MapRuns:
    """Does a run for each of a map's narrow questions, its inquiries, and gathers what they found."""

    def __init__(self, run: RunContext, execute: Callable[[str], Result]) -> None:
        self.inquiries: list[Inquiry] = []
        self.results: dict[str, Result] = {}  # by inquiry
        self.linked: list[Work] = []  # the notes around what the first loop found
        self.kept_to_vault: set[str] = set()  # inquiries put to the vault alone, though others were allowed
        self._run, self._execute = run, execute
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
        """Whether a budget is spent, or the sources have failed every question."""
        return bool(self._run.budget.reached) or all(result.verdict == "BLOCKED" for result in self.results.values())

    def research(self, question: str, sources: list[SourceName], loop: int, share: float) -> None:
        """Research one question, with `share` of what is left of each budget."""
        run, name = self._run, f"q{len(self.inquiries) + 1}"
        request = run.request.replace(question=question, kind="research", parent=run.id, caller="tmf", sources=sources)
        run.log.emit("inquiry", f"Loop {loop}: {question}")
        if not (result := self._result(request, share)):
            return
        state = run.store.state(result.run_id)
        if result.answered:
            found = [finding.replace(sub_query=name) for finding in state.evidence if finding.is_evidence]
            self._findings.append(sorted(found, key=lambda finding: -finding.rank))
        about = result.model_dump(include={"run_id", "path", "answered"})
        self.inquiries.append(Inquiry(id=name, question=question, loop=loop, **about))
        self.results[name] = result
        if sources != run.request.sources:
            self.kept_to_vault.add(name)
        run.budget.max_tokens -= result.usage.input_tokens + result.usage.output_tokens
        run.budget.max_cost -= result.usage.cost
        run.budget.reached.update(state.limits_reached)
        self._emit_progress()

    def follow_links(self) -> None:
        self.linked = _linked_notes(self._run, self.findings)

    def _result(self, request: Request, share: float) -> Result | None:
        """Return the result of a run, or None if no budget is left for it. A resumed map reuses its whole runs."""
        store, known = self._run.store, self._run.state.runs
        run_id = known.get(request.question, "")
        state = store.state(run_id)
        result = state.result
        if result and result.verdict != "BLOCKED" and not state.limits_reached:
            return result
        if not (affordable := self._within_budget(request, share)):
            return None
        if store.stored_status(run_id):
            state.request = affordable
            store.mark(run_id, "running")
        else:
            run_id = store.create(affordable).run_id
            self._run.state.runs = known | {request.question: run_id}
        return self._execute(run_id)

    def _within_budget(self, request: Request, share: float) -> Request | None:
        """Return the request with its share of the budgets as its limits; None if one of them is spent."""
        budget = self._run.budget
        tokens, cost = budget.tokens_left("writing"), budget.cost_left("writing")
        seconds = budget.seconds_left("writing")
        if spent := {name for name, left in (("token", tokens), ("cost", cost), ("time", seconds)) if left <= 0}:
            budget.reached |= spent
            return None
        return request.replace(
            max_tokens=math.ceil(tokens * share) if tokens < math.inf else None,
            max_cost=cost * share if cost < math.inf else None,
            max_seconds=seconds * share if seconds < math.inf else None,
        )

    def _emit_progress(self) -> None:
        """Store and emit the inquiries as a plan and its coverage, which is what the displays know how to show."""
        questions = {inquiry.id: inquiry.question for inquiry in self.inquiries}
        coverage = {inquiry.id: "COMPLETE" if inquiry.answered else "UNCOVERED" for inquiry in self.inquiries}
        self._run.state.plan = Plan(sub_queries=[SubQuery(id=name, text=text) for name, text in questions.items()])
        self._run.state.evidence = self.findings
        outcome = "answered" if self.inquiries[-1].answered else "not answered"
        self._run.log.emit(
            "inquired", f"Run {self.inquiries[-1].run_id}: {outcome}", sub_queries=questions, coverage=coverage
        )


def _linked_notes(run: RunContext, findings: Sequence[Finding]) -> list[Work]:
    """Return the notes up to two links away from the findings, and those that link back; the nearest first."""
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
    if main := vault.named(run.request.question) or outlines.main_work(run.request.question, found):
        add([main, *map(vault.named, outlines.links_of(main)), *vault.backlinks(main.source)])
    for work, finding in zip(found, findings, strict=True):
        sentences = work.document.between(finding.quote.start, finding.quote.end)
        add(map(vault.named, outlines.links_in(work.document, sentences)))
    for work in list(notes.values()):
        add(map(vault.named, outlines.links_in(work.document, outlines.opening(work))))
    window = Query(text="", since=run.request.since, until=run.request.until)
    return [work for work in notes.values() if window.admits(work.source.date)]
