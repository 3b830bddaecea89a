"""Audits a cited Markdown report, whoever wrote it."""

from drp._features.audit.auditing import Audit, AuditedStatement, audit
from drp._features.audit.resolver import SourceResolver

__all__ = ["Audit", "AuditedStatement", "SourceResolver", "audit"]
