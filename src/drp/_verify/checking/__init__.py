"""The checker: whether a source supports a claim, by hard rules and then by an entailment model."""

from drp._verify.checking.checker import Checker
from drp._verify.checking.cited_text import CitedText

__all__ = ["Checker", "CitedText"]
