"""A terrain map, as data."""

from typing import Literal

from drp._records.base import Record


class Chart(Record):
    """What a reasoner makes of the evidence on a topic. Names and questions only: it can state nothing."""

    concepts: list[str] = []  # the most central first
    schools: list[str] = []
    neighbours: list[str] = []
    questions: list[str] = []  # to research next


class Inquiry(Record):
    """One of a map's narrow questions, and the run that researched it."""

    id: str
    question: str
    loop: int
    run_id: str
    answered: bool
    path: str | None = None
    claims: list[str] = []  # of the map, that answer it


class Concept(Record):
    name: str
    standing: Literal["known", "contested", "open"]
    claims: list[str] = []
    builds_on: list[str] = []  # the concepts that its statements use


class Terrain(Record):
    topic: str
    loops: int
    converged: bool
    redefine: list[str]  # why the topic needs redefining; empty if it converged, or if the work was cut short
    scope: list[str]  # claims
    concepts: list[Concept]  # in the order in which to learn them
    schools: list[str]  # claims
    neighbours: list[Concept]
    inquiries: list[Inquiry]
