"""What the layers of a run work with. It is built once, before the first layer, and no layer changes it."""

import datetime
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, Literal, TypeVar

from drp._documents import PARSER_VERSION
from drp._llm.budget import Budget
from drp._models import Models
from drp._reasoners.extractive import ExtractiveReasoner
from drp._records import Caveat, Diagnostics, Document, Hits, Plan, Request, Source, SourceName, SubQuery
from drp._retrieval.work import Work
from drp._sources import Searchable
from drp._sources.vault import Vault
from drp._store import EventLog, Journal, RunState, Store
from drp._verify.independence import SourceClusters, shingles

T = TypeVar("T")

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

# Given the questions, returns the answers; None or "just go" goes on without.
AskUser = Callable[[list[str]], Sequence[str] | str | None]
# Given the plan, returns True to approve it, an edited plan or list of sub-queries, or False to park the run.
ReviewPlan = Callable[[Plan], Plan | Sequence[str] | bool | None]

Place = SourceName | Literal["stored"]  # "stored" is the evidence of the run that this one follows up
LOCAL_PLACES: tuple[Place, ...] = ("stored", "vault")
Audience = Literal["vault", "outside"]  # who sees a query: this machine alone, or outside services


@dataclass(frozen=True)
class User:
    """How the first two layers can reach whoever asked."""

    ask: AskUser | None = None
    review_plan: ReviewPlan | None = None
    answers_later: bool = False  # if so, a vague question parks the run


class Parked(Exception):
    """The run cannot go on without the user."""

    def __init__(self, waiting_for: Literal["answers", "plan_review"], **details: Any) -> None:
        self.waiting_for, self.details = waiting_for, details


@dataclass(frozen=True)
class IndexStatus:
    """How much of the vault could be read when the run began."""

    notes: int = 0
    has_unread_notes: bool = False  # whether the time limit cut the reading short
    caveats: Sequence[Caveat] = ()


@dataclass(frozen=True)
class Sources:
    """The places that a run may search."""

    by_name: Mapping[SourceName, Searchable]
    stored: Searchable | None
    index: IndexStatus
    reread: Callable[[Source], Work]  # gives a source as it is now; raises SourceError or GoneError
    may_read: Callable[[Source], bool]  # false for a note that has been ignored since it was read
    ais_for: Callable[[SubQuery], list[str]]  # the outside AIs that get a sub-query

    @property
    def vault(self) -> Vault | None:
        vault = self.by_name.get("vault")
        return vault if isinstance(vault, Vault) else None

    @property
    def is_vault_only(self) -> bool:
        return set(self.by_name) == {"vault"}

    @property
    def places(self) -> dict[Place, Searchable]:
        places: dict[Place, Searchable] = {"stored": self.stored} if self.stored else {}
        places.update(self.by_name.items())
        return places

    @property
    def local(self) -> list[Place]:
        return [place for place in LOCAL_PLACES if place in self.places]

    @property
    def outside(self) -> list[SourceName]:
        return [name for name in self.by_name if name != "vault"]

    @property
    def for_further_queries(self) -> dict[Audience, list[SourceName]]:
        """The sources that get queries beyond the plan's. An AI is dear, so it gets none if others can."""
        found: dict[Audience, list[SourceName]] = {}
        if "vault" in self.by_name:
            found["vault"] = ["vault"]
        if self.outside:
            cheap = [name for name in self.outside if not name.endswith("_ai")]
            found["outside"] = cheap or self.outside
        return found


class SearchTally:
    """How each source has fared in a run's searches. Its threads count into it."""

    def __init__(self) -> None:
        self.diagnostics: dict[str, Diagnostics] = {}
        self.withheld: set[str] = set()  # ids of the notes in a replayed search that may no longer be read
        self._lock = threading.Lock()

    def count(self, place: Place, hits: Hits, failed: bool = False) -> list[str]:
        """Count one search, and return those of its failures that are new."""
        this = Diagnostics(asked=1, found=len(hits.hits), failed=int(failed), errors=hits.failures, unread=hits.unread)
        with self._lock:
            so_far = self.diagnostics.get(place, Diagnostics())
            self.diagnostics[place] = Diagnostics.total([so_far, this])
        return [reason for reason in hits.failures if reason not in so_far.errors]


@dataclass(frozen=True)
class RunContext:
    """The request, and the sources, models, budget and store with which one run answers it."""

    id: str
    date: datetime.date
    request: Request
    store: Store
    state: RunState
    log: EventLog
    journal: Journal
    budget: Budget
    models: Models
    extractive: ExtractiveReasoner
    sources: Sources
    searches: SearchTally = field(default_factory=SearchTally)

    def enter(self, layer: int) -> None:
        self.log.layer = layer
        self.log.emit("layer", LAYERS[layer - 1])

    def extractive_step(self, kind: str, about: str, inputs: object, returns: type[T], compute: Callable[[], T]) -> T:
        """Return the output of a step of the extractive reasoner, from the journal if it is there."""
        return self.journal.step(kind, about, [PARSER_VERSION, "extractive", inputs], returns, compute)

    def document(self, source: Source) -> Document:
        return self.store.document(source.digest)

    def clusters(self, sources: Sequence[Source]) -> SourceClusters:
        """Group the sources that are not independent of each other."""
        distinct = {source.id: source for source in sources}.values()
        texts = [(source, self._shingles(source.digest)) for source in distinct]
        return SourceClusters(texts, own_notes_are_one=not self.sources.is_vault_only)

    @cached_property
    def _shingles(self) -> Callable[[str], frozenset[int]]:
        return cache(lambda digest: shingles(" ".join(s.text for s in self.store.document(digest).sentences)))


def checkpoint(
    log: EventLog, name: str, subject: T, faults: Callable[[T], list[str]], repair: Callable[[T], T]
) -> tuple[T, list[Caveat]]:
    """Test a layer's result, and repair it once if it has faults. Return it with a caveat for each fault left."""
    found = left = faults(subject)
    outcome = "passed"
    if found:
        subject = repair(subject)
        left = faults(subject)
        outcome = "failed" if left else "repaired"
    log.emit("checkpoint", f"Checkpoint, {name}: {outcome}", name=name, outcome=outcome, faults=found)
    return subject, [Caveat(kind="checkpoint", text=fault) for fault in left]
