"""Reads web pages and PDFs whole, or says why it could not."""

from drp._sources.pages.reader import PageReader
from drp._sources.pages.walls import PageError, document_from_text

__all__ = ["PageError", "PageReader", "document_from_text"]
