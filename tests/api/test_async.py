import asyncio
import threading

import pytest
from support import QUESTION

import drp


def test_callbacks_may_be_coroutines_and_run_on_the_callers_loop(vault):
    threads, plans = set(), []

    async def answer(questions):
        await asyncio.sleep(0)
        return ["its taste"]

    def note(event):
        threads.add(threading.current_thread())

    result = asyncio.run(
        drp.aresearch("sourdough", vault=vault, on_event=note, on_questions=answer, on_plan=plans.append)
    )
    assert result.answered
    assert plans == [result.plan]
    assert threads == {threading.current_thread()}


def test_a_cancelled_run_stops_and_can_be_resumed(vault):
    events = []

    async def cancel_during_review():
        reached = asyncio.Event()

        async def dither(plan):
            reached.set()
            await asyncio.Event().wait()

        task = asyncio.create_task(
            drp.aresearch(QUESTION, vault=vault, review_plan=True, on_plan=dither, on_event=events.append)
        )
        await reached.wait()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(cancel_during_review())
    assert events[-1].layer == 2
    assert drp.resume(events[0].run_id, on_plan=lambda _: True).answered


def test_research_works_inside_a_running_loop(vault):
    async def as_in_a_notebook():
        return drp.research(QUESTION, vault=vault)

    assert asyncio.run(as_in_a_notebook()).answered


def test_an_unknown_option_is_named(vault):
    with pytest.raises(drp.UsageError, match="Unknown option depth"):
        drp.research(QUESTION, vault=vault, depth=2)
