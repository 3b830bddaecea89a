"""`drp batch` and `drp worker`."""

import json as jsonlib
import signal
import threading
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from drp._cli.options import with_run_flags
from drp._cli.run import INTERRUPTED, WAITING
from drp._errors import UsageError, require_extra

if TYPE_CHECKING:
    from drp._api.request import Options
    from drp._jobs.outcomes import Outcome

_Jobs = Annotated[
    int | None, Option(min=1, max=1000, metavar="N", help="Questions at once.  [default: 3, or all that workers take]")
]


@with_run_flags
def batch(
    file: Annotated[str, Argument(metavar="FILE", help="A question a line, or JSON Lines. - is standard input.")],
    options: "Options",
    jobs: _Jobs = None,
    json: Annotated[bool, Option("--json", help="Print each whole result.")] = False,
) -> None:
    """Research many questions, under one budget. Running it again finishes what is missing."""
    from drp._cli.console import say
    from drp._jobs.batch import Batch
    from drp._jobs.questions import read_questions
    from drp._store import Store
    from drp._text.words import counted

    name, text = _read(file)
    lines, told = read_questions(file, text, options), list["Outcome"]()
    say(f"{counted(len(lines), 'question')} in {name}")
    try:
        with Store() as store, closing(Batch(store, name, lines, say).outcomes(options, jobs)) as outcomes:
            for outcome in outcomes:
                told.append(outcome)
                _print(outcome, json)
                say(f"[{len(told)}/{len(lines)}] {_progress(outcome)}")
    except KeyboardInterrupt:
        say("Interrupted. The same command finishes what is missing.")
        raise Exit(INTERRUPTED) from None
    _sum_up(told)


def worker(
    jobs: Annotated[int, Option(min=1, max=100, metavar="N", help="Runs at once, for each worker of the store.")] = 3,
) -> None:
    """Do the runs that drp batch and drp serve queue in a PostgreSQL store."""
    from drp._cli.console import say
    from drp._settings import load_settings
    from drp._store import Store

    if not load_settings().store:
        raise UsageError("A worker takes its runs from a PostgreSQL store. Set DRP_STORE to that database's URL.")
    require_extra("workers", "drp worker", "dbos", "psycopg")
    from drp._jobs.queue_worker import QueueWorker

    stop = threading.Event()

    def leave(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # a second one ends it at once
        stop.set()

    with Store() as store:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, leave)
        QueueWorker(store, jobs, say).work(stop)


def _read(file: str) -> tuple[str, str]:
    """The name that the batch is known by, and its text."""
    from drp._decoding import read_file

    path = Path(file).expanduser()
    is_pipe = file == "-" or file.startswith(("/dev/fd/", "/dev/stdin"))  # which has no name that lasts
    text = read_file(path, "The list", "Give a text file with a question on each line.")
    return "standard input" if is_pipe else str(path.resolve()), text


def _print(outcome: "Outcome", whole: bool) -> None:
    fields = outcome.model_dump(exclude={"result"})
    if whole and outcome.result:
        fields |= outcome.result.model_dump(mode="json")
    text = jsonlib.dumps(fields, ensure_ascii=False)
    print(text.translate({code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}), flush=True)  # some split there


def _progress(outcome: "Outcome") -> str:
    if outcome.status == "invalid":
        return str(outcome.error)
    state = (outcome.result and outcome.result.outcome) or outcome.status.replace("_", " ")
    advice = outcome.error or (f"To go on: drp resume {outcome.run_id}" if outcome.status == "waiting" else "")
    return f"Line {outcome.line}, {state}: {outcome.question[:80]}" + (f"\n    {advice}" if advice else "")


def _sum_up(told: list["Outcome"]) -> None:
    from drp._cli.console import say, usage_line

    states = Counter("blocked" if each.verdict == "BLOCKED" else each.status.replace("_", " ") for each in told)
    say(", ".join(f"{count} {state}" for state, count in states.most_common()))
    used = {each.run_id: each.usage for each in told if each.usage and each.usage.model_calls}.values()
    if used:
        names = ("model_calls", "input_tokens", "output_tokens", "cost", "unpriced_calls")
        say(usage_line(*(sum(getattr(each, name) for each in used) for name in names)))
    if any(each.has_failed for each in told):
        raise Exit(1)
    if states["waiting"]:
        raise Exit(WAITING)
