"""Does a source bear a claim out? Hard rules first, then an entailment model."""

from drp._verify.checking.checker import Checker
from drp._verify.checking.cited_text import CitedText

__all__ = ["Checker", "CitedText"]
