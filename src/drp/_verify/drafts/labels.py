"""Rules for headings and a table's labels. No checker reads one alone, so it may only name a topic."""

import re
from itertools import pairwise

from drp._text import cleaning
from drp._text.lexicon import AUXILIARIES, DETERMINERS, QUESTION_WORDS, THIRD_PERSON_VERBS, is_past
from drp._text.words import word_count, words
from drp._verify.checking.rules import firm_figures
from drp._verify.inferences import find_addition
from drp._verify.vocabulary import Vocabulary

_COUNT = re.compile(r"\b(?:two|three|four|five|six|seven|eight|nine|ten)\b")
_MOST_NEW_WORDS = 2  # of a topic that names nobody


def topic_label(text: str, vocabulary: Vocabulary) -> str:
    """Return the label, or nothing if it could assert something."""
    label = cleaning.label(text)
    if not words(label) or is_statement(label):
        return ""
    uncounted = _COUNT.sub("", label.lower())
    # Where every word has a capital, a capital shows no name.
    is_title_case = all(word[0].isupper() for word in words(label) if len(word) > 3)
    if find_addition(uncounted, vocabulary.text):
        return ""
    if not is_title_case and find_addition(_COUNT.sub("", label), vocabulary.text) == "a name":
        return ""
    new_words = vocabulary.new_words(uncounted)
    if not vocabulary.names_in(label):
        opens_with_participle = any(map(is_past, words(uncounted)[:1]))
        is_verdict = opens_with_participle and bool(new_words) and word_count(label) > 2
        return "" if is_verdict or len(new_words) > _MOST_NEW_WORDS else label
    has_amount = any(not figure.is_year for figure in firm_figures(uncounted))
    is_presuming = uncounted.startswith("why ") and not AUXILIARIES.isdisjoint(words(uncounted))
    return "" if new_words or has_amount or is_presuming else label


def is_statement(label: str) -> bool:
    """Return whether a label has a finite verb, and is no question."""
    said = [word.lower() for word in words(label)]
    if not said or said[0] in QUESTION_WORDS | {"whether", "if"} or label.endswith("?"):
        return False
    inner = [word for before, word in pairwise(said[:-1]) if before not in DETERMINERS]
    return not AUXILIARIES.isdisjoint(said) or any(word in THIRD_PERSON_VERBS or is_past(word) for word in inner)
