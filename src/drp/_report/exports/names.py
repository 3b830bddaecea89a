"""Authors' names, taken apart as reference managers want them."""

import re
from dataclasses import dataclass

from drp._records import Source
from drp._text.lexicon import wordset
from drp._text.words import flat, words

_ORGANISATIONS = wordset(
    """academy administration agency association authority bank board bureau center centre co collaboration college
    commission committee company consortium contributors corp corporation council department editors foundation gmbh
    government group inc institute investigators journal lab laboratory llc ltd ministry nations network news office
    organisation organization press project service society staff survey team times trust union university of for"""
)
_PARTICLES = wordset("al bin da de del della den der di dos du el la le ten ter van von zu")
_SUFFIX = re.compile(r",? (Jr\.?|Sr\.?|II|III|IV)$")
_MOST_WORDS = 4  # of a person's name, particles aside


@dataclass(frozen=True)
class Name:
    family: str  # all of it, for an organisation
    given: str = ""
    suffix: str = ""


def authors_of(source: Source) -> list[Name]:
    return [_name(flat(name)) for name in source.authors or _listed(source.author) if name.strip()]


def _listed(line: str) -> list[str]:
    """A note or a page gives its authors as one line."""
    line = re.sub(r"\[\[|\]\]|,? et al\.?$", "", line)
    if ";" in line or _is_organisation(line):
        return line.split(";")
    return [name for part in re.split(r",? (?:and|&) ", line) for name in _between_commas(part)]


def _between_commas(line: str) -> list[str]:
    """A comma may part two people, or the two halves of a name."""
    parts = re.split(r", (?!Jr|Sr)", line)
    if len(parts) % 2 or all(len(_proper(family)) > 1 for family in parts[::2]):
        return parts
    return [f"{family}, {given}" for family, given in zip(parts[::2], parts[1::2], strict=True)]


def _name(name: str) -> Name:
    suffix = _SUFFIX.search(name)
    bare = name[: suffix.start()] if suffix else name
    if _is_organisation(bare) or not 1 < len(_proper(bare)) <= _MOST_WORDS or bare.lower() == bare.upper():
        return Name(name)  # where a script has no capitals, nothing tells which name is the family's
    family, comma, given = bare.partition(", ")
    if not comma:
        parts = bare.split()
        cut = next((n for n, part in enumerate(parts) if n and part in _PARTICLES), len(parts) - 1)
        family, given = " ".join(parts[cut:]), " ".join(parts[:cut])
    return Name(family, given, suffix[1] if suffix else "")


def _proper(name: str) -> list[str]:
    return [part for part in name.split() if part not in _PARTICLES]


def _is_organisation(name: str) -> bool:
    return not _ORGANISATIONS.isdisjoint(words(name.lower()))
