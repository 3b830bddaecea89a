"""A finished run, as the store has it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from drp._errors import UsageError
from drp._features.evolve.proposals import FEWEST_RUNS
from drp._records import Correction, Event, Finding, Report, Request, Result, SubQueryOutcome
from drp._records.report import Outcome, asked_sub_queries
from drp._store import Store
from drp._verify.relevance import RELEVANT

_LATEST = 20  # runs


@dataclass
class PastRun:
    id: str
    store: Store
    request: Request

    @cached_property
    def result(self) -> Result:
        result = self.store.state(self.id).result
        assert result, "only finished runs are read"
        return result

    @cached_property
    def evidence(self) -> list[Finding]:
        def is_evidence(finding: Finding) -> bool:
            is_marked = "is_evidence" in finding.model_fields_set  # in the runs of 0.1 and 0.2, relevance decided
            return finding.is_evidence if is_marked else finding.relevance >= RELEVANT

        return list(filter(is_evidence, self.store.state(self.id).evidence))

    @cached_property
    def _report(self) -> Report | None:
        return self.store.state(self.id).report

    @property
    def outcome(self) -> Outcome:
        if self.result.outcome:
            return self.result.outcome
        if not self.result.answered:
            return "not answered"
        return "partly answered" if self.open_parts else "answered"

    @property
    def asked(self) -> list[SubQueryOutcome]:
        return asked_sub_queries(self.result)

    @property
    def open_parts(self) -> list[str]:
        return [sub.text for sub in self.asked if sub.coverage == "UNCOVERED" or sub.missing]

    @property
    def has_failures(self) -> bool:
        return any(tally.failed for tally in self.result.diagnostics.values())

    @property
    def unknown_terms(self) -> list[str]:
        return self._report.unknown_terms if self._report else []

    @property
    def corrections(self) -> list[Correction]:
        return self._report.draft.corrections if self._report else []

    def steps(self, kind: str) -> list[tuple[str, Any]]:
        """Return what each step of a kind was about, and its output."""
        subjects = {}  # by key
        for event in self._events:
            if event.kind in ("step", "replay") and event.data["step"] == kind:
                subjects[event.data["key"]] = event.message.removesuffix(" (already done)").removeprefix(f"{kind}: ")
        steps = []
        for key, about in subjects.items():
            steps += [(about, output) for output in self.store.step(self.id, key)]
        return steps

    @cached_property
    def _events(self) -> list[Event]:
        return self.store.events(self.id)

    def contacted(self, service: str) -> bool:
        return any(event.kind == "request" and event.data["service"] == service for event in self._events)

    def has_caveat(self, words: str) -> bool:
        return any(words in caveat for caveat in self.result.caveats)


def past_runs(store: Store, names: Sequence[str]) -> list[PastRun]:
    """Return the runs named, or else the latest; newest first. A map only gathers its runs, so it does not count."""
    named = {row.run_id: row for row in map(store.find, names)}
    for row in named.values():
        if row.status != "finished":
            raise UsageError(f"Run {row.run_id} is {row.status}. Leave it out, or finish it: drp resume {row.run_id}")
    rows = [row for row in store.runs() if row.status == "finished" and row.kind != "map"]
    rows = [row for row in rows if row.run_id in named] if named else rows[:_LATEST]
    found = [PastRun(row.run_id, store, store.request(row.run_id)) for row in rows]
    if len(found) < FEWEST_RUNS:
        fix = "Name more, or none for the latest" if named else 'Make more with: drp run "your question"'
        raise UsageError(
            f"drp evolve needs {FEWEST_RUNS} finished runs, not counting maps, and has {len(found)}. {fix}"
        )
    return found
