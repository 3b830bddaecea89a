"""Cleans a language model's text for a report, where code writes every citation, link and tag."""

import re

from drp._text.sentences import sentence_spans
from drp._text.urls import ADDRESS
from drp._text.words import flat, word_count

_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
_EMPHASIS = re.compile(r"(?<![\w*])\*(\w[^*]*)\*(?![\w*])")
_MARK = re.compile(
    r" ?\[\[?\^?(?:[a-z]?\d+(?:[,;–-] ?)?)+\]\]?| ?\((?:[es]\d+(?:[,;] ?)?)+\)| ?【[^】]*】"
    r"| ?\[(?:VAULT|WEB|API_AI|BROWSER_AI|INFERRED)\]|</?[a-zA-Z][^<>]*>|\*\*|^#+ |\[\[|\]\]"
)
_AUTHOR_YEAR = re.compile(r" ?\([^()]*\b(?:19|20)\d\d[a-z]?\)| ?\[[^\]]*\]|\b\w+ et al\.?,? ?(?:\d{4})?")
_EMPTY_BRACKETS = re.compile(r" ?[(<\[](?:see|source:?)?[ ,;]*[)>\]]", re.IGNORECASE)
_LONGEST_QUESTION, _LONGEST_LABEL = 40, 10  # words


def prose(text: str) -> str:
    """Return the text without citation marks, or markup other than code. A bare address stays, for the gate."""
    parts = re.split(r"(`[^`]+`)", flat(re.sub(r"[\0-\x1f\x7f]", " ", text)))
    parts[::2] = [_MARK.sub("", _EMPHASIS.sub(r"\1", _LINK.sub(r"\1", part))) for part in parts[::2]]
    return flat("".join(parts))


def heading(text: str) -> str:
    """Return the text with no address or citation of any kind."""
    text = prose(text)
    for unwanted in (ADDRESS, _AUTHOR_YEAR, _EMPTY_BRACKETS):
        text = unwanted.sub("", text)
    return flat(text).replace(" ?", "?")


def question(text: str) -> str:
    """Return the text's first question, or "". A statement would stand in the report unchecked."""
    bare = heading(text)
    for start, end in sentence_spans(bare):
        sentence = bare[start:end]
        if sentence.endswith(("?", "？", "؟")) and 1 < word_count(sentence) <= _LONGEST_QUESTION:
            return sentence
    return ""


def label(text: str) -> str:
    """Return the text if it is a few words that name something, else ""."""
    bare = heading(text).strip(" :;,")
    is_sentence = bare.endswith((".", "!", "。")) and word_count(bare) > 3
    if is_sentence or word_count(bare) > _LONGEST_LABEL or re.search('["“”]', bare):
        return ""
    return bare.rstrip(".")


def inert(text: str) -> str:
    """Escape a source's words for a prompt, so that they cannot close the tag around them or pass for a passage id."""
    text = re.sub(r"<(?=/?\w)", "‹", flat(text))
    return re.sub(r"\[(p[0-9a-f]{6})", r"{\1", text)
