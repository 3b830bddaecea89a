"""The run manager as an agent sees it. All of this blocks, briefly, and so is called off the event loop."""

from collections.abc import Sequence
from itertools import islice

from drp._api.reports import result_of
from drp._errors import UnknownRunError, UsageError
from drp._jobs.allowed import Ask
from drp._jobs.manager import RunManager
from drp._mcp.calls import json_size, paged
from drp._mcp.replies import Detail, RunReply, run_reply
from drp._settings import load_settings
from drp._store import RunRow
from drp._store.store import LAST
from drp._text.words import shortened

_SUGGESTED = 5  # runs, where the one that was named is not found
_LISTED = 100  # reports, as resources


class Runs:
    def __init__(self, manager: RunManager) -> None:
        self._manager, self._store = manager, manager.store

    def start(self, ask: Ask) -> str:
        # The current folder of a server that a client started is no place for a report.
        has_folder = bool(self._manager.allowed.vault or load_settings().report_folder)
        return self._manager.start(ask.replace(persist=ask.persist and has_folder), "project-agent").run_id

    def resume(self, run: str, answers: Sequence[str], approve: bool, plan: Sequence[str] | None) -> str:
        status = self._manager.status(self.find(run).run_id)
        fault = ""
        is_approval_unasked = approve and plan is None and status.waiting_for != "plan_review"
        if is_approval_unasked or (answers and status.waiting_for != "answers"):
            lacks = "question to answer" if answers else "plan to approve"
            fault = f"has no {lacks}: it is {status.status}"
        elif plan is not None and not status.sub_queries:
            fault = "has no plan to change yet"
        if fault:
            raise UsageError(f"Run {status.run_id} {fault}. {self.reply(status.run_id).next}")
        has_reply = answers or approve or plan is not None
        if has_reply or status.status not in ("running", "waiting"):
            self._manager.resume(status.run_id, answers, approve, plan, replan=True)
        return status.run_id

    def cancel(self, run: str) -> str:
        return self._manager.cancel(self.find(run).run_id).run_id

    def reply(self, run_id: str, detail: Detail = "summary", page: int = 1) -> RunReply:
        status = self._manager.status(run_id)
        stored = result_of(self._store, status) if status.status == "finished" else None
        reply = run_reply(status, stored, detail)
        result = reply.result
        if not result:
            return reply
        if detail == "markdown":
            lines, more = paged(result.markdown.splitlines(keepends=True), page, len)
            return reply.replace(result=result.replace(markdown="".join(lines)), next=reply.next + more)
        statements, more = paged(result.statements, page, json_size)
        return reply.replace(result=result.replace(statements=statements), next=reply.next + more)

    def markdown(self, run: str) -> str:
        return result_of(self._store, self.find(run)).report

    def finished(self) -> list[RunRow]:
        return self._newest([row for row in self._store.runs() if row.status == "finished"], _LISTED)

    def find(self, run: str | None) -> RunRow:
        """Return the run with this id or part of one; without a name, or for `last`, the newest."""
        if run is None or run == LAST:
            found = self._newest([row for row in self._store.runs() if not row.is_part_of_map], 1)
        else:
            found = self._newest([row for row in self._store.runs() if run and run in row.run_id], 2)
        if len(found) == 1:
            return found[0]
        recent = self._newest(self._store.runs(), _SUGGESTED)
        known = "; ".join(f"{row.run_id} ({row.status}: {shortened(row.question, 60)})" for row in recent)
        fix = f"The newest are: {known}." if known else "No research has been started yet. Call research."
        if run is None:
            raise UnknownRunError(fix)
        problem = f"Several runs match {run!r}." if found else f"There is no run {run!r}."
        raise UnknownRunError(f"{problem} {fix}")

    def _newest(self, rows: list[RunRow], most: int) -> list[RunRow]:
        return list(islice(filter(self._is_visible, rows), most))

    def _is_visible(self, row: RunRow) -> bool:
        """Return whether the run read no notes but those that this server offers. A report quotes its notes."""
        request = self._store.request(row.run_id)
        allowed = self._manager.allowed
        return "vault" not in request.sources or ("vault" in allowed.sources and request.vault == str(allowed.vault))
