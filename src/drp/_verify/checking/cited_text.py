"""The text that a claim is checked against, as lines that can be ranked, quoted and joined into a premise."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from drp._records import Document, Quote, Sentence
from drp._text.quantities import quantities
from drp._text.sentences import ends_sentence
from drp._text.words import flat, terms

# Openers that only tie a sentence to the one before. Without them it says the same.
_CONNECTIVE = re.compile(
    r"^(?:(?:however|thus|therefore|hence|so|also|moreover|furthermore|additionally|in addition|meanwhile|still"
    r"|yet|finally|lastly|secondly|second|thirdly|third|firstly|first|similarly|likewise|indeed|in fact"
    r"|of course|basically|nevertheless|nonetheless|consequently|as a result|in other words|that said|now"
    r"|well|again|plus|besides|in contrast|by contrast|on the other hand|conversely|overall|importantly"
    r"|unfortunately|fortunately|interestingly|as such|in short|in summary|in conclusion|ultimately), "
    r"|(?:but|and|yet|thus|therefore|however(?! (?:much|many|you|we)\b)) |(?:note|nb|tl;?dr)[:;] "
    r"|(?:it is important to |it's important to )?note that )+",
    re.IGNORECASE,
)
_SPELLING = re.compile(r"(?<![\w)%])[-−](?=\d)|\d+(?:[.,]\d+)*|[^\W\d_]+|[%$€£¥<>≤≥=≠+?？]")
_EXPONENT = re.compile(r"(?<=\d)[⁺⁻]?[⁰¹²³⁴-⁹]+")
_TASK = re.compile(r"\A\[([ x/-])\] (.*?)\.?\Z", re.DOTALL)
_PIECE_WORDS, _PIECE_OVERLAP = 90, 20  # text without full stops is cut into such pieces
_MOST_JOINED = 100  # sentences in one verbatim claim
_IDF_WEIGHT = 0.4


def normalise(text: str) -> str:
    """Return a text's words and figures, without the case, spacing and punctuation that do not change its sense."""
    return _literal_spelling(_with_box_in_words(text))


def _literal_spelling(text: str) -> str:
    plain = unicodedata.normalize("NFKC", _EXPONENT.sub(r"^\g<0>", text)).casefold()
    return f" {' '.join(_SPELLING.findall(plain)).replace('−', '-')} "


def _with_box_in_words(text: str) -> str:
    """Spell out a task's checkbox. The model would read past it, and take the task for a fact."""
    return _TASK.sub(lambda task: f"The task “{task[2]}” {'was done' if task[1] == 'x' else 'is not done'}.", text)


def match_keys(text: str) -> frozenset[str]:
    """Return what a claim and a line are matched by: their terms, and each figure as its value."""
    figures = (f"#{quantity.value:g}" for quantity in quantities(text) if quantity.is_firm)
    return frozenset([*(term for term in terms(text) if not term.isdigit()), *figures])


@dataclass(frozen=True, eq=False)
class SourceLine:
    """A sentence of a source, or a piece of a very long one."""

    source: str
    document: Document
    sentence: Sentence
    text: str
    number: int  # among the lines of all the sources

    @cached_property
    def match_keys(self) -> frozenset[str]:
        return match_keys(self.text)

    def quote(self, last: "SourceLine | None" = None) -> Quote:
        """Return the text from this line to `last`, or this line alone if `last` stands before it in the source."""
        end = max(self.sentence.end, (last or self).sentence.end)
        return self.document.quote(self.source, self.document.between(self.sentence.start, end))


class CitedText:
    """The lines of one or more sources, each given as (id, document, what it is known as: title and author)."""

    def __init__(self, sources: Sequence[tuple[str, Document, str]]) -> None:
        self.lines: list[SourceLine] = []
        for source, document, _ in sources:
            for sentence in document.sentences:
                for text in _pieces(_with_box_in_words(sentence.text)):
                    self.lines.append(SourceLine(source, document, sentence, text, len(self.lines)))
        self._known_as = {source: known_as for source, _, known_as in sources}
        headings = dict.fromkeys(line.sentence.heading for line in self.lines)
        self.text = "\n".join(filter(None, [*self._known_as.values(), *headings, *(line.text for line in self.lines)]))

    @cached_property
    def spelling(self) -> str:
        return normalise(self.text)

    def has_words(self, quote: str) -> bool:
        """Return whether a quote stands in the sources. One of several lines has its tasks' boxes as written."""
        return normalise(quote) in self.spelling or _literal_spelling(quote) in self._as_written

    @cached_property
    def _as_written(self) -> str:
        sentences = {(line.source, line.sentence.start): line.sentence.text for line in self.lines}
        return _literal_spelling(" ".join(sentences.values()))

    @cached_property
    def _line_counts(self) -> Counter[str]:
        return Counter(key for line in self.lines for key in line.match_keys)

    @cached_property
    def _spellings(self) -> list[tuple[str, str]]:
        return [(normalise(line.text), normalise(_CONNECTIVE.sub("", line.text) or line.text)) for line in self.lines]

    def verbatim(self, claim: str) -> Quote | None:
        """Return the whole sentence, or run of whole sentences, that the claim repeats."""
        wanted = normalise(claim)
        for first, spellings in zip(self.lines, self._spellings, strict=True):
            if not (wanted.strip() and self._is_edge(first.number - 1, first)):
                continue
            for joined in spellings:  # with the line's connective, and without
                for last in self.lines[first.number : first.number + _MOST_JOINED]:
                    if last is not first:
                        joined += self._spellings[last.number][0][1:]
                    if joined == wanted and self._is_edge(last.number + 1, last):
                        return first.quote(last)
                    if not wanted.startswith(joined) or last.source != first.source:
                        break
        return None

    def _is_edge(self, neighbour: int, line: SourceLine) -> bool:
        """Return whether the line is the end of its sentence on the side of the line numbered `neighbour`."""
        return not 0 <= neighbour < len(self.lines) or self.lines[neighbour].sentence is not line.sentence

    def ranked(self, claim: str) -> list[SourceLine]:
        """Return the lines by how much of the claim each holds, the shorter first among equals."""
        wanted = match_keys(claim)
        return sorted(self.lines, key=lambda line: (-self.weight(wanted & line.match_keys), len(line.match_keys)))

    def weight(self, keys: Iterable[str]) -> float:
        """Return the weight of these match keys: 1 for each, and more for one that few lines have."""
        return sum(1 + _IDF_WEIGHT * math.log(len(self.lines) / self._line_counts[key]) for key in sorted(keys))

    def premise(self, window: Sequence[SourceLine]) -> str:
        """Return the window as running text in the sources' own order, under their titles and headings."""
        parts = []
        for line in sorted(window, key=lambda line: line.number):
            labels = [self._known_as[line.source].partition("\n")[0], line.sentence.heading]
            parts += [f"{label}:" for label in labels if label]
            # An item or row has no full stop, and would run into the next.
            is_closed = ends_sentence(line.text) or line.text.endswith((":", ",", ";"))
            parts.append(line.text if is_closed else f"{line.text}.")
        return flat(" ".join(dict.fromkeys(parts)))


def _pieces(text: str) -> list[str]:
    """Return a sentence whole, or in overlapping pieces if it is too long for a premise."""
    words = text.split()
    if len(words) <= 1.5 * _PIECE_WORDS:
        return [text]
    starts = range(0, len(words) - _PIECE_OVERLAP, _PIECE_WORDS - _PIECE_OVERLAP)
    return [" ".join(words[start : start + _PIECE_WORDS]) for start in starts]
