"""The text that a claim is checked against, and the part of it that bears on the claim."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from drp._records import Document, Quote, Sentence
from drp._text.quantities import quantities
from drp._text.questions import points_back
from drp._text.sentences import ends_sentence
from drp._text.words import flat, terms, word_count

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


def without_connective(text: str) -> str:
    return _CONNECTIVE.sub("", text) or text


_SPELLING = re.compile(r"(?<![\w)%])[-−](?=\d)|\d+(?:[.,]\d+)*|[^\W\d_]+|[%$€£¥<>≤≥=≠+?？]")
_RAISED = re.compile(r"(?<=\d)[⁺⁻]?[⁰¹²³⁴-⁹]+")
_TASK = re.compile(r"\A\[([ x/-])\] (.*?)\.?\Z", re.DOTALL)
_LONGEST_LINE = 90  # words; text without full stops is cut into pieces of this size
_MOST_JOINED = 100  # sentences in one verbatim claim
_LONGEST_LIST = 20  # items above one, among which its lead-in is sought
_OPENING_WORDS = 4


def spelling(text: str) -> str:
    """A text's words and figures, without the case, spacing and punctuation that do not change its sense."""
    return _literal_spelling(_with_box_in_words(text))


def _literal_spelling(text: str) -> str:
    plain = unicodedata.normalize("NFKC", _RAISED.sub(r"^\g<0>", text)).casefold()
    return f" {' '.join(_SPELLING.findall(plain)).replace('−', '-')} "


def _with_box_in_words(text: str) -> str:
    """The model reads past a task's box, and takes the task for a fact."""
    return _TASK.sub(lambda task: f"The task “{task[2]}” {'was done' if task[1] == 'x' else 'is not done'}.", text)


def match_keys(text: str) -> frozenset[str]:
    """Terms, with each figure as its value."""
    figures = (f"#{quantity.value:g}" for quantity in quantities(text) if quantity.is_firm)
    return frozenset([*(term for term in terms(text) if not term.isdigit()), *figures])


@dataclass(frozen=True, eq=False)
class SourceLine:
    source: str
    document: Document
    sentence: Sentence
    text: str
    number: int  # among the lines of all the sources

    @cached_property
    def match_keys(self) -> frozenset[str]:
        return match_keys(self.text)

    def quote(self, last: "SourceLine | None" = None) -> Quote:
        return self.document.quote(self.source, self.document.between(self.sentence.start, (last or self).sentence.end))


class CitedText:
    """One or more sources, each given as its id, its text, and what it is known as (title, author)."""

    def __init__(self, sources: Sequence[tuple[str, Document, str]]) -> None:
        pieces = [
            (source, document, sentence, text)
            for source, document, _ in sources
            for sentence in document.sentences
            for text in _pieces(_with_box_in_words(sentence.text))
        ]
        self.lines = [SourceLine(*piece, number) for number, piece in enumerate(pieces)]
        self._known_as = {source: known_as for source, _, known_as in sources}
        headings = dict.fromkeys(line.sentence.heading for line in self.lines)
        self.text = "\n".join(filter(None, [*self._known_as.values(), *headings, *(line.text for line in self.lines)]))

    @cached_property
    def spelling(self) -> str:
        return spelling(self.text)

    def has_words(self, quote: str) -> bool:
        """Return whether a quote stands in the sources. One of several lines has its tasks' boxes as written."""
        return spelling(quote) in self.spelling or _literal_spelling(quote) in self._as_written

    @cached_property
    def _as_written(self) -> str:
        sentences = {(line.source, line.sentence.start): line.sentence.text for line in self.lines}
        return _literal_spelling(" ".join(sentences.values()))

    @cached_property
    def _spread(self) -> Counter[str]:
        return Counter(key for line in self.lines for key in line.match_keys)

    @cached_property
    def _spellings(self) -> list[tuple[str, str]]:
        return [(spelling(line.text), spelling(without_connective(line.text))) for line in self.lines]

    def verbatim(self, claim: str) -> Quote | None:
        """The whole sentence, or run of whole sentences, that the claim repeats."""
        wanted = spelling(claim)
        for first, spellings in zip(self.lines, self._spellings, strict=True):
            for said in spellings if wanted.strip() and self._is_edge(first.number - 1, first) else ():
                for last in self.lines[first.number : first.number + _MOST_JOINED]:
                    if last is not first:
                        said += self._spellings[last.number][0][1:]
                    if said == wanted and self._is_edge(last.number + 1, last):
                        return first.quote(last)
                    if not wanted.startswith(said) or last.source != first.source:
                        break
        return None

    def _is_edge(self, neighbour: int, line: SourceLine) -> bool:
        return not 0 <= neighbour < len(self.lines) or self.lines[neighbour].sentence is not line.sentence

    def ranked(self, claim: str) -> list[SourceLine]:
        """Lines by how much of the claim each holds, the shorter first among equals."""
        wanted = match_keys(claim)
        return sorted(self.lines, key=lambda line: (-self._worth(wanted & line.match_keys), len(line.match_keys)))

    def window(self, claim: str, ranked: Sequence[SourceLine], words: int) -> list[SourceLine]:
        """The best line, then whichever adds most of what is missing, while there is room. Best first."""
        missing, chosen, pool = set(match_keys(claim)), list[SourceLine](), list(ranked[:40])
        while pool:
            line = max(pool, key=lambda line: self._appeal(line, missing, chosen, ranked)) if chosen else pool[0]
            pool.remove(line)
            if chosen and word_count(line.text) > words:
                continue
            for addition in [line, *self._antecedent(line)]:
                if addition not in chosen and (addition is line or word_count(addition.text) <= words):
                    chosen.append(addition)
                    words -= word_count(addition.text)
                    missing -= addition.match_keys
            pool = [line for line in pool if line not in chosen]
        return chosen

    def _appeal(
        self, line: SourceLine, missing: set[str], chosen: list[SourceLine], ranked: Sequence[SourceLine]
    ) -> float:
        is_adjacent = any(abs(line.number - other.number) == 1 for other in chosen)
        return self._worth(missing & line.match_keys) + 2 / (1 + ranked.index(line)) + (0.3 if is_adjacent else 0)

    def _antecedent(self, line: SourceLine) -> list[SourceLine]:
        """Return what the line needs: the lead-in of its list, or the sentence that it points back to."""
        earlier = [
            other
            for other in self.lines[max(0, line.number - _LONGEST_LIST) : line.number]
            if other.source == line.source
        ]
        if line.sentence.form == "item":
            depth = line.document.block(line.sentence.block).depth
            outer = [other for other in earlier if other.document.block(other.sentence.block).depth < depth]
            return [other for other in outer[-1:] if other.sentence.heading == line.sentence.heading]
        return earlier[-1:] if points_back(" ".join(line.text.split()[:_OPENING_WORDS])) else []

    def _worth(self, shared: frozenset[str] | set[str]) -> float:
        return sum(1 + 0.4 * math.log(len(self.lines) / self._spread[key]) for key in sorted(shared))

    def premise(self, window: Sequence[SourceLine]) -> str:
        """Return the window as running text in the sources' own order, under their titles and headings."""
        parts = []
        for line in sorted(window, key=lambda line: line.number):
            labels = [self._known_as[line.source].partition("\n")[0], line.sentence.heading]
            parts += [*(f"{label}:" for label in labels if label), self._in_full(line)]
        return flat(" ".join(dict.fromkeys(parts)))

    def _in_full(self, line: SourceLine) -> str:
        """An item or row has no full stop, and would run into the next."""
        return line.text if ends_sentence(line.text) or line.text.endswith((":", ",", ";")) else f"{line.text}."


def _pieces(text: str) -> list[str]:
    words = text.split()
    if len(words) <= 1.5 * _LONGEST_LINE:
        return [text]
    return [" ".join(words[at : at + _LONGEST_LINE]) for at in range(0, len(words) - 20, _LONGEST_LINE - 20)]
