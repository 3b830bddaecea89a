"""Tells a report's reference entries from its prose, and finds the entry that a marker means."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from drp._documents.blocks import REFERENCES
from drp._features.audit.blocks import Leaf
from drp._features.audit.citations import (
    FILE_ENDING,
    RAISED_DIGITS,
    Citation,
    Mark,
    Piece,
    count_words,
    marks_in,
    numbers_in,
    pieces_of,
    target_of,
    words_of,
)
from drp._text.sentences import ends_sentence
from drp._text.words import flat

_TITLE = re.compile(
    r"(?:[\d.]+ )?(?:\w+ )?(?:sources?|citations?|references?|(?:foot|end)?notes|quellen|fuentes|learn more)"
    r"(?: (?:used|cited|consulted|list|and \w+|& \w+))?(?: \(?\d+\)?)?|source: conversation with .*",
    re.IGNORECASE,
)
_DEFINITION = re.compile(r"\s*\[(?!\[)([^\[\]]{1,100})\]:(.*)")
_NUMBER = re.compile(rf"\s*(?:\((\d{{1,3}})\)|(\d{{1,3}})(?:[.):]|(?= +http))(?!\S)|([{RAISED_DIGITS}]{{1,3}}))")
_NEXT_ENTRY = re.compile(r"(?<=\S)[;,]? (?=\[\d{1,3}\]:? \S)")
_FILE = re.compile(rf"(?:^|(?<=[<(\"“:,;]))[^<>()\"“”:,;\n]{{1,200}}{FILE_ENDING}")
_PUBLISHED = re.compile(r"[,.(] ?(?:1[89]|20)\d\d[a-z]?[).,;]|\bet al\b|\bdoi\b")  # as in "Smith (2020)."
_FEWEST_WORDS = 3  # of a claim


@dataclass
class ReferenceEntry:
    line: int
    text: str
    labels: tuple[str, ...]
    targets: list[str]


@dataclass
class ReferenceList:
    title: str = ""
    entries: list[ReferenceEntry] = field(default_factory=list)
    by_label: dict[str, ReferenceEntry] = field(default_factory=dict)
    is_marked: bool = False  # whether a marker of any kind, other than a bare number, refers to it
    is_used: bool = False

    def add(self, entry: ReferenceEntry) -> None:
        self.entries.append(entry)
        self.by_label.update(dict.fromkeys(entry.labels, entry))

    def find(self, label: str) -> ReferenceEntry | None:
        number = label.removeprefix("^")
        return self.by_label.get(label) or self.by_label.get(number) or self.by_label.get(f"^{number}")


@dataclass(frozen=True)
class _ReferenceLine:
    leaf: Leaf
    labels: tuple[str, ...]  # that it opens with
    targets: list[str]  # where its labels lead, if they are links
    rest: list[Piece]
    is_definition: bool = False
    is_bracketed: bool = False


class ReferenceFinder:
    """Divides the leaves into `lists`, the `titles` of those lists, and the `prose` that is left."""

    def __init__(self, leaves: Sequence[Leaf]) -> None:
        self.prose: list[Leaf] = []
        self.titles: list[Leaf] = []
        self._runs = [ReferenceList()]
        self._title = ""  # of the list that is being read
        lines = [[_parsed(line) for line in _lines_of(leaf)] for leaf in leaves]
        markers = [(line.leaf.line, label) for own in lines for line in own for label in _labels_in(line.rest)]
        self._cited = {label.removeprefix("^") for _, label in markers}
        self._linked = {mark.target for own in lines for line in own for mark in marks_in(line.rest)}
        self._numbered_links = {  # the last line on which each is cited
            label: line.leaf.line
            for own in lines
            for line in own
            for mark in marks_in(line.rest)
            for label in _own_labels(mark)
            if mark.target
        }
        self._last_link = max(self._numbered_links.values(), default=0)
        for own in lines:
            self._divide(own)
        self.lists = _merged([run for run in self._runs if run.entries])
        self._numbered = [each for each in self.lists if each.by_label]
        self._starts = [each.entries[0].line for each in self._numbered]
        self._ends = [each.entries[-1].line for each in self._numbered]
        self._lists_lead = bool(markers and self._starts) and self._ends[0] < markers[0][0]
        for line, label in markers:
            if (found := self.list_for(line)).find(label):
                found.is_marked = True

    def list_for(self, line: int) -> ReferenceList:
        """Return the list of the answer that the line is in: the next, or the last above if lists come first."""
        if not self._numbered:
            return ReferenceList()
        if self._lists_lead:
            return self._numbered[max(0, bisect_right(self._starts, line) - 1)]
        return self._numbered[min(bisect_left(self._ends, line), len(self._ends) - 1)]

    def citations(self, mark: Mark, line: int) -> list[Citation]:
        listed, labels = self.list_for(line), mark.labels
        if mark.kind == "raised" and len(labels) == 1 and listed.by_label and not listed.find(labels[0]):
            labels = tuple(labels[0])  # Copilot writes its sources 1 and 2 as ¹²
        if not labels or (mark.target and not listed.find(labels[0])):
            listed.is_used |= any(map(listed.find, numbers_in(mark.words)))
            return [Citation(mark.target.strip(), mark.words)]
        citations = []
        for label in labels:
            entry = listed.find(label)
            listed.is_used |= entry is not None
            citations += [Citation(target, f"[{label}]") for target in (entry.targets if entry else []) or [""]]
        return citations

    def _divide(self, lines: list[_ReferenceLine]) -> None:
        following = [*lines[1:], None]
        kept = [(line, self._take(line, after, line is lines[0])) for line, after in zip(lines, following, strict=True)]
        for is_taken, group in groupby(kept, lambda pair: pair[1]):
            leaves = [line.leaf for line, _ in group]
            if not is_taken:
                self.prose.append(replace(leaves[0], source="\n".join(leaf.source for leaf in leaves)))

    def _take(self, line: _ReferenceLine, following: _ReferenceLine | None, is_first: bool) -> bool:
        """Record the line if it belongs to a reference list, and return whether it does."""
        leaf, run = line.leaf, self._runs[-1]
        text = flat(words_of(pieces_of(leaf.source)))
        if leaf.kind in ("heading", "paragraph") and _is_title(text):
            self._end_run(text)
            self.titles.append(replace(leaf, source=text))
            return True
        is_repeated = any(label in run.by_label for label in line.labels)
        if is_repeated:
            self._end_run("")
        is_text = leaf.kind == "paragraph" or (leaf.kind == "row" and bool(self._title))
        if is_text and run.entries and not line.labels and _continues(run.entries[-1], line, following, is_first):
            run.entries[-1].text += f" {text}"
            run.entries[-1].targets = run.entries[-1].targets or _targets(line)
        elif is_text and self._is_entry(line, is_first):
            self._runs[-1].title = self._title
            for entry in _entries(line, text):
                self._runs[-1].add(entry)
        else:
            is_subtitle = leaf.kind in ("heading", "header") or text.endswith(":") or not count_words(text)
            self._end_run(self._title if is_subtitle and not (leaf.kind == "heading" and run.entries) else "")
            return False
        return True

    def _end_run(self, title: str) -> None:
        self._title = title
        if self._runs[-1].entries:
            self._runs.append(ReferenceList())

    def _is_entry(self, line: _ReferenceLine, is_first: bool) -> bool:
        words, has_address = words_of(line.rest).strip(), bool(_targets(line))
        is_cited = any(label.removeprefix("^") in self._cited for label in line.labels)
        is_listed = bool(self._title or self._runs[-1].entries)
        if line.is_definition:
            return has_address or line.labels[0].startswith("^") or not _is_claim(line.rest)
        if _labels_in(line.rest):
            return False
        if _is_claim(line.rest):
            # A numbered note is prose, and so is "[1] says that…". A source's title may be a sentence too.
            is_source = bool(self._title) and not self._title.lower().rstrip(": ").endswith("notes")
            is_numbered = bool(line.labels) and (is_source or line.is_bracketed) and not words[:1].islower()
            is_titled = bool(line.targets) and (is_listed or line.targets[0] in self._linked)
            if re.search(r"\(\0\)\.$", _outline(line.rest)):  # it ends in a citation of its own
                return False
            return is_numbered and (is_titled or (is_cited and has_address) or bool(_PUBLISHED.search(words)))
        if line.is_bracketed:
            is_titled = bool(count_words(words)) and (has_address or is_listed or not words[:1].islower())
            return is_titled or (bool(line.targets) and (is_cited or is_listed))
        if self._title:
            return has_address or (bool(line.labels) and not self._title.lower().startswith("notes"))
        if line.leaf.line > self._last_link and any(label in self._numbered_links for label in line.labels):
            return True
        is_bare = count_words("".join(piece for piece in line.rest if isinstance(piece, str))) == 0
        is_item = bool(line.labels) or (bool(line.leaf.marker) and line.leaf.depth == 1 and is_first)
        return has_address and is_item and (is_bare or (is_cited and _ends_in_address(line.rest)))


def _is_title(text: str) -> bool:
    name = re.sub(r"^\W+", "", text).rstrip(":： ")
    return len(name) < 80 and bool(_TITLE.fullmatch(name) or REFERENCES.fullmatch(name))


def _lines_of(leaf: Leaf) -> Iterator[Leaf]:
    """Yield a paragraph's lines, and each entry of a list that stands on one line."""
    if leaf.kind != "paragraph":
        yield leaf
        return
    for number, source in enumerate(leaf.source.split("\n")):
        first, *others = parts = _NEXT_ENTRY.split(source)
        is_list = bool(others) and (first.startswith("[") or _is_title(first.replace("*", "")))
        if not (is_list and all(_ends_in_address(pieces_of(part)) for part in others)):
            parts = [source]
        for part in parts:
            yield replace(leaf, line=leaf.line + number, source=part, marker="" if number else leaf.marker)


def _parsed(leaf: Leaf) -> _ReferenceLine:
    if leaf.kind in ("code", "properties"):
        return _ReferenceLine(leaf, (), [], [])
    if definition := _DEFINITION.fullmatch(leaf.source):
        label = definition[1].lower().removesuffix("^")
        return _ReferenceLine(leaf, (label,), [], pieces_of(definition[2]), is_definition=True)
    pieces = pieces_of(leaf.source)
    if leaf.kind == "row" and (labels := numbers_in(leaf.cells[0].replace("\\", ""))):
        return _ReferenceLine(leaf, labels, [], pieces_of(" ".join(leaf.cells[1:])))
    opening: list[Mark] = []
    start = 0
    for piece in pieces:
        if isinstance(piece, Mark) and _own_labels(piece):
            opening.append(piece)
        elif not isinstance(piece, str) or piece.strip(" ,"):
            break
        start += 1
    if opening:
        labels = tuple(label for mark in opening for label in _own_labels(mark))
        return _ReferenceLine(
            leaf, labels, [mark.target for mark in opening if mark.target], pieces[start:], is_bracketed=True
        )
    if pieces and isinstance(pieces[0], str) and (number := _NUMBER.match(pieces[0])):
        return _ReferenceLine(
            leaf, numbers_in(number[number.lastindex or 0]), [], [pieces[0][number.end() :], *pieces[1:]]
        )
    return _ReferenceLine(leaf, numbers_in(leaf.marker), [], pieces)


def _entries(line: _ReferenceLine, text: str) -> list[ReferenceEntry]:
    """Return the line's entry, or one for each of its labels if they are links."""
    if len(line.targets) != len(line.labels) or not line.targets:
        return [ReferenceEntry(line.leaf.line, text, line.labels, _targets(line) or line.targets)]
    entries = [
        ReferenceEntry(line.leaf.line, "", (label,), [to]) for label, to in zip(line.labels, line.targets, strict=True)
    ]
    entries[-1].text = text
    return entries


def _own_labels(mark: Mark) -> tuple[str, ...]:
    if mark.kind == "link":
        return numbers_in(mark.words)
    return mark.labels


def _labels_in(pieces: Sequence[Piece]) -> list[str]:
    return [label for mark in marks_in(pieces) for label in mark.labels]


def _targets(line: _ReferenceLine) -> list[str]:
    """Return the addresses after a line's labels: its links, or else the files that it names."""
    if linked := [mark.target.strip() for mark in marks_in(line.rest) if mark.target]:
        return list(dict.fromkeys(linked))
    text = words_of(line.rest)
    if files := [re.split(r" [-–—] |^\s*(?:in|see|from) ", name)[-1].strip() for name in _FILE.findall(text)]:
        return [target_of(name) for name in files]
    destination = re.fullmatch(r"""\s*(?:<([^<>]+)>|(\S*/\S+))(?: +["'(].*)?\s*""", text)
    return [target_of(destination[1] or destination[2])] if destination and line.is_definition else []


def _outline(pieces: Sequence[Piece]) -> str:
    """Return the text with a null character for each link."""
    return "".join("\0" if isinstance(each, Mark) and "link" in each.kind else words_of([each]) for each in pieces)


def _ends_in_address(pieces: Sequence[Piece]) -> bool:
    filled = [piece for piece in pieces if not isinstance(piece, str) or piece.strip(" .>")]
    last = filled[-1] if filled else ""
    if isinstance(last, Mark) and last.kind != "literal":
        return bool(last.target)
    return bool(re.search(f"{FILE_ENDING}$", words_of([last]).rstrip(" .>")))


def _is_claim(pieces: Sequence[Piece]) -> bool:
    """Return whether these read as a sentence, rather than as a title and its address."""
    filled = [piece for piece in pieces if not isinstance(piece, str) or piece.strip(" :")]
    if not filled:
        return False
    first, last = filled[0], filled[-2 if len(filled) > 1 and filled[-1] == "." else -1]
    if isinstance(first, Mark) and first.target:
        after = words_of(filled[1:]).strip()
        if after in ("", "."):  # a whole sentence can be a link's words
            return first.kind == "link" and _is_sentence(words_of(filled))
        if not after[0].isalpha():
            return False
    if (isinstance(last, Mark) and last.kind == "url") or (not marks_in(filled) and _ends_in_address(filled)):
        return False
    return _is_sentence("".join(piece for piece in filled if isinstance(piece, str)).rstrip(" (),;"))


def _is_sentence(text: str) -> bool:
    text = text.strip()
    return count_words(text) >= _FEWEST_WORDS and ends_sentence(text) and not text.endswith(("...", "…", "?"))


def _continues(entry: ReferenceEntry, line: _ReferenceLine, following: _ReferenceLine | None, is_first: bool) -> bool:
    """Return whether the line holds the address of the entry above, or leads to the line that does."""
    if line.leaf.marker and line.leaf.depth < 2:
        return False
    if entry.targets:
        is_url = [mark.kind for mark in marks_in(line.rest)] == ["url"] and len(words_of(line.rest).split()) == 1
        return is_url and _targets(line)[0] in entry.targets
    if not entry.labels or _is_claim(line.rest) or _labels_in(line.rest):
        return False
    return bool(_targets(line) or (not is_first and following and not following.labels and _targets(following)))


def _merged(runs: Sequence[ReferenceList]) -> list[ReferenceList]:
    """Join the runs of one answer. A label that is defined again shows that another answer has begun."""
    lists: list[ReferenceList] = []
    latest: ReferenceList | None = None
    for run in runs:
        if run.by_label and latest and not any(label in latest.by_label for label in run.by_label):
            for entry in run.entries:
                latest.add(entry)
        else:
            lists.append(run)
            latest = run if run.by_label else latest
    return lists
