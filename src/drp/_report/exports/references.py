"""Sources as CSL-JSON items, from which BibTeX and the citation styles are made too."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from drp._records import Source
from drp._report.links import remark
from drp._text.lexicon import STOP_WORDS, wordset
from drp._text.urls import ARXIV_PREFIX, doi_in, host_of
from drp._text.words import flat, words

Item = dict[str, Any]

_NOT_IN_KEYS = re.compile(r"""[\s,{}()\\#%~"'=]""")
_PROCEEDINGS = re.compile(r"\b(?:conference|symposium|workshop|congress)\b", re.IGNORECASE)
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


def to_csl_json(sources: Sequence[Source]) -> str:
    return json.dumps(items(sources), indent=2, ensure_ascii=False) + "\n"


def items(sources: Sequence[Source]) -> list[Item]:
    return list(map(_item, sources, _keys(sources)))


def _origin(source: Source) -> str:
    """Return the public URL, which for a clipping or an archived page is where that came from."""
    return next((url for url in (source.url, source.location) if re.match(r"(?i)https?://", url)), "")


def _item(source: Source, key: str) -> Item:
    url, date = _origin(source), source.date
    doi = source.doi or (doi_in(url) if host_of(url) in ("doi.org", "arxiv.org") else "")
    kind = _kind(source, doi)
    issued = [date.year, date.month, date.day] if date else [source.year]
    published_in: dict[str, Item] = {
        "article": {"publisher": "arXiv"},
        "webpage": {"container-title": host_of(url)},
        "manuscript": {"genre": "Unpublished note"},
        "document": {"genre": source.venue},  # what an AI was asked
    }
    fields = {
        "id": key,
        "citation-key": key,
        "type": kind,
        "title": source.title,
        "author": list(map(_author, authors_of(source))),
        "issued": {"date-parts": [issued]} if date or source.year else None,
        **published_in.get(kind, {"container-title": source.venue}),
        "DOI": doi,
        "URL": url,
        "note": f"In the vault: {source.location}" if source.source_class == "VAULT" else remark(source),
    }
    return {name: value for name, value in fields.items() if value}


def _kind(source: Source, doi: str) -> str:
    if source.source_class in ("API_AI", "BROWSER_AI"):
        return "document"
    if doi.startswith(ARXIV_PREFIX) and (not source.venue or "arxiv" in source.venue.lower()):
        return "article"  # CSL's name for a preprint
    if source.venue:
        return "paper-conference" if _PROCEEDINGS.search(source.venue) else "article-journal"
    if _origin(source):
        return "webpage"
    return "manuscript" if source.own else "document"


def _author(name: Name) -> dict[str, str]:
    return {part: text for part, text in vars(name).items() if text} if name.given else {"literal": name.family}


def _keys(sources: Sequence[Source]) -> list[str]:
    """Return a distinct citation key for each source.

    Keys that would be the same get the source's id, so that none depends on the order of the sources. Only the first
    source that has the key as its own citekey keeps it as it is.
    """
    citekeys = [_NOT_IN_KEYS.sub("", source.citekey).lstrip("@") for source in sources]
    keys = [citekey or _made_up_key(source) for citekey, source in zip(citekeys, sources, strict=True)]
    uses = Counter(key.lower() for key in keys)
    folded = [citekey.lower() for citekey in citekeys]
    for number, key in enumerate(keys):
        is_first_owner = bool(citekeys[number]) and folded.index(key.lower()) == number
        if uses[key.lower()] > 1 and not is_first_owner:
            keys[number] = f"{key}-{sources[number].id[:6]}"
    return keys


def _made_up_key(source: Source) -> str:
    """Return a key from the first author, the year and the title, with the year in it only once."""
    authors = authors_of(source)
    author = "".join(_ascii_words(authors[0].family)[:3]) if authors else ""
    title = [word for word in _ascii_words(source.title) if word not in STOP_WORDS]
    year = str(source.year or (source.date.year if source.date else ""))
    if author:
        other_words = [word for word in title if word != year]
        return author + year + "".join(other_words[:1])
    if not title:
        return f"source-{source.id[:6]}"
    stem = "".join(title[:3])
    return stem if year in stem else stem + year


def _ascii_words(text: str) -> list[str]:
    return re.findall("[a-z0-9]+", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold())))


def authors_of(source: Source) -> list[Name]:
    """Return the authors' names, taken apart as reference managers want them."""
    return [_parse_name(flat(name)) for name in source.authors or _split_authors(source.author) if name.strip()]


def _split_authors(line: str) -> list[str]:
    """Return the names in a line of authors, as a note or a page gives it."""
    line = re.sub(r"\[\[|\]\]|,? et al\.?$", "", line)
    if ";" in line or _is_organisation(line):
        return line.split(";")
    names = []
    for part in re.split(r",? (?:and|&) ", line):
        names += _split_at_commas(part)
    return names


def _split_at_commas(line: str) -> list[str]:
    """Return the names in a text whose commas may part two people, or the two halves of a name."""
    parts = re.split(r", (?!Jr|Sr)", line)
    if len(parts) % 2 or all(len(_without_particles(family)) > 1 for family in parts[::2]):
        return parts
    return [f"{family}, {given}" for family, given in zip(parts[::2], parts[1::2], strict=True)]


def _parse_name(name: str) -> Name:
    suffix = _SUFFIX.search(name)
    bare = name[: suffix.start()] if suffix else name
    if _is_organisation(bare) or not 1 < len(_without_particles(bare)) <= _MOST_WORDS or bare.lower() == bare.upper():
        return Name(name)  # where a script has no capitals, nothing tells which name is the family's
    family, comma, given = bare.partition(", ")
    if not comma:
        parts = bare.split()
        cut = next((n for n, part in enumerate(parts) if n and part in _PARTICLES), len(parts) - 1)
        family, given = " ".join(parts[cut:]), " ".join(parts[:cut])
    return Name(family, given, suffix[1] if suffix else "")


def _without_particles(name: str) -> list[str]:
    return [part for part in name.split() if part not in _PARTICLES]


def _is_organisation(name: str) -> bool:
    return not _ORGANISATIONS.isdisjoint(words(name.lower()))
