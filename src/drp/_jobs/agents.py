"""The runs that an agent researches and writes itself, a call at a time."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from drp._api import running
from drp._api.context import open_context
from drp._api.request import make_request
from drp._errors import UsageError
from drp._features.agent import AgentSession
from drp._jobs.allowed import Ask
from drp._jobs.manager import RunManager
from drp._records import Event, Finding, Progress, Result
from drp._settings import load_settings
from drp._store import EventLog


class AgentRuns:
    def __init__(self, manager: RunManager) -> None:
        self._manager, self._store = manager, manager.store
        self._latest = ""
        self._lock = threading.RLock()  # an agent may make several calls at once, and a run has one holder

    def open_run(self, run_id: str | None, question: str | None, query: str | None = None) -> str:
        """Return the run to work in: the one named, else the latest, else a new one for the question or the query."""
        with self._lock:
            run_id = self._store.find(run_id).run_id if run_id else self._latest
            if run_id:
                self._latest = self._continue(run_id, question)
            elif first_question := question or query:
                self._latest = self._create(first_question, [])
            else:
                raise UsageError("No research has been started. Call search first, with the question.")
            return self._latest

    def _continue(self, run_id: str, question: str | None) -> str:
        """Return the run, or a new one after it if it is published or the question is another."""
        state = self._store.state(run_id)
        passages, request = state.agent_passages, state.request
        if passages is None:
            raise UsageError(f"Run {run_id} is not an agent's. Leave out run_id, and pass the question.")
        self._manager.allowed.check_run(request)
        question = question or request.question
        if question != request.question or self._store.find(run_id).status == "finished":
            return self._create(question, passages)
        return run_id

    def _create(self, question: str, passages: list[Finding]) -> str:
        """Create a run that takes over the passages, so that the ids which the agent holds stay good."""
        has_folder = bool(self._manager.allowed.vault or load_settings().report_folder)
        ask = Ask(question=question, model="extractive", yes=True, persist=has_folder, max_words=100_000)
        request = make_request(question, self._manager.allowed.options(ask, "project-agent")).replace(models={})
        return self._store.create(request, agent_passages=passages).run_id

    @contextmanager
    def session(self, run_id: str, progress: Progress) -> Iterator[AgentSession]:
        log = EventLog(self._store, run_id, lambda event: _forward_progress(event, progress), threading.Event())
        row = self._store.find(run_id)
        with self._lock, self._store.locked(run_id), open_context(self._store, row, load_settings(), log) as run:
            yield AgentSession(run)

    def publish(self, run_id: str, markdown: str, persist: bool, progress: Progress) -> Result:
        with self._lock:
            state = self._store.state(run_id)
            if not persist:
                state.request = state.request.replace(persist=False)
            state.agent_draft = markdown
            return running.execute(
                self._store, run_id, running.Callbacks(lambda event: _forward_progress(event, progress))
            )


def _forward_progress(event: Event, progress: Progress) -> None:
    if event.kind == "progress":
        progress(event.message, event.data.get("done", 0), event.data.get("total"))
