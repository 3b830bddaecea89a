"""A model's words made fit for a report: code writes every citation, link and tag."""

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
    """Without citation marks, or markup other than code. A bare address stays, for the gate to check."""
    parts = re.split(r"(`[^`]+`)", flat(re.sub(r"[\0-\x1f\x7f]", " ", text)))
    parts[::2] = [_MARK.sub("", _EMPHASIS.sub(r"\1", _LINK.sub(r"\1", part))) for part in parts[::2]]
    return flat("".join(parts))


def heading(text: str) -> str:
    """With no address or citation of any kind."""
    return flat(_EMPTY_BRACKETS.sub("", _AUTHOR_YEAR.sub("", ADDRESS.sub("", prose(text))))).replace(" ?", "?")


def question(text: str) -> str:
    """One question, or nothing: a statement would stand in the report unchecked."""
    bare = heading(text)
    asked = [bare[a:b] for a, b in sentence_spans(bare) if bare[a:b].endswith(("?", "？", "؟"))]
    return next((each for each in asked if 1 < word_count(each) <= _LONGEST_QUESTION), "")


def label(text: str) -> str:
    """A few words that name something, or nothing."""
    bare = heading(text).strip(" :;,")
    is_sentence = bare.endswith((".", "!", "。")) and word_count(bare) > 3
    return "" if is_sentence or word_count(bare) > _LONGEST_LABEL or re.search('["“”]', bare) else bare.rstrip(".")


def inert(text: str) -> str:
    """A source's words for a prompt, unable to close the tag around them or to pass for an evidence id."""
    return re.sub(r"\[(p[0-9a-f]{6})", r"{\1", re.sub(r"<(?=/?\w)", "‹", flat(text)))
