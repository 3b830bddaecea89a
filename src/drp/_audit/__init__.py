"""Audits a cited Markdown report, whoever wrote it."""

from drp._audit.auditing import Audit, AuditedStatement, audit
from drp._audit.library import Library

__all__ = ["Audit", "AuditedStatement", "Library", "audit"]
