"""`drp runs` and `drp show`."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from drp._cli.options import Json, RunId
from drp._errors import UsageError

if TYPE_CHECKING:
    from drp._runs import RunRow, Store

_PARTS = ("report", "question", "plan", "gap-map", "evidence", "citations", "consultations", "events")


def runs(json: Json = False) -> None:
    """List the runs, newest first."""
    from drp._cli.output import print_json, say
    from drp._runs import Store
    from drp._text.words import shortened

    with Store() as store:
        rows = store.runs()
    if json:
        print_json(rows)
    elif not rows:
        say('There are no runs yet. Start one with: drp run "your question"')
    for row in [] if json else rows:
        when = f"{row.created.astimezone():%Y-%m-%d %H:%M}"
        print(f"{row.run_id}  {when}  {row.verdict or row.status:<19}  {shortened(row.question, 70)}")


def show(
    run_id: RunId,
    part: Annotated[str, Argument(help=f"One of: {', '.join(_PARTS)}.")] = "report",
    json: Json = False,
) -> None:
    """Print a run's report, a piece of its state as JSON, or its events in time order."""
    from drp._cli.output import print_json, print_result
    from drp._records import Result
    from drp._runs import Store

    if part.replace("_", "-") not in _PARTS:
        raise UsageError(f"A run has no part called {part!r}. Choose from: {', '.join(_PARTS)}.")
    with Store() as store:
        row = store.find(run_id)
        if part == "report":
            print_result(Result.model_validate(_state(store, row, "result", part)), json)
        elif part == "citations":
            print_json(_citations(_state(store, row, "result", part)))
        elif part == "consultations":
            print_json({s.location: text.text for s, text in store.cited(row.run_id) if s.location.startswith("drp:")})
        elif part != "events":
            print_json(_state(store, row, part.replace("-", "_"), part))
        elif json:
            print_json(store.events(row.run_id))
        else:
            for event in store.events(row.run_id):
                print(
                    f"{event.time.astimezone():%H:%M:%S.%f}"[:-3],
                    f"L{event.layer}  {event.kind:<10} {event.message}",
                )


def _state(store: "Store", row: "RunRow", name: str, part: str) -> Any:
    if (value := store.get(row.run_id, name)) is None:
        raise UsageError(
            f"Run {row.run_id} has no {part} yet: it is {row.status}. `drp resume {row.run_id}` continues it."
        )
    return value


def _citations(result: dict[str, Any]) -> list[dict[str, Any]]:
    locations = {source["id"]: source["location"] for source in result["sources"]}
    return [
        {"claim": claim["id"], "check": claim["check"], "location": locations[quote["source"]], **quote}
        for claim in result["claims"]
        for quote in claim["citations"]
    ]
