"""Names and noun phrases, found by their shape."""

import re
from collections.abc import Iterator

from drp._text.lexicon import ASKING_WORDS, PLAIN_WORDS, STOP_WORDS, is_verb, wordset

_TOKEN = re.compile(r"[^\W_]+(?:[-'’./+&][^\W_]+)*\+*|[^\w\s]")
_POSSESSIVE = re.compile(r"['’]s$")
_BEFORE_NOUNS = wordset("a an the of in for on with about is are do does")
_ING_NOUNS = wordset("learning computing training understanding thinking writing teaching building")
_LY_NOUNS = wordset("family supply assembly anomaly monopoly")
_FILLERS = STOP_WORDS | ASKING_WORDS | PLAIN_WORDS
_NAME_JOINTS = {"of", "the", "for", "de", "van", "von", "&"}


def tokens(text: str) -> list[str]:
    """Return the text's words and punctuation marks."""
    return _TOKEN.findall(text)


def _is_name(token: str, opens_sentence: bool = False) -> bool:
    """Return whether a token is written like a name. At the start of a sentence, one capital says nothing."""
    if token.lower() in STOP_WORDS and not (token.isupper() and len(token) > 1):
        return False
    return any(c.isupper() for c in token[1:]) or (token[0].isupper() and not opens_sentence)


def names(text: str) -> list[str]:
    """Return the runs of capitalised words, such as "Bank of England". A possessive ends a name."""
    found: list[list[str]] = [[]]
    parts = tokens(text)
    for i, token in enumerate(parts):
        opens = i == 0 or parts[i - 1] in '.!?:;"“'
        following = parts[i + 1] if i + 1 < len(parts) else "."
        # "New York is" opens with a name, and "Visit York" does not.
        is_only_first = opens and (is_verb(token.lower()) or not _is_name(following))
        if _is_name(token, is_only_first):
            found[-1].append(_POSSESSIVE.sub("", token))
            if found[-1][-1] != token:
                found.append([])
        elif found[-1] and token in _NAME_JOINTS and _is_name(following):
            found[-1].append(token)
        elif found[-1]:
            found.append([])
    return list(dict.fromkeys(" ".join(name) for name in found if name))


def noun_phrases(text: str) -> list[str]:
    """Return the runs of words between the small words and the verbs. Rough, and only used where rough will do."""
    return list(dict.fromkeys(" ".join(run) for run in _runs(tokens(text)) if run))


def _runs(parts: list[str]) -> Iterator[list[str]]:
    run: list[str] = []
    for i, token in enumerate(parts):
        word = _POSSESSIVE.sub("", token)
        before = parts[i - 1].lower() if i else "."
        if _is_name(word, before == ".") or not _ends_phrase(word.lower(), before, bool(run)):
            run.append(word)
            if word == token:
                continue
        yield run
        run = []
    yield run


def _ends_phrase(word: str, before: str, inside: bool) -> bool:
    if not word[0].isalnum() or word in _FILLERS or "'" in word or "’" in word:
        return True
    if "-" in word:
        return False
    if word.endswith("ly") and word not in _LY_NOUNS:
        return True
    if word.endswith("ing") and word not in _ING_NOUNS:
        return is_verb(word[:-3]) or is_verb(word[:-3] + "e")
    return is_verb(word) and (inside or before not in _BEFORE_NOUNS)
