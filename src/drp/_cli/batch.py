"""`drp batch` and `drp worker`."""

import json as jsonlib
import signal
import threading
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from drp._cli.console import INTERRUPTED, WAITING, say, usage_line
from drp._cli.options import with_run_flags
from drp._errors import UsageError, require_extra

if TYPE_CHECKING:
    from drp._api.request import Options
    from drp._jobs.batch_lines import LineOutcome

# Escaped, since some readers of JSON Lines split lines at these too.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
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
    from drp._jobs.batch import Batch
    from drp._jobs.batch_lines import read_questions
    from drp._store import Store
    from drp._text.words import counted

    name, text = _read_list(file)
    lines = read_questions(file, text, options)
    done: list[LineOutcome] = []
    say(f"{counted(len(lines), 'question')} in {name}")
    try:
        with Store() as store, closing(Batch(store, name, lines, say).outcomes(options, jobs)) as outcomes:
            for outcome in outcomes:
                done.append(outcome)
                _print_outcome(outcome, json)
                say(f"[{len(done)}/{len(lines)}] {_progress_line(outcome)}")
    except KeyboardInterrupt:
        say("Interrupted. The same command finishes what is missing.")
        raise Exit(INTERRUPTED) from None
    _sum_up(done)


def worker(
    jobs: Annotated[int, Option(min=1, max=100, metavar="N", help="Runs at once, for each worker of the store.")] = 3,
) -> None:
    """Do the runs that drp batch and drp serve queue in a PostgreSQL store."""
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


def _read_list(file: str) -> tuple[str, str]:
    """Return the name that the batch is known by, and its text."""
    from drp._decoding import read_file

    path = Path(file).expanduser()
    is_pipe = file == "-" or file.startswith(("/dev/fd/", "/dev/stdin"))  # which has no name that lasts
    text = read_file(path, "The list", "Give a text file with a question on each line.")
    return "standard input" if is_pipe else str(path.resolve()), text


def _print_outcome(outcome: "LineOutcome", whole: bool) -> None:
    fields = outcome.model_dump(exclude={"result"})
    if whole and outcome.result:
        fields |= outcome.result.model_dump(mode="json")
    text = jsonlib.dumps(fields, ensure_ascii=False)
    print(text.translate(_LINE_BREAKS), flush=True)


def _progress_line(outcome: "LineOutcome") -> str:
    if outcome.status == "invalid":
        return str(outcome.error)
    state = outcome.status.replace("_", " ")
    if outcome.result and outcome.result.outcome:
        state = outcome.result.outcome
    line = f"Line {outcome.line}, {state}: {outcome.question[:80]}"
    if outcome.error:
        return f"{line}\n    {outcome.error}"
    return f"{line}\n    To go on: drp resume {outcome.run_id}" if outcome.status == "waiting" else line


def _sum_up(outcomes: list["LineOutcome"]) -> None:
    """Print the totals, and exit with an error if a question failed or is waiting."""
    states = Counter("blocked" if o.verdict == "BLOCKED" else o.status.replace("_", " ") for o in outcomes)
    say(", ".join(f"{count} {state}" for state, count in states.most_common()))
    usage_by_run = {o.run_id: o.usage for o in outcomes if o.usage and o.usage.model_calls}
    if usage_by_run:
        fields = ("model_calls", "input_tokens", "output_tokens", "cost", "unpriced_calls")
        totals = [sum(getattr(usage, field) for usage in usage_by_run.values()) for field in fields]
        say(usage_line(*totals))
    if any(outcome.has_failed for outcome in outcomes):
        raise Exit(1)
    if states["waiting"]:
        raise Exit(WAITING)
