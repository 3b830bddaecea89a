"""What the commands print."""

import json
import sys

from pydantic_core import to_jsonable_python

from drp._records import Result
from drp._text.controls import CONTROL
from drp._text.words import counted


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    text = json.dumps(to_jsonable_python(value), indent=2, ensure_ascii=False)
    print(CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text))  # escaped, so that a quote stays exact


def usage_line(calls: int, input_tokens: int, output_tokens: int, cost: float, unpriced_calls: int) -> str:
    price = "price unknown" if unpriced_calls == calls else f"{'at least ' if unpriced_calls else ''}${cost:.3f}"
    return f"{counted(calls, 'model call')}, {input_tokens:,} tokens in, {output_tokens:,} out, {price}"


def print_result(result: Result, as_json: bool) -> None:
    if as_json:
        print_json(result)
    elif result.outcome and sys.stdout.isatty():
        _print_for_reading(result)
    elif result.status == "finished":
        print(result.report, end="")
    else:
        print(_what_is_awaited(result))
    sys.stdout.flush()
    if (used := result.usage).model_calls:
        say(usage_line(used.model_calls, used.input_tokens, used.output_tokens, used.cost, used.unpriced_calls))
    if result.outcome:
        say(f"The question is {result.outcome}.")
    if result.status == "finished":
        say(
            f"Saved: {result.path}"
            if result.path
            else f"Not saved to a file. To read it again: drp show {result.run_id}"
        )


def _print_for_reading(result: Result) -> None:
    from drp._api.reports import report_of
    from drp._cli.terminal_report import print_report
    from drp._report.layout import lay_out
    from drp._store import Store

    with Store() as store:
        print_report(lay_out(report_of(store, result)))
    print(f"\nHow this report was made, and all of it in Markdown: drp export {result.run_id}")


def _what_is_awaited(result: Result) -> str:
    if result.plan:
        items, reply = (
            [sub.text for sub in result.plan.sub_queries],
            "--approve   (or --plan FILE, a sub-query a line)",
        )
    else:
        items, reply = result.questions, '--answer "..."   (or --answer "just go")'
    opening = f"Run {result.run_id} is waiting for {'a review of its plan' if result.plan else 'answers'}:"
    numbered = [f"  {number}. {item}" for number, item in enumerate(items, 1)]
    return "\n".join([opening, *numbered, f"To continue: drp resume {result.run_id} {reply}"])
