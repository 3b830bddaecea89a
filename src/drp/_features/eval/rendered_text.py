"""A report as its reader sees it: words, without markup."""

import html
import re
from collections.abc import Sequence

from drp._text.wikilinks import with_labels
from drp._text.words import composed

_REPEAT_WORDS = 8  # shorter runs recur in ordinary prose
_FRONTMATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
_MARKUP = re.compile(
    r"""
    \]\( [^\s)]* \)  # a link's target
    | \[\^ \w+ \]  # a footnote's mark
    | \[! [\w-]+ \]  # a callout's kind
    | </? (?:b|br|em|i|mark|strong|sub|sup) >
    """,
    re.VERBOSE,
)
_FENCE_LANGUAGE = re.compile(r"(?<=```)[^\s`]+$", re.MULTILINE)


def letters(text: str) -> str:
    """Return only the letters and digits of a text."""
    return re.sub(r"[\W_]", "", html.unescape(text))


def visible_words(markdown: str) -> list[str]:
    """Return the words that rendered Markdown shows, in lower case and without punctuation."""
    body = _FRONTMATTER.sub("", composed(markdown))
    body = _MARKUP.sub(" ", with_labels(body))
    words = [letters(token) for token in body.lower().split()]
    return [word for word in words if word]


def shows(words: Sequence[str], phrase: str) -> bool:
    """Return whether a phrase stands in these visible words. Spaces are ignored, since markup can split a word."""
    return "".join(visible_words(phrase)) in "".join(words)


def count_shown(markdown: str, texts: Sequence[str]) -> int:
    """Return how many of the texts stand in a report, whatever markup lies within them."""
    as_written = letters(markdown)
    words = visible_words(_FENCE_LANGUAGE.sub("", markdown))
    return sum(letters(text) in as_written or shows(words, _FENCE_LANGUAGE.sub("", text)) for text in texts)


def unrepeated_share(words: Sequence[str]) -> float:
    """Return the share of runs of eight words that do not repeat an earlier run."""
    ngrams = [" ".join(words[end - _REPEAT_WORDS : end]) for end in range(_REPEAT_WORDS, len(words) + 1)]
    return len(set(ngrams)) / len(ngrams) if ngrams else 0.0
