"""`drp runs`, with `delete` and `prune`, and `drp show`."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option, Typer

from drp._cli.console import print_json, say
from drp._cli.options import Json, RunId
from drp._cli.results import print_result
from drp._errors import UsageError

if TYPE_CHECKING:
    from drp._api.deleting import Removal
    from drp._store import RunRow, Store

_PARTS = ("report", "question", "plan", "gap-map", "evidence", "citations", "consultations", "events")


runs = Typer(rich_markup_mode=None)


@runs.callback(invoke_without_command=True)
def list_runs(context: Context, json: Json = False) -> None:
    """List the runs, newest first; or delete or prune them."""
    from drp._store import Store

    if context.invoked_subcommand:
        if json:
            raise UsageError(f"Put --json last, as in: drp runs {context.invoked_subcommand} ... --json")
        return
    with Store(when_full=True) as store:
        rows = store.runs()
    if json:
        print_json(rows)
    elif not rows:
        say('There are no runs yet. Start one with: drp run "your question"')
    else:
        for row in rows:
            print(_run_line(row))


@runs.command()
def delete(
    names: Annotated[list[str], Argument(metavar="RUN...", help="Ids, parts of them that no other has, or last.")],
    json: Json = False,
) -> None:
    """Delete runs, and the stored texts that only they had read. Saved reports stay, as do a map's child runs."""
    from drp._api import deleting

    _print_removal(deleting.delete(names), json)


@runs.command(short_help="Free space, and remove old runs.")
def prune(
    older_than: Annotated[float | None, Option(min=0, metavar="DAYS", help="Remove runs older than this.")] = None,
    keep: Annotated[int | None, Option(min=0, metavar="N", help="Keep the newest N runs, however old.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would go.")] = False,
    json: Json = False,
) -> None:
    """Remove expired cache entries, unused texts and outdated indexes; with --older-than or --keep, runs too."""
    from drp._api import deleting

    _print_removal(deleting.prune(older_than, keep, dry_run), json, dry_run)


def _run_line(row: "RunRow") -> str:
    from drp._text.words import shortened

    when = f"{row.created.astimezone():%Y-%m-%d %H:%M}"
    origin = f"  ({row.origin})" if row.origin else ""
    return f"{row.run_id}  {when}  {row.standing:<15}  {shortened(row.question, 70)}{origin}"


def _print_removal(removal: "Removal", json: bool, dry_run: bool = False) -> None:
    from rich.filesize import decimal

    from drp._text.words import counted, listed

    if json:
        print_json(removal)
        return
    counts = [
        (len(removal.runs), "run", ""),
        (removal.texts, "stored text", ""),
        (removal.cache_entries, "expired cache entry", "expired cache entries"),
        (removal.indexes, "outdated index", "outdated indexes"),
    ]
    amounts = [counted(count, noun, plural) for count, noun, plural in counts if count]
    what = listed(amounts) or "nothing"
    if amounts and removal.freed:
        what += f", which frees {'about ' if dry_run else ''}{decimal(removal.freed)}"
    for row in removal.runs:
        print(_run_line(row))
    print(f"Would remove {what}." if dry_run else f"Removed {what}.")
    for run_id, reason in removal.spared.items():
        print(f"Run {run_id} stays: it {reason}.")
    if removal.held_by:
        print(
            f"Run {removal.held_by} is going and may need any stored text, so copies of notes and pages stay, "
            "and the space is not given back. When it has ended: drp runs prune"
        )


def show(
    run_id: RunId,
    part: Annotated[str, Argument(help=f"One of: {', '.join(_PARTS)}.")] = "report",
    json: Json = False,
) -> None:
    """Print a run's report, a piece of its state as JSON, or its events in time order."""
    from drp._records import Result
    from drp._store import Store

    if part.replace("_", "-") not in _PARTS:
        raise UsageError(f"A run has no part called {part!r}. Choose from: {', '.join(_PARTS)}.")
    with Store(when_full=True) as store:
        row = store.find(run_id)
        if part == "report":
            print_result(Result.model_validate(_stored(store, row, "result", part)), json)
        elif part == "citations":
            print_json(_citations(_stored(store, row, "result", part)))
        elif part == "consultations":
            print_json({s.location: text.text for s, text in store.cited(row.run_id) if s.location.startswith("drp:")})
        elif part != "events":
            print_json(_stored(store, row, part.replace("-", "_"), part))
        elif json:
            print_json(store.events(row.run_id))
        else:
            for event in store.events(row.run_id):
                time = event.time.astimezone().time().isoformat("milliseconds")
                print(f"{time} L{event.layer}  {event.kind:<10} {event.message}")


def _stored(store: "Store", row: "RunRow", name: str, part: str) -> Any:
    value = store.get(row.run_id, name)
    if value is None:
        raise UsageError(
            f"Run {row.run_id} has no {part} yet: it is {row.status}. `drp resume {row.run_id}` continues it."
        )
    return value


def _citations(result: dict[str, Any]) -> list[dict[str, Any]]:
    locations = {source["id"]: source["location"] for source in result["sources"]}
    rows = []
    for claim in result["claims"]:
        for quote in claim["citations"]:
            rows.append(
                {"claim": claim["id"], "check": claim["check"], "location": locations[quote["source"]], **quote}
            )
    return rows
