"""When something seen in runs is a pattern, and what is said of one."""

from collections.abc import Mapping
from typing import Literal

from drp._records import Record

FEWEST_RUNS = 3

Kind = Literal["failing", "adds_nothing", "unsupported", "rejected", "uncovered", "cap", "unanswered"]


class Proposal(Record):
    kind: Kind
    subject: str  # a source, a service, a model, a kind of sub-query, a setting or an outcome
    finding: str
    counts: dict[str, int]
    runs: list[str]  # those that show it
    questions: list[str] = []  # those left unanswered, each with what is known of the cause
    advice: str = ""
    settings: list[str] = []  # the names of those to change
    lines: list[str] = []  # of settings.toml, one for each


def pattern(seen: Mapping[str, bool]) -> list[str]:
    """Given each run that could have shown something: those that did, if they are enough, and most."""
    showing = [run for run, shows in seen.items() if shows]
    return showing if len(showing) >= FEWEST_RUNS and 2 * len(showing) > len(seen) else []
