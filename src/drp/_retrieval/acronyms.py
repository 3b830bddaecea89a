"""Reads an acronym of a query as the sources spell it out, and a spelt-out term as their acronym."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from drp._models import Models
from drp._records import Query
from drp._retrieval.corpus import Corpus
from drp._retrieval.matching import Matcher
from drp._retrieval.weights import FIRST_STAGE, POOL
from drp._text.language import ENGLISH
from drp._text.lexicon import STOP_WORDS, is_verb, wordset
from drp._text.phrases import tokens
from drp._text.words import words

_ACRONYM = re.compile(r"([A-Z]{2,6})s?")
_LONGEST = 6  # letters
_JOINTS = wordset("of and for the on")  # which an acronym may spell or skip
_SYNONYM = 0.35  # cosine of an acronym and a phrase; phrases that only share its letters stay below 0.3
_PASSAGES_READ = 20  # in search of an acronym


class Expansion(NamedTuple):
    """A run of words, with the acronym that its initials spell."""

    text: str
    acronym: str
    opens: bool  # whether a noun phrase may start with it
    is_whole: bool  # whether one may also end with it


def acronym_readings(corpus: Corpus, query: Query, models: Models) -> Iterator[dict[str, str]]:
    """Yield each way to reword the query, as its own words and what to put for them. The likeliest come first."""
    matcher = Matcher(corpus, query, models)
    asked = query.intent or query.text
    for word in dict.fromkeys(words(asked)):
        if acronym := _as_acronym(word, corpus, models):
            yield from ({word: phrase} for phrase in _spelt_out(acronym, asked, matcher, models))
    for phrase in sorted(_expansions_in(asked), key=lambda phrase: -len(phrase.acronym)):
        uses = " ".join(_uses(phrase.acronym, matcher))
        if uses and phrase.acronym not in asked and _stands_for(phrase, uses, models, is_likely=phrase.opens):
            yield {phrase.text: phrase.acronym}


def _expansions_in(text: str) -> Iterator[Expansion]:
    """Yield every run of words that could be abbreviated, with its initials."""
    parts = [".", *tokens(text), "."]
    for start in range(1, len(parts)):
        for end in range(start, min(start + _LONGEST, len(parts))):
            last = parts[end].lower()
            if end > start and last in _JOINTS:
                continue
            if not last[0].isalpha() or last in STOP_WORDS:
                break
            run = parts[start : end + 1]
            has_verb = any(word.endswith("s") and is_verb(word) for word in run[:-1])
            opens = _is_boundary(parts[start - 1]) and not has_verb
            for letters in _acronyms(run):
                yield Expansion(" ".join(run), letters, opens, opens and _is_boundary(parts[end + 1]))


def _is_boundary(token: str) -> bool:
    word = token.lower()
    return not word[0].isalpha() or word in STOP_WORDS or word.endswith("ly") or is_verb(word)


def _acronyms(run: list[str]) -> list[str]:
    spelt = re.split(r"[- ]", " ".join(run))
    both = [_initials(spelt), _initials([word for word in spelt if word not in _JOINTS])]
    return [letters for letters in dict.fromkeys(both) if len(letters) > 1]


def _initials(spelt: list[str]) -> str:
    return "".join(word[:1] for word in spelt).upper()


def _as_acronym(word: str, corpus: Corpus, models: Models) -> str:
    """Return a word's letters if it is in capitals, or is short and unknown to the sources and the language."""
    if match := _ACRONYM.fullmatch(word):
        return match[1]
    is_short = word.isalpha() and word.islower() and 3 <= len(word) <= _LONGEST and word not in STOP_WORDS
    if not (is_short and models.embedder):
        return ""
    is_known = models.embedder.knows(word) or corpus.keywords.frequency(word)
    return "" if is_known else word.upper()


def _spelt_out(acronym: str, asked: str, matcher: Matcher, models: Models) -> Iterator[str]:
    """Yield phrases with these initials: beside the acronym, in the titles, and in the passages near the query."""
    candidates = list(map(matcher.text, matcher.candidates([asked], FIRST_STAGE)))
    titles = "\n.\n".join(matcher.corpus.keywords.titles([ENGLISH]).values())
    near = [*_uses(acronym, matcher), titles, *candidates[:POOL]]
    seen = set()
    for place, text in enumerate([*near, *candidates[POOL:]]):
        for phrase in _expansions_in(text):
            is_new = phrase.acronym == acronym and phrase.text.lower() not in seen
            if is_new and _stands_for(phrase, text, models, is_likely=phrase.is_whole and place < len(near)):
                seen.add(phrase.text.lower())
                yield phrase.text


def _uses(acronym: str, matcher: Matcher) -> list[str]:
    """Return the passages that have the acronym in capitals, with the names that they are found under."""
    keywords = matcher.corpus.keywords
    if not keywords.frequency(acronym):
        return []
    keys = keywords.holding(acronym, "", _PASSAGES_READ, in_title=True) | keywords.holding(acronym, "", _PASSAGES_READ)
    found = map(matcher.passage, matcher.admitted(keys))
    texts = [f"{work.labels(passage)}\n{passage.text}".replace("\n", " . ") for work, passage in found]
    return [text for text in texts if re.search(rf"\b{acronym}s?\b", text)]


def _stands_for(phrase: Expansion, context: str, models: Models, is_likely: bool) -> bool:
    """Return whether a phrase is what its acronym means.

    Initials often match by chance, so it takes a definition, a name, a noun phrase or a synonym.
    """
    text, acronym = re.escape(phrase.text), phrase.acronym
    if acronym in phrase.text:
        return False
    if re.search(rf"{text}s? \({acronym}s?\)|\b{acronym}s? \({text}", context, re.IGNORECASE):
        return True
    is_name = all(word[0].isupper() or word in _JOINTS for word in phrase.text.split())
    if len(acronym) > 2 and (is_name or is_likely):
        return True
    if not (models.embedder and phrase.opens):
        return False
    short, long = models.embedder.embed([acronym, phrase.text])
    return bool(short @ long >= _SYNONYM)
