"""Words, and the terms that search and comparison reduce them to."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

from drp._text.lexicon import ASKING_WORDS, STOP_WORDS

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese
UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_WORD = re.compile(r"[^\W_]+(?:['’-][^\W_]+)*")
# The stemmer leaves the plural on an acronym: "CRDTs", "APIs".
_ACRONYM_PLURAL = re.compile(r"\b([A-Z]{2,}|[b-df-hj-np-tv-xz]{3,})s\b")
_ANALYZER = (
    TextAnalyzerBuilder(Tokenizer.simple())
    .filter(Filter.remove_long(60))
    .filter(Filter.lowercase())
    .filter(Filter.custom_stopword(sorted(STOP_WORDS)))
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)


def flat(text: str) -> str:
    """Return the text on one line, with single spaces and composed accents."""
    return composed(on_one_line(text))


def on_one_line(text: str) -> str:
    return " ".join(text.split())


def composed(text: str) -> str:
    """Return the text in NFC. macOS often saves "é" as an "e" and an accent, which compares as different."""
    return unicodedata.normalize("NFC", text)


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def word_count(text: str) -> int:
    """Return the number of words between spaces. In a script without spaces, two characters count as a word."""
    unspaced = 0 if text.isascii() else sum(map(len, UNSPACED_RUN.findall(text)))
    return len(text.split()) + unspaced // 2


def terms(text: str) -> list[str]:
    """Return the stems of the words that carry meaning, in order."""
    if not text.isascii():
        text = UNSPACED_RUN.sub(_character_pairs, unicodedata.normalize("NFKC", text))
    return _ANALYZER.analyze(_ACRONYM_PLURAL.sub(r"\1", text))


def _character_pairs(run: re.Match[str]) -> str:
    pairs = [run[0][i : i + 2] for i in range(max(1, len(run[0]) - 1))]
    return f" {' '.join(pairs)} "


@lru_cache(maxsize=20_000)
def term_set(text: str) -> frozenset[str]:
    return frozenset(terms(text))


@lru_cache(maxsize=2_000)
def subject_terms(question: str) -> frozenset[str]:
    """Return the terms that say what a question is about, without those that only do the asking."""
    return term_set(_WORD.sub(lambda word: "" if word[0].lower() in ASKING_WORDS else word[0], question))


def uses_cue(text: str, cues: Iterable[str]) -> bool:
    """Return whether the text holds one of the cues: a word in any of its forms, or a phrase as it stands."""
    return any(_holds_cue(text, cue) for cue in cues)


def _holds_cue(text: str, cue: str) -> bool:
    if " " in cue or not term_set(cue):
        return _spaced_words(cue) in _spaced_words(text)
    return term_set(cue) <= term_set(text)


@lru_cache(maxsize=20_000)
def _spaced_words(text: str) -> str:
    lowered = text.lower().replace("’", "'")
    return f" {' '.join(words(lowered))} "


def holds_phrase(text: str, phrase: str) -> bool:
    """Return whether the phrase's terms stand in the text together and in order."""
    return f" {' '.join(terms(phrase))} " in f" {' '.join(terms(text))} "


def overlap(a: frozenset[str], b: frozenset[str]) -> float:
    """Return the share of all their terms that two texts have in common (the Jaccard index)."""
    return len(a & b) / len(a | b) if a or b else 0.0


def byline(authors: Sequence[str]) -> str:
    """Return a paper's authors as a bibliography names them."""
    if len(authors) > 3:
        return f"{authors[0]} et al."
    return "; ".join(authors) if any("," in name for name in authors) else listed(authors)


def counted(number: int, noun: str, plural: str = "") -> str:
    """Return a number with its noun: "1 note", "1,200 notes"."""
    plural = plural or f"{noun}s"
    return f"{number:,} {noun if number == 1 else plural}"


def listed(items: Sequence[str], conjunction: str = "and") -> str:
    """Return the items as prose: "a, b and c"."""
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)


def capitalised(text: str) -> str:
    """Return the text with a capital first letter, unless its first word has a spelling of its own, like "iPhone"."""
    first = text.split(" ", 1)[0]
    return text[:1].upper() + text[1:] if first.islower() and first[0].isascii() else text


def shortened(text: str, characters: int) -> str:
    if len(text) <= characters:
        return text
    return text[:characters].rsplit(" ", 1)[0].rstrip(",;:") + "…"
