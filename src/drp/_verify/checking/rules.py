"""Hard rules: quoted words, dates, figures and names have to be the source's own. No model can overrule one."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from drp._records import Check
from drp._text.dates import MONTHS, dates
from drp._text.lexicon import PLAIN_WORDS, STOP_WORDS, is_verb, wordset
from drp._text.phrases import names
from drp._text.quantities import Quantity, agrees, quantities
from drp._text.words import shortened, term_set, terms, words
from drp._verify.checking.cited_text import CitedText, match_keys, spelling
from drp._verify.checking.counts import is_count

_QUOTATION = re.compile(
    r"“([^“”]+)”|(?<!\w)\"([^\"]+)\"(?!\w)|«([^«»]+)»|(?<![\w'’])[‘']((?:[^'’]|(?<=\w)['’](?=\w))+)['’](?!\w)"
)
_IDENTIFIER = re.compile(r"\b([^\W\d_]+)-?(\d+)")  # COVID-19, IL-6, Q3
_ABBREVIATION = re.compile(r"(?<=\w) \([A-Za-z]*[A-Z][\w-]*[A-Z]\w*\)")  # one that the claim itself introduces
_OMISSION = re.compile(r"\[[^\]]*\]|\.\.\.|…")
_SAME_POINT = 0.7  # share of the claim's words in the closest sentence
_NOT_NAMES = wordset(" ".join(MONTHS).lower() + " mr mrs ms dr prof sir st jr sr inc ltd co corp de van von")
_SAME_NAMES = [
    wordset("us usa america american americans"),
    wordset("uk britain british england english"),
    *map(wordset, ["france french", "spain spanish", "netherlands dutch holland", "switzerland swiss", "wales welsh"]),
    *map(wordset, ["ireland irish", "greece greek", "denmark danish", "poland polish", "finland finnish"]),
    *map(wordset, ["norway norwegian", "ussr soviet", "thailand thai", "scotland scottish scots"]),
]
_PLACE_ENDINGS = re.compile(r"(?:ian|ean|ese|ish|an|ia|en|ey|[aeiny])?s?$")


@dataclass(frozen=True)
class Violation:
    rule: str
    check: Check
    reason: str


def hard_violation(claim: str, cited_text: CitedText, closest: str) -> Violation | None:
    """Return the first thing that the claim has invented. `closest` is the sentence nearest to it."""
    text = cited_text.text
    rules = (
        misquotations(claim, text),
        _dates(claim, text, closest),
        _figures(claim, cited_text, closest),
        _identifiers(claim, text),
        _opening_name(claim, text, closest),
        unknown_names(claim, text),
    )
    return next((violation for rule in rules for violation in rule), None)


def is_same_point(claim: str, sentence: str) -> bool:
    wanted = {key for key in match_keys(claim) if key[0] != "#"} - term_set(" ".join(MONTHS))
    return bool(wanted) and len(wanted & match_keys(sentence)) >= _SAME_POINT * len(wanted)


def misquotations(claim: str, text: str) -> Iterator[Violation]:
    for match in _QUOTATION.finditer(claim):
        quoted = match[match.lastindex or 0]
        said = _unaccented(spelling(text)).replace(" ?", "")
        for part in _OMISSION.split(quoted):
            wanted = _unaccented(spelling(part)).replace(" ?", "")
            is_term = len(wanted.split()) <= 2 and term_set(part) <= term_set(
                text
            )  # a word in scare quotes may be inflected
            if wanted.strip() and wanted not in said and not is_term:
                yield Violation(
                    "quotation", "unsupported", f"The source does not hold the quoted words “{shortened(quoted, 80)}”."
                )


def _dates(claim: str, text: str, closest: str) -> Iterator[Violation]:
    for date in dates(claim):
        readings = [other for other in dates(claim) if other.start == date.start]
        here, anywhere = (any(r.fits(stated) for r in readings for stated in dates(t)) for t in (closest, text))
        rivals = [stated for stated in dates(closest) if not any(other.fits(stated) for other in dates(claim))]
        rivals = [stated for stated in rivals if stated.day or not date.day or stated.month != date.month]
        if not here and rivals and is_same_point(claim, closest) and (not anywhere or len(dates(closest)) == 1):
            yield Violation(
                "date", "contradicted", f"The claim says {date.text}, but the source says {rivals[0].text}."
            )
        elif not anywhere and (date.day or MONTHS[date.month - 1] not in text):
            yield Violation("date", "unsupported", f"The source does not give the date {date.text}.")


def _figures(claim: str, cited_text: CitedText, closest: str) -> Iterator[Violation]:
    for figure in firm_figures(claim):
        if any(agrees(figure, stated) for stated in quantities(closest)):
            continue
        anywhere = any(agrees(figure, stated) for stated in quantities(cited_text.text))
        unclaimed = [q for q in firm_figures(closest) if not any(agrees(own, q) for own in quantities(claim))]
        rivals = [q for q in unclaimed if _in_same_place(claim, figure, closest, q, strictly=anywhere)]
        if rivals and is_same_point(claim, closest):
            yield Violation(
                "figure", "contradicted", f"The claim says {figure.text}, but the source says {rivals[0].text}."
            )
        elif not (anywhere or is_count(claim, figure, cited_text)):
            yield Violation("figure", "unsupported", f"The source does not give the figure {figure.text}.")


def with_figures_of(text: str, claim: str) -> str:
    """The claim with each figure as the text gives it. A model takes 49 for a contradiction of 48.7."""
    for figure in reversed(firm_figures(claim)):
        same = [stated for stated in firm_figures(text) if agrees(figure, stated) and stated.kind == figure.kind]
        if (
            same
            and not figure.is_year
            and all(stated.text != figure.text for stated in same)
            and figure.bound in ("exactly", "about")
        ):
            needs_of = re.search(" in | out of ", figure.text) and not claim.startswith(" of ", figure.end)
            claim = claim[: figure.start] + same[0].text + (" of" if needs_of else "") + claim[figure.end :]
    return claim


def firm_figures(text: str) -> list[Quantity]:
    """Without a date's day and month, or the number in a name: those have rules of their own."""
    spans = [range(date.start, date.end) for date in dates(text)]
    spans += [
        range(*match.span()) for match in _IDENTIFIER.finditer(text) if len(match[2]) < 4 and not _is_prefix(match[1])
    ]
    return [q for q in quantities(text) if q.is_firm and (q.is_year or not any(q.start in span for span in spans))]


def _is_prefix(word: str) -> bool:
    return word in ("top", "under", "over", "mid", "to", "by", "of", "in", "USD", "EUR", "GBP", "Rs")


def _identifiers(claim: str, text: str) -> Iterator[Violation]:
    """The number in a name is held to the source wherever the source numbers that name."""
    for match in _IDENTIFIER.finditer(claim):
        numbers = re.findall(rf"\b{re.escape(match[1])}[- ]?(\d+)", text, re.IGNORECASE)
        if numbers and match[2] not in numbers:
            yield Violation("name", "unsupported", f"The source numbers {match[1]} {numbers[0]}, not {match[2]}.")


def _in_same_place(claim: str, figure: Quantity, sentence: str, other: Quantity, strictly: bool) -> bool:
    """Whether two figures play the same part, going by the words on either side."""
    if figure.is_year != other.is_year:
        return False
    before = words(claim[: figure.start].lower())[-1:] == words(sentence[: other.start].lower())[-1:]
    after = terms(claim[figure.end :])[:1] == terms(sentence[other.end :])[:1]
    is_like = figure.is_year or (bool(figure.kind) and figure.kind == other.kind)
    return before and after if strictly else before or after or is_like


def unknown_opener(claim: str, text: str, before_any_word: bool = False) -> str:
    """A first word has a capital whatever it is. This is one that could be a name, and that the text lacks.

    Before a noun it could as well be an adjective, so there it counts only with `before_any_word`.
    """
    opening = re.match(r"([A-Z][a-z]{2,})(?:['’]s \w+|,? (\w+))", claim)
    if not opening or not (opening[2] is None or is_verb(opening[2]) or (before_any_word and "," not in opening[0])):
        return ""
    word = opening[1].lower()
    if word in STOP_WORDS | PLAIN_WORDS or is_verb(word) or word.endswith(("ly", "ing", "tion", "ers", "ists")):
        return ""
    return opening[1] if not term_set(word) & term_set(text) and any(unknown_names(f"of {opening[1]}", text)) else ""


def _opening_name(claim: str, text: str, closest: str) -> Iterator[Violation]:
    """Such a word counts as a name where it stands in for one of the source's."""
    if (opener := unknown_opener(claim, text)) and is_same_point(claim, f"{opener} {closest}"):
        unclaimed = [name for name in names(f"of {closest}") if not term_set(name) & term_set(claim)]
        # The source's own first word is as doubtful, so it has to have a capital elsewhere too, or be two words.
        if any(" " in name or name in names(text) for name in unclaimed):
            yield Violation("name", "unsupported", f"The source does not name {opener}.")


def unknown_names(claim: str, text: str) -> Iterator[Violation]:
    """A name passes if the source has a part of it, unless there that part belongs to someone else."""
    known = {_root(word) for word in _parts(text)} | _initials(text)
    acronyms = set(_parts(" ".join(re.findall(r"\b(?:[A-Z]\.?){2,}", text))))
    units = " ".join(quantity.text for quantity in quantities(claim))
    for name in names(_ABBREVIATION.sub("", claim)):
        is_opening = claim.startswith(name)  # its first word has a capital whatever it is, as in "Basic Raft"
        name = re.sub(r"-[a-z]{3,}\b", "", name)  # "HIV-positive"
        parts = [part for part in _parts(name) if part not in _NOT_NAMES and (part not in STOP_WORDS or part == "us")]
        parts = [part for part in parts if len(part) > 1 and part not in _parts(units) and part not in PLAIN_WORDS]
        found = [part for part in parts if known & _variants(part)]
        if parts and not (found or _initials(name) & acronyms or "".join(parts) in known or _is_spelt_out(name, text)):
            yield Violation("name", "unsupported", f"The source does not name {name}.")
        elif re.search(r"[\d+-]", name) or _initials(name) & acronyms or (is_opening and _is_plain(parts[:1])):
            continue
        elif found and (other := _namesake(parts, found, text)):
            yield Violation("name", "unsupported", f"The source names {other}, not {name}.")


def _is_plain(parts: list[str]) -> bool:
    return all(part.endswith(("ing", "ed", "al", "ic", "ard", "ain")) for part in parts)


def _is_spelt_out(name: str, text: str) -> bool:
    """As with "EVs" for "extracellular vesicles", and "siRNA" for a kind of "RNA"."""
    if kind := re.fullmatch(r"[a-z]{1,3}([A-Z]{3,})s?", name):
        return kind[1] in text
    letters = name.removesuffix("s")
    if not (letters.isascii() and letters.isalpha() and letters.isupper()):
        return False
    return bool(re.search(r"\b" + r"[a-z]{3,}[ -]".join(letters.lower()) + "[a-z]{3}", text))


def _namesake(parts: list[str], found: list[str], text: str) -> str:
    """Finds "Marie Curie" where the claim has "Pierre Curie", but not "P. Curie" or "Dr Curie"."""
    for pair in pairwise(parts):
        if (pair[0] in found) != (pair[1] in found) and not _TITLES.intersection(pair):
            shared = int(pair[1] in found)
            theirs = [
                (other[1 - shared], name)
                for name in names(text)
                for other in pairwise(part for part in _parts(name) if part not in STOP_WORDS | _NOT_NAMES | _TITLES)
                if other[shared] == pair[shared]
            ]
            if theirs and all(part[0] != pair[1 - shared][0] and part not in parts for part, _ in theirs):
                return theirs[0][1]
    return ""


_TITLES = wordset("president professor doctor senator governor king queen general captain judge minister lord lady")


def _parts(text: str) -> list[str]:
    joined = re.sub(r"\b(?:[A-Z]\.){2,}|\b[A-Z](?:\.[A-Z])+\b", lambda initials: initials[0].replace(".", ""), text)
    return re.findall(r"[^\W\d_]+", _unaccented(joined).lower())


def _initials(text: str) -> set[str]:
    """The acronyms that its names could go by."""
    runs = ([word[0].lower() for word in name.replace("-", " ").split() if word[0].isupper()] for name in names(text))
    return {"".join(run[a:b]) for run in runs for a in range(len(run)) for b in range(a + 2, min(len(run), a + 6) + 1)}


def _variants(part: str) -> set[str]:
    return {_root(other) for other in next((group for group in _SAME_NAMES if part in group), {part})}


def _root(word: str) -> str:
    """Kenya and Kenyan, Italy and Italian, API and APIs have one root."""
    root = _PLACE_ENDINGS.sub("", word, count=1)
    return root if len(root) >= 4 else word.removesuffix("s") if len(word) > 3 else word


def _unaccented(text: str) -> str:
    return (
        text
        if text.isascii()
        else "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    )
