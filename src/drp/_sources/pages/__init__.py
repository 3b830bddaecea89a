"""Reads web pages and PDFs whole, or says why it could not."""

from drp._sources.pages.reader import Reader
from drp._sources.pages.walls import PageError, document_from_text

__all__ = ["PageError", "Reader", "document_from_text"]
