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


Item = dict[str, Any]

_NOT_IN_KEYS = re.compile(r"""[\s,{}()\\#%~"'=]""")
_PROCEEDINGS = re.compile(r"\b(?:conference|symposium|workshop|congress)\b", re.IGNORECASE)


def to_csl_json(sources: Sequence[Source]) -> str:
    return json.dumps(items(sources), indent=2, ensure_ascii=False) + "\n"


def items(sources: Sequence[Source]) -> list[Item]:
    return list(map(_item, sources, _keys(sources)))


def _origin(source: Source) -> str:
    """Where anyone can find it, which for a clipping or an archived page is where that came from."""
    return next((url for url in (source.url, source.location) if re.match(r"(?i)https?://", url)), "")


def _item(source: Source, key: str) -> Item:
    url, date = _origin(source), source.date
    doi = source.doi or (doi_in(url) if host_of(url) in ("doi.org", "arxiv.org") else "")
    kind = _kind(source, doi)
    issued = [date.year, date.month, date.day] if date else ([source.year] if source.year else [])
    fields = {
        "id": key,
        "citation-key": key,
        "type": kind,
        "title": source.title,
        "author": list(map(_author, authors_of(source))),
        "issued": issued and {"date-parts": [issued]},
        **_home(source, kind),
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
    return "webpage" if _origin(source) else "manuscript" if source.own else "document"


def _home(source: Source, kind: str) -> Item:
    homes: dict[str, Item] = {
        "article": {"publisher": "arXiv"},
        "webpage": {"container-title": host_of(_origin(source))},
        "manuscript": {"genre": "Unpublished note"},
        "document": {"genre": source.venue},  # what an AI was asked
    }
    return homes.get(kind, {"container-title": source.venue})


def _author(name: Name) -> dict[str, str]:
    return {part: text for part, text in vars(name).items() if text} if name.given else {"literal": name.family}


def _keys(sources: Sequence[Source]) -> list[str]:
    """Those that would be the same get the source's id, so that none depends on the order of the sources."""
    own = [_NOT_IN_KEYS.sub("", source.citekey).lstrip("@") for source in sources]
    keys = [key or _made_up_key(source) for key, source in zip(own, sources, strict=True)]
    uses, folded = Counter(key.lower() for key in keys), [key.lower() for key in own]
    keeps = [uses[key.lower()] == 1 or (own[n] and folded.index(key.lower()) == n) for n, key in enumerate(keys)]
    return [key if kept else f"{key}-{source.id[:6]}" for key, kept, source in zip(keys, keeps, sources, strict=True)]


def _made_up_key(source: Source) -> str:
    author = "".join(word for name in authors_of(source)[:1] for word in _ascii_words(name.family)[:3])
    title = [word for word in _ascii_words(source.title) if word not in STOP_WORDS]
    year = str(source.year or (source.date.year if source.date else ""))
    if author:
        return author + year + "".join(title[:1])
    return "".join(title[:3]) + year if title else f"source-{source.id[:6]}"


def _ascii_words(text: str) -> list[str]:
    return re.findall("[a-z0-9]+", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold())))
