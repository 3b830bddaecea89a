"""Typed records: data, with no I/O."""

from drp._records.base import Progress, Record, digest
from drp._records.evidence import (
    Check,
    Claim,
    Condensed,
    Confidence,
    Conflict,
    Correction,
    Coverage,
    Finding,
    Gap,
    Judgement,
    Survey,
    Verdict,
)
from drp._records.plan import Caller, Clarification, Dimension, Plan, Question, Request, SubQuery
from drp._records.report import (
    Caveat,
    Diagnostics,
    Draft,
    Event,
    Report,
    Result,
    Score,
    Section,
    SubQueryOutcome,
    Usage,
)
from drp._records.source import (
    Document,
    Form,
    Hit,
    Hits,
    Metadata,
    Query,
    Quote,
    Reading,
    Sentence,
    Source,
    SourceClass,
    SourceName,
)

__all__ = ['Caller', 'Caveat', 'Check', 'Claim', 'Clarification', 'Condensed', 'Confidence', 'Conflict', 'Correction', 'Coverage', 'Diagnostics', 'Dimension', 'Document', 'Draft', 'Event', 'Finding', 'Form', 'Gap', 'Hit', 'Hits', 'Judgement', 'Metadata', 'Plan', 'Progress', 'Query', 'Question', 'Quote', 'Reading', 'Record', 'Report', 'Request', 'Result', 'Score', 'Section', 'Sentence', 'Source', 'SourceClass', 'SourceName', 'SubQuery', 'SubQueryOutcome', 'Survey', 'Usage', 'Verdict', 'digest']
