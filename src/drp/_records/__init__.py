"""Typed records: data, with no I/O."""

# Every name that is imported here is re-exported.
# ruff: noqa: F401
# mypy: implicit-reexport

from drp._records.base import Progress, Record, digest
from drp._records.evidence import (
    Check,
    Claim,
    Confidence,
    Conflict,
    Consultation,
    Correction,
    Coverage,
    Finding,
    Gap,
    Judgement,
    StatementKind,
    Survey,
    Verdict,
    cell_sentence,
)
from drp._records.plan import (
    MOST_SUB_QUERIES,
    Caller,
    Clarification,
    Dimension,
    ParsedQuestion,
    Plan,
    Question,
    Request,
    SubQuery,
)
from drp._records.report import (
    FAILED,
    SILENT,
    Caveat,
    Changes,
    Diagnostics,
    Draft,
    Event,
    NearSource,
    Opinion,
    Outcome,
    Report,
    Result,
    Revisited,
    Row,
    Score,
    Section,
    SubQueryOutcome,
    Table,
    Usage,
)
from drp._records.scope import Filter, FilterKind, Period, Selection
from drp._records.source import (
    Block,
    BlockKind,
    Document,
    Extent,
    Form,
    Hit,
    Hits,
    Metadata,
    Query,
    Quote,
    Retrieved,
    Sentence,
    Source,
    SourceClass,
    SourceName,
    TextRun,
)
from drp._records.terrain import Chart, Concept, Inquiry, Terrain
