"""A report as a document."""

from drp._report.markdown import to_markdown

__all__ = ["to_markdown"]
