"""Runs that go on by themselves, for the doors whose callers do not wait: the web app and MCP."""

import platform
import threading
import time
from collections.abc import Sequence
from typing import Self

from drp._api import running
from drp._api.followups import prepare_follow_up
from drp._api.request import make_request
from drp._errors import UsageError
from drp._jobs.allowed import AllowedOptions, Ask
from drp._jobs.status import RunStatus, status_of
from drp._jobs.workers import workers_for
from drp._records import Plan
from drp._store import RunRow, Store
from drp._store.store import QUEUED_DOORS

_POLL_SECONDS = 0.1


class StaleReplyError(UsageError):
    """A run was sent answers or a plan that it is not waiting for, as from a page that was left open."""


class RunManager:
    """Starts, resumes and cancels a server's runs. It keeps all in the store, so another process can do so too."""

    def __init__(self, allowed: AllowedOptions, door: str) -> None:
        self.allowed, self.store = allowed, Store()
        # A door that does its own work must not take up the runs of its like on another machine.
        is_one_of_many = self.store.database.is_shared and door not in QUEUED_DOORS
        self._door = f"{door} {platform.node()}" if is_one_of_many else door
        self._workers = workers_for(self.store, door)
        self._replying = threading.Lock()  # of two replies at once, the second has to see the first

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Stop the workers. Runs that are going are left interrupted, for `recover`."""
        self._workers.close()
        self.store.close()

    def start(self, ask: Ask, caller: str = "user") -> RunStatus:
        request = make_request(ask.question, self.allowed.options(ask, caller))
        return self._submit(self.store.create(request, door=self._door).run_id)

    def follow_up(self, run: str, ask: Ask) -> RunStatus:
        """Start a run that has a finished run's question and evidence as its context."""
        earlier = self.store.find(run).run_id
        options = self.allowed.follow_up_options(ask, self.store.request(earlier))
        request, state = prepare_follow_up(self.store, earlier, ask.question, options)
        self.allowed.check_run(request, "ask")
        state["door"] = self._door
        return self._submit(self.store.create(request, **state).run_id)

    def resume(
        self,
        run: str,
        answers: Sequence[str] = (),
        approve: bool = False,
        plan: Plan | Sequence[str] | None = None,
        replan: bool = False,
    ) -> RunStatus:
        """Hand a run its replies, and let it go on. An edited plan that is not also approved is shown again.

        Raises StaleReplyError unless the run waits for them. With `replan`, a run that has stopped takes a new plan.
        """
        with self._replying:
            status = self.status(run)
            if answers:
                _check_awaited(status, "answers")
            elif (approve or plan is not None) and not replan:
                _check_awaited(status, "plan_review")
            return self._resume(status, answers, approve, plan)

    def _resume(
        self, row: RunRow, answers: Sequence[str], approve: bool, plan: Plan | Sequence[str] | None
    ) -> RunStatus:
        if row.is_going and row.status != "queued":  # the process that queued it may be gone
            raise UsageError(f"Run {row.run_id} is {row.status}. Wait until it has stopped.")
        state = self.store.state(row.run_id)
        self.allowed.check_run(state.request)
        shown = state.plan
        if shown and plan == [sub.text for sub in shown.sub_queries]:
            plan = None  # a form sends it back whether or not it was edited
        if running.take_replies(self.store, row, answers, approve, plan, {}):
            return self.status(row.run_id)
        state.door = self._door
        return self._submit(row.run_id)

    def cancel(self, run: str) -> RunStatus:
        """Stop a run after its current step. It keeps its work."""
        row = self.store.find(run)
        self.store.mark(row.run_id, "cancelled", unless="finished")
        return self.status(row.run_id)

    def recover(self) -> None:
        """Take up the runs that this door had going when its process last ended."""
        for row in self.store.unattended():
            if self.store.state(row.run_id).door == self._door:
                self._submit(row.run_id)

    def status(self, run: str) -> RunStatus:
        row = self.store.find(run)
        return status_of(self.store, row, self.activity(row.run_id))

    def activity(self, run_id: str) -> str:
        return self._workers.activity(run_id)

    def wait(self, run: str, seconds: float) -> RunStatus:
        """Wait until the run needs a reply or has ended, but no longer than so many seconds."""
        deadline = time.monotonic() + seconds
        while self.store.find(run).is_going and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        return self.status(run)

    def _submit(self, run_id: str) -> RunStatus:
        self.store.mark(run_id, "queued")
        self._workers.submit(run_id)
        return self.status(run_id)


def _check_awaited(status: RunStatus, reply: str) -> None:
    if status.waiting_for == reply:
        return
    if status.status == "finished":
        raise StaleReplyError("This run has finished, so nothing was changed. To go further, ask a follow-up.")
    awaited = "answers" if reply == "answers" else "a plan"
    raise StaleReplyError(f"This run is not waiting for {awaited}, so nothing was changed. See where it stands now.")
