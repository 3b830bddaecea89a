"""What the layers of a run work with."""

import datetime
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, Literal, TypeVar

from drp._documents import PARSER_VERSION
from drp._llm.budget import Budget, Spent
from drp._models import Models
from drp._reasoners import Editor, Planner, Reasoner
from drp._records import Caveat, Diagnostics, Document, Plan, Request, Source, SourceName, SubQuery
from drp._retrieval.work import Work
from drp._sources import Searchable
from drp._store import EventLog, Journal, Store
from drp._verify.independence import SourceClusters, shingles

T = TypeVar("T")

# Given the questions, returns the answers; None or "just go" goes on without.
AskUser = Callable[[list[str]], Sequence[str] | str | None]
# Given the plan, returns True to approve it, an edited plan or list of sub-queries, or False to park the run.
ReviewPlan = Callable[[Plan], Plan | Sequence[str] | bool | None]

Place = SourceName | Literal["stored"]  # the evidence of the run that this one follows up
AT_HOME: tuple[Place, ...] = ("stored", "vault")

LAYERS = [
    "Intake",
    "Plan",
    "Vault reconnaissance",
    "Fan-out",
    "Integration",
    "Synthesis",
    "Self-evaluation",
    "Finalisation",
]


class Parked(Exception):
    """The run cannot go on without the user."""

    def __init__(self, waiting_for: Literal["answers", "plan_review"], **details: Any) -> None:
        self.waiting_for, self.details = waiting_for, details


@dataclass
class RunContext:
    id: str
    date: datetime.date
    request: Request
    store: Store
    log: EventLog
    models: Models
    reasoner: Planner
    local: Reasoner  # the extractive one, which is also `reasoner` unless the user named a model
    editor: Editor | None = None
    sources: Mapping[SourceName, Searchable] = field(default_factory=dict)
    stored: Searchable | None = None
    reread: Callable[[Source], Work] = field(init=False)  # a source as it is now; raises SourceError or GoneError
    may_read: Callable[[Source], bool] = lambda _: True  # false for a note that has been ignored since it was read
    route: Callable[[SubQuery], list[str]] = lambda _: []  # the outside AIs that get a sub-query
    ask_user: AskUser | None = None
    review_plan: ReviewPlan | None = None
    parks: bool = False  # whether a vague question waits for its answers
    notes: int = 0  # in the vault
    withheld: set[str] = field(default_factory=set)  # ids of the sources that `may_read` kept from a replayed search
    has_unread_notes: bool = False  # whether the time limit cut the reading of the vault short
    caveats: list[Caveat] = field(default_factory=list)  # those that arise on the way
    diagnostics: dict[str, Diagnostics] = field(default_factory=dict)

    @cached_property
    def journal(self) -> Journal:
        return Journal(self.store, self.log)

    @cached_property
    def budget(self) -> Budget:
        def record(who: str, used: Spent, total: Spent) -> None:
            line = f"{who}: {used.input_tokens:,} tokens in, {used.output_tokens:,} out"
            self.log.emit("usage", line, model=who, used=used.model_dump(), total=total.model_dump())

        earlier = [Spent(**event.data["used"]) for event in self.log.history() if event.kind == "usage"]
        return Budget(self.request, earlier, record)

    @property
    def places(self) -> dict[Place, Searchable]:
        places: dict[Place, Searchable] = {"stored": self.stored} if self.stored else {}
        places.update(self.sources.items())
        return places

    @property
    def is_vault_only(self) -> bool:
        return set(self.sources) == {"vault"}

    @property
    def follow_up_rounds(self) -> int:
        """A fact check takes the last round of the depth cap, unless it is the only one."""
        return max(1, self.request.depth_cap - self.request.fact_check)

    def enter(self, layer: int) -> None:
        self.log.layer = layer
        self.log.emit("layer", LAYERS[layer - 1])

    def audiences(self, again: bool = False) -> dict[Literal["vault", "outside"], list[SourceName]]:
        """The sources, by who may see what. An AI is dear, so it is not asked `again` if others can be."""
        outside: list[SourceName] = [name for name in self.sources if name != "vault"]
        cheap = [name for name in outside if not (again and name.endswith("_ai"))]
        both: dict[Literal["vault", "outside"], list[SourceName]] = {"vault": ["vault"], "outside": cheap or outside}
        return {audience: names for audience, names in both.items() if names and names[0] in self.sources}

    def reason(
        self, by: Planner, kind: str, about: str, inputs: object, returns: type[T], compute: Callable[[], T]
    ) -> T:
        """A step of a reasoner's."""
        if not by.identity:
            return compute()
        return self.journal.step(kind, about, [PARSER_VERSION, by.identity, inputs], returns, compute)

    def checkpoint(self, name: str, subject: T, faults: Callable[[T], list[str]], repair: Callable[[T], T]) -> T:
        """A test in code. One that fails gets one repair, and what is left becomes a caveat."""
        found = left = faults(subject)
        if found:
            subject = repair(subject)
            left = faults(subject)
        outcome = "failed" if left else "repaired" if found else "passed"
        self.log.emit("checkpoint", f"Checkpoint, {name}: {outcome}", name=name, outcome=outcome, faults=found)
        self.caveats += [Caveat(kind="checkpoint", text=fault) for fault in left]
        return subject

    def keep(self, name: str, value: object) -> None:
        """State for `drp show`."""
        self.store.put(self.id, name, value)

    def document(self, source: Source) -> Document:
        return self.store.document(source.digest)

    def clusters(self, sources: Sequence[Source]) -> SourceClusters:
        distinct = {source.id: source for source in sources}.values()
        texts = [(source, self._shingles(source.digest)) for source in distinct]
        return SourceClusters(texts, own_notes_are_one=not self.is_vault_only)

    @cached_property
    def _shingles(self) -> Callable[[str], frozenset[int]]:
        return cache(lambda digest: shingles(" ".join(s.text for s in self.store.document(digest).sentences)))
