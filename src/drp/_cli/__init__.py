"""The `drp` command. Results go to standard output, progress to standard error."""

import atexit
import gc
import os
import sys

import typer

from drp._cli import (
    batching,
    evaluating,
    evolving,
    exporting,
    indexing,
    inspecting,
    login,
    mcp,
    researching,
    searxng,
    serving,
    setup,
    verifying,
)
from drp._errors import DrpError, UsageError

app = typer.Typer(
    help="Deep research in which every statement is checked against the words of its source.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    researching.run,
    researching.resume,
    researching.ask,
    researching.refresh,
    batching.batch,
    batching.worker,
    verifying.verify,
    indexing.index,
    inspecting.show,
    evolving.evolve,
    exporting.export,
    serving.serve,
    mcp.mcp,
    setup.init,
    setup.prompts,
    setup.doctor,
    searxng.searxng,
    login.login,
):
    app.command()(command)
app.command("map")(researching.map_topic)
app.command("eval")(evaluating.evaluate)
app.add_typer(inspecting.runs, name="runs")


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's idle threads spin on cores that the models need
    gc.set_threshold(50_000)  # imports and parsing make many objects and little garbage
    atexit.register(gc.freeze)  # spares a last collection of everything
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="drp")
    except DrpError as error:
        _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        fix = "Check its permissions, and the room on its disk."
        _fail(f"{error.filename or 'A file'} could not be used: {error.strerror or error}. {fix}", 1)


def _fail(message: str, status: int) -> None:
    print(f"drp: {message}", file=sys.stderr)
    sys.exit(status)
