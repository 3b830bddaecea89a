"""The terms of a text that is not English, and how many of a question's another text holds."""

import re
import unicodedata
from functools import cache, lru_cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

from drp._text.language import LANGUAGE_PROFILES, UNSPACED_LANGUAGES
from drp._text.words import UNSPACED_RUN

SHORTEST_PART = 4  # letters of a compound's part; shorter ones turn up inside words by chance
# Hiragana spell endings and particles, so without them the forms of a word are alike.
_HIRAGANA = "[\u3040-\u309f]+"
_GERMAN_VERB = re.compile("(?:ge)?(.{3,}?)e?t")  # the stemmer leaves "kostet" and "gebaut" as they are
_PARTIAL_CREDIT = 0.4  # for a character that is there, but in another word


@lru_cache(maxsize=8_000)
def stems(text: str, language: str) -> tuple[str, ...]:
    """Return a text's terms. Chinese and Japanese mark no words, so each character and each pair of them is a term."""
    found, runs = _stems_and_runs(text, language)
    for run in runs:
        found += run
        found += [run[n : n + 2] for n in range(len(run) - 1)]
    return tuple(found)


def content_words(text: str, language: str) -> list[str]:
    """Return the words that carry meaning, as they are spelt."""
    return [word for word in re.findall(r"[\w'’-]+", _without_fillers(text, language)) if stems(word, language)]


def compound_parts(stem: str) -> list[str]:
    """Return every beginning and end of a stem that could be a word. There is no dictionary to say which are."""
    verb = _GERMAN_VERB.fullmatch(stem)
    parts = [verb[1]] if verb else []
    for size in range(SHORTEST_PART, len(stem) - 2):
        parts += [stem[:size], stem[-size:]]
    return list(dict.fromkeys(parts))


def share_held(phrase: str, text: str, language: str) -> float:
    """Return the share of the phrase's words that the text has in some form."""
    present = frozenset(stems(text, language))
    wanted, runs = _stems_and_runs(phrase, language)
    credits = [_stem_credit(stem, present, language) for stem in dict.fromkeys(wanted)]
    for run in runs:
        credits += [_character_credit(run, n, present) for n in range(len(run))]
    return sum(credits) / len(credits) if credits else 0.0


def _stem_credit(stem: str, present: frozenset[str], language: str) -> float:
    if stem in present:
        return 1.0
    if not LANGUAGE_PROFILES[language].compounds:
        return 0.0
    if len(stem) >= SHORTEST_PART and any(stem in other for other in present):
        return 1.0
    return min(1.0, sum(len(part) for part in compound_parts(stem) if part in present) / len(stem))


def _character_credit(run: str, n: int, present: frozenset[str]) -> float:
    """Return full credit where the run's nth character is present together with a neighbour."""
    starts = (max(0, n - 1), min(n, max(0, len(run) - 2)))
    if any(run[start : start + 2] in present for start in starts):
        return 1.0
    return _PARTIAL_CREDIT if run[n] in present else 0.0


def _stems_and_runs(text: str, language: str) -> tuple[list[str], list[str]]:
    """Return the stems of the words between spaces, and the runs of characters that have no spaces."""
    text = _without_fillers(unicodedata.normalize("NFKC", text), language)
    return _analyzer(language).analyze(UNSPACED_RUN.sub(" ", text)), UNSPACED_RUN.findall(text)


def _without_fillers(text: str, language: str) -> str:
    return _fillers(language).sub(" ", text) if language in UNSPACED_LANGUAGES else text


@cache
def _fillers(language: str) -> re.Pattern[str]:
    profile = LANGUAGE_PROFILES[language]
    longest_first = sorted(profile.asking | profile.fillers, key=lambda word: (-len(word), word))
    return re.compile("|".join([*longest_first, _HIRAGANA]))


@cache
def _analyzer(language: str) -> TextAnalyzer:
    profile = LANGUAGE_PROFILES[language]
    builder = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.remove_long(60)).filter(Filter.lowercase())
    builder = builder.filter(Filter.custom_stopword(sorted(profile.asking | profile.fillers)))
    if profile.stemmer:
        builder = builder.filter(Filter.stopword(profile.stemmer)).filter(Filter.stemmer(profile.stemmer))
    return builder.filter(Filter.ascii_fold()).build()
