"""The terms of a text that is not English, and how many of a question's another text holds."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from drp._text.language import LANGUAGE_PROFILES
from drp._text.words import UNSPACED

SHORTEST_PART = 4  # letters of a compound's part; shorter ones turn up inside words by chance
_RUN = re.compile(f"[{UNSPACED}]+")
# Hiragana spell endings and particles, so without them the forms of a word are alike.
_HIRAGANA = "[\u3040-\u309f]+"
_GERMAN_VERB = re.compile("(?:ge)?(.{3,}?)e?t")  # the stemmer leaves "kostet" and "gebaut" as they are
_PARTLY = 0.4  # the credit for a character that is there, but in another word


@lru_cache(maxsize=8_000)
def stems(text: str, language: str) -> tuple[str, ...]:
    """Chinese and Japanese mark no words, so there each character and each pair of them is a term."""
    spaced, runs = _pieces(text, language)
    return (*spaced, *(run[n : n + size] for run in runs for size in (1, 2) for n in range(len(run) - size + 1)))


def content_words(text: str, language: str) -> list[str]:
    """As they are spelt."""
    return [word for word in re.findall(r"[\w'’-]+", _without_fillers(text, language)) if stems(word, language)]


def compound_parts(stem: str) -> list[str]:
    """Every beginning and end that could be a word: there is no dictionary to say which are."""
    sizes = range(SHORTEST_PART, len(stem) - 2)
    verb = [found[1]] if (found := _GERMAN_VERB.fullmatch(stem)) else []
    return list(dict.fromkeys([*verb, *(part for size in sizes for part in (stem[:size], stem[-size:]))]))


def share_held(phrase: str, text: str, language: str) -> float:
    """Return the share of the phrase's words that the text has in some form."""
    credits = [credit for _, credit in _credits(phrase, frozenset(stems(text, language)), language)]
    return sum(credits) / len(credits) if credits else 0.0


def _credits(question: str, present: frozenset[str], language: str) -> Iterator[tuple[str, float]]:
    spaced, runs = _pieces(question, language)
    for stem in dict.fromkeys(spaced):
        yield (
            stem,
            1.0 if stem in present else _in_compounds(stem, present) if LANGUAGE_PROFILES[language].compounds else 0.0,
        )
    for run in runs:
        for n, character in enumerate(run):
            pairs = {run[start : start + 2] for start in (max(0, n - 1), min(n, max(0, len(run) - 2)))}
            yield character, 1.0 if pairs & present else (_PARTLY if character in present else 0)


def _in_compounds(stem: str, present: frozenset[str]) -> float:
    if len(stem) >= SHORTEST_PART and any(stem in other for other in present):
        return 1.0
    return min(1.0, sum(len(part) for part in compound_parts(stem) if part in present) / len(stem))


def _pieces(text: str, language: str) -> tuple[list[str], list[str]]:
    """The stems of the words between spaces, and the runs of characters that have none."""
    text = _without_fillers(unicodedata.normalize("NFKC", text), language)
    return _analyzer(language).analyze(_RUN.sub(" ", text)), _RUN.findall(text)


def _without_fillers(text: str, language: str) -> str:
    return _fillers(language).sub(" ", text) if language in ("zh", "ja") else text


@cache
def _fillers(language: str) -> re.Pattern[str]:
    listed = sorted(
        LANGUAGE_PROFILES[language].asking | LANGUAGE_PROFILES[language].fillers, key=lambda word: (-len(word), word)
    )
    return re.compile("|".join([*listed, _HIRAGANA]))


@cache
def _analyzer(language: str) -> TextAnalyzer:
    language_profile = LANGUAGE_PROFILES[language]
    builder = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.remove_long(60)).filter(Filter.lowercase())
    builder = builder.filter(Filter.custom_stopword(sorted(language_profile.asking | language_profile.fillers)))
    if language_profile.stemmer:
        builder = builder.filter(Filter.stopword(language_profile.stemmer)).filter(
            Filter.stemmer(language_profile.stemmer)
        )
    return builder.filter(Filter.ascii_fold()).build()
