"""What a run keeps in the store beside its journal: the user's replies, and each layer's latest result."""

from functools import cache
from typing import Any, Generic, Protocol, TypedDict, TypeVar, get_args, get_type_hints

from pydantic import TypeAdapter

from drp._records import Finding, Gap, Plan, Question, Record, Report, Request, Result, Source

T = TypeVar("T")


class BatchPlace(Record):
    """The line of a batch that a run stands for."""

    version: int = 1
    file: str  # a digest of the file's path
    key: str  # see QuestionLine


class _StateTable(Protocol):
    def get(self, run_id: str, name: str) -> Any: ...

    def put(self, run_id: str, name: str, value: Any) -> None: ...


class _Stored(Generic[T]):
    """An attribute that is one row of the store. The row has the attribute's name, so that name is a stored format."""

    def __init__(self, default: object = None) -> None:
        self._default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, state: "RunState", owner: type) -> T:
        value = state.rows.get(state.run_id, self._name)
        record: T = _adapter(self._name).validate_python(self._default if value is None else value)
        return record

    def __set__(self, state: "RunState", value: T) -> None:
        state.rows.put(state.run_id, self._name, value)


class RunState:
    """The saved state of one run. Reading an attribute reads the store, and assigning to one writes it."""

    request: _Stored[Request] = _Stored()

    # What a follow-up or a refresh takes over from the earlier run.
    follows: _Stored[str] = _Stored("")  # its question
    stored: _Stored[list[Source]] = _Stored([])  # what it read
    earlier: _Stored[Report] = _Stored()
    earlier_time: _Stored[float] = _Stored(0)

    # The replies of the user, or of the agent that does the research.
    answers: _Stored[list[str] | None] = _Stored()  # None until the user has been asked
    edited_plan: _Stored[Plan | None] = _Stored()
    approved: _Stored[bool] = _Stored(False)
    agent_passages: _Stored[list[Finding] | None] = _Stored()  # None unless the run is an agent's
    agent_draft: _Stored[str] = _Stored("")

    # The layers' results, which `drp show` prints.
    question: _Stored[Question | None] = _Stored()
    proposed_plan: _Stored[Plan | None] = _Stored()
    plan: _Stored[Plan | None] = _Stored()
    gap_map: _Stored[list[Gap]] = _Stored([])
    evidence: _Stored[list[Finding]] = _Stored([])
    report: _Stored[Report | None] = _Stored()  # 0.1 stored none
    result: _Stored[Result | None] = _Stored()

    # What a resumed run cannot learn from its journal.
    embedded: _Stored[int | None] = _Stored()  # passages with a vector, once the run has spent its time on them
    searched_without: _Stored[dict[str, str]] = _Stored({})  # the local models that a search lacked, and why
    written: _Stored[list[str]] = _Stored([])  # digests of the report files that it has saved
    limits_reached: _Stored[list[str]] = _Stored([])
    tavily_credits: _Stored[int] = _Stored(0)
    runs: _Stored[dict[str, str]] = _Stored({})  # the ids of a map's own runs, by question

    # For runs that nobody attends.
    door: _Stored[str] = _Stored("")  # the command that started it
    batch: _Stored[BatchPlace | None] = _Stored()
    takeovers: _Stored[int] = _Stored(0)  # from workers that died
    error: _Stored[str] = _Stored("")

    __slots__ = ("rows", "run_id")  # so that a misspelt attribute is an error

    def __init__(self, rows: _StateTable, run_id: str) -> None:
        self.rows, self.run_id = rows, run_id


class FirstState(TypedDict, total=False):
    """The part of its state with which a run can be created."""

    follows: str
    stored: list[Source]
    earlier: Report
    earlier_time: float
    agent_passages: list[Finding]
    question: Question
    proposed_plan: Plan | None
    door: str
    batch: BatchPlace


@cache
def _adapter(name: str) -> TypeAdapter[Any]:
    (kind,) = get_args(get_type_hints(RunState)[name])
    return TypeAdapter(kind)
