"""`drp eval`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from drp._cli.console import print_json, say
from drp._cli.display import Display
from drp._cli.options import Json, Model, Sources, Vault

_FORMATS = {"calls": ".1f", "input_tokens": ",.0f", "output_tokens": ",.0f", "median_s": ".1f"}


def evaluate(
    golden: Annotated[Path, Argument(metavar="SET", help="A file of questions, or a folder with questions.jsonl.")],
    sample: Annotated[int | None, Option("-n", min=1, metavar="N", help="Run a fixed sample of this size.")] = None,
    against: Annotated[str | None, Option(metavar="ID", help="Compare with this one.  [default: the latest]")] = None,
    vault: Vault = None,
    sources: Sources = None,
    model: Model = None,
    json: Json = False,
) -> None:
    """Run golden questions, print their figures, and compare with an earlier evaluation."""
    from drp._api.evaluating import evaluate
    from drp._features.eval.figures import figures
    from drp._features.eval.golden import GoldenSet
    from drp._features.eval.history import find_evaluation

    golden_set = GoldenSet.load(golden, sample)
    before = find_evaluation(golden_set.path, against)
    with Display("Evaluating") as display:
        *_, now = evaluate(golden_set, {"vault": vault, "sources": sources, "model": model}, display.progress)
    # Only the questions that both ran can show a change.
    old = {row.id: row for row in before.rows} if before else {}
    shared = [row for row in now.rows if row.id in old]
    found = figures(now.rows)
    was = figures([old[row.id] for row in shared])
    changes = {name: value - was[name] for name, value in figures(shared).items() if name in was}
    lost_recall = [row.id for row in shared if (row.recall or 0) < (old[row.id].recall or 0)]
    lost_points = [row.id for row in shared if (row.points or 0) < (old[row.id].points or 0)]
    if json:
        losses = {"lost_recall": lost_recall, "lost_points": lost_points}
        comparison = {"id": before.id, "questions": len(shared), "changes": changes, **losses} if before else None
        print_json({**now.model_dump(), "figures": found, "against": comparison})
        return
    print(f"Evaluation {now.id}, questions: {len(now.rows)}; calls, tokens and cost are for one question")
    for name, value in found.items():
        form = _FORMATS.get(name, ".3f")
        change = f"{changes[name]:>+10{form}}" if name in changes else ""
        print(f"{name:<14}{value:>9{form}}{change}")
    if before:
        print(f"Changes are since {before.id}, on the questions that both ran: {len(shared)}.")
        figure, worse = ("Points", lost_points) if golden_set.has_phrases else ("Recall", lost_recall)
        print(f"{figure} fell on: {', '.join(worse)}" if worse else f"{figure} fell on none.")
    say(f"Rows: {now.path}")
