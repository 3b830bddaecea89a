"""The functions that `drp` exports."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar, Unpack

from drp._api import running
from drp._api.request import Options
from drp._api.running import Callbacks
from drp._errors import CancelledError
from drp._records import Event, Plan, Result

T = TypeVar("T")
_Answers = Sequence[str] | str | None
_Review = Plan | Sequence[str] | bool | None


def research(
    question: str,
    *,
    on_event: Callable[[Event], object] | None = None,
    on_questions: Callable[[list[str]], _Answers] | None = None,
    on_plan: Callable[[Plan], _Review] | None = None,
    **options: Unpack[Options],
) -> Result:
    """Research a question. The options are the flags of `drp run`; a bad one raises UsageError.

    `on_event` hears each event, one at a time, from whichever thread it arose in.
    `on_questions` gets the questions about a vague question and returns answers, or None to go on without.
    `on_plan` gets a plan that is up for review. It returns True or None to approve it, an edited Plan or a
    list of sub-queries to see it again, or False to park the run.
    """
    return running.start(question, options, Callbacks(on_event, on_questions, on_plan))


async def aresearch(
    question: str,
    *,
    on_event: Callable[[Event], object] | None = None,
    on_questions: Callable[[list[str]], _Answers | Awaitable[_Answers]] | None = None,
    on_plan: Callable[[Plan], _Review | Awaitable[_Review]] | None = None,
    **options: Unpack[Options],
) -> Result:
    """`research` without blocking the event loop. Callbacks run on that loop, and may be coroutines.

    Cancelling the task stops the run after its current step; `resume` continues it.
    """
    bridge = _LoopBridge()
    callbacks = Callbacks(bridge.wrap(on_event), bridge.wrap(on_questions), bridge.wrap(on_plan))
    work = asyncio.ensure_future(asyncio.to_thread(running.start, question, options, callbacks))
    try:
        return await asyncio.shield(work)
    except asyncio.CancelledError:
        callbacks.stop.set()
        bridge.cancel()
        with suppress(CancelledError, asyncio.CancelledError):
            await work
        raise


def resume(
    run_id: str,
    *,
    answers: Sequence[str] | str = (),
    approve: bool = False,
    plan: Plan | Sequence[str] | None = None,
    max_tokens: int | None = None,
    max_cost: float | None = None,
    max_seconds: float | None = None,
    on_event: Callable[[Event], object] | None = None,
    on_questions: Callable[[list[str]], _Answers] | None = None,
    on_plan: Callable[[Plan], _Review] | None = None,
) -> Result:
    """Continue a run that was interrupted or is waiting, or go on with another plan or a higher budget.

    No finished step is repeated.
    """
    given = [answers] if isinstance(answers, str) else answers
    budgets = {"max_tokens": max_tokens, "max_cost": max_cost, "max_seconds": max_seconds}
    return running.resume(run_id, given, approve, plan, budgets, Callbacks(on_event, on_questions, on_plan))


class _LoopBridge:
    """Lets a run's threads call back on the caller's event loop."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._calls: set[asyncio.Task[Any] | None] = set()

    def wrap(self, callback: Callable[[T], Any] | None) -> Callable[[T], Any] | None:
        if callback is None:
            return None
        return lambda argument: asyncio.run_coroutine_threadsafe(self._call(callback, argument), self._loop).result()

    def cancel(self) -> None:
        for call in filter(None, self._calls):
            call.cancel()

    async def _call(self, callback: Callable[[T], Any], argument: T) -> Any:
        self._calls.add(task := asyncio.current_task())
        try:
            reply = callback(argument)
            return await reply if inspect.isawaitable(reply) else reply
        finally:
            self._calls.discard(task)
