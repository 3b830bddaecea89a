"""Does a source bear a claim out? Hard rules first, then an entailment model."""

from drp._evidence.checking.checker import Checker
from drp._evidence.checking.grounds import Grounds

__all__ = ["Checker", "Grounds"]
