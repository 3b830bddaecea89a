"""The `drp` command. Results go to standard output, progress to standard error."""

import atexit
import gc
import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from drp._cli import batch, doctor, eval, evolve, export, index, init, run, runs, search, serve, setup, verify
from drp._cli.console import prepare_streams, say
from drp._errors import DrpError, UsageError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
# Each command, the function that does it, and its line in `drp --help`.
_COMMANDS: list[tuple[str, Callable[..., None], str]] = [
    ("run", run.run, "Research a question and write a cited report."),
    ("search", search.search, "Find passages in your notes."),
    ("resume", run.resume, "Continue a run that stopped or is waiting."),
    ("ask", run.ask, "Ask a further question, from a run's evidence."),
    ("refresh", run.refresh, "Say what has changed since a run."),
    ("map", run.map_topic, "Map a field that is new to you."),
    ("batch", batch.batch, "Research many questions, under one budget."),
    ("verify", verify.verify, "Check anyone's report against its sources."),
    ("show", runs.show, "Print a run's report, state or events."),
    ("export", export.export, "Write a report as PDF, DOCX, HTML, references or a bundle."),
    ("serve", serve.serve, "Open the web app, which is also a JSON API."),
    ("mcp", serve.mcp, "Serve drp to agents over MCP."),
    ("worker", batch.worker, "Do the runs that are queued in a PostgreSQL store."),
    ("init", init.init, "Choose the vault, the report folder and the model."),
    ("index", index.index, "Index the vault, and fetch the models."),
    ("doctor", doctor.doctor, "Say what is set up and what is wrong."),
    ("prompts", setup.prompts, "List or override a language model's prompts."),
    ("searxng", setup.searxng, "Start or stop a local SearXNG for web search."),
    ("login", setup.login, "Log in to a chat site that serves as a source."),
    ("eval", eval.evaluate, "Score drp on golden questions."),
    ("evolve", evolve.evolve, "Propose changes of settings from past runs."),
]
for name, command, summary in _COMMANDS:
    app.command(name, short_help=summary)(command)
app.add_typer(runs.runs, name="runs")


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"drp {version('drp')}")
        raise typer.Exit


@app.callback()
def _drp(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    """Deep research in which every statement is checked against the words of its source."""


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's idle threads spin on cores that the models need
    gc.set_threshold(50_000)  # imports and parsing make many objects and little garbage
    atexit.register(gc.freeze)  # spares a last collection of everything
    prepare_streams()
    run_command(sys.argv[1:])


def run_command(arguments: list[str]) -> None:
    """Run a command line. It ends by raising SystemExit, unless the reader of standard output has gone."""
    try:
        app(arguments, prog_name="drp")
    except DrpError as error:
        _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        fix = "Check its permissions, and the room on its disk."
        _fail(f"{error.filename or 'A file'} could not be used: {error.strerror or error}. {fix}", 1)


def _fail(message: str, status: int) -> None:
    say(f"drp: {message}")
    sys.exit(status)
