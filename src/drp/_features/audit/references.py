"""Tells a report's reference entries from its prose, and finds the entry that a marker means."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, pairwise, takewhile

from drp._documents.blocks import REFERENCES
from drp._features.audit.blocks import ReportBlock
from drp._features.audit.citations import (
    FILE_ENDING,
    SUPERSCRIPT_DIGITS,
    Citation,
    InlineElement,
    InlineNode,
    citing_elements,
    count_words,
    numbers_in,
    parse_inline,
    target_of,
    targets_in,
    visible_text,
)
from drp._text.sentences import ends_sentence
from drp._text.words import flat

_TITLE = re.compile(
    r"(?:[\d.]+ )?(?:\w+ )?(?:sources?|citations?|references?|(?:foot|end)?notes|quellen|fuentes|learn more)"
    r"(?: (?:used|cited|consulted|list|and \w+|& \w+))?(?: \(?\d+\)?)?|source: conversation with .*",
    re.IGNORECASE,
)
_DEFINITION = re.compile(r"\s*\[(?!\[)([^\[\]]{1,100})\]:(.*)")
_NUMBER = re.compile(rf"\s*(?:\((\d{{1,3}})\)|(\d{{1,3}})(?:[.):]|(?= +http))(?!\S)|([{SUPERSCRIPT_DIGITS}]{{1,3}}))")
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
    """The reference entries of one answer. A pasted conversation has a list for each answer."""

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
    """A line, parsed as it would be if it were a reference entry."""

    block: ReportBlock
    labels: tuple[str, ...]  # that it opens with
    targets: list[str]  # where its labels lead, if they are links
    rest: list[InlineNode]
    is_definition: bool = False
    is_bracketed: bool = False


class ReferenceFinder:
    """Divides the blocks into reference `lists`, the `titles` of those lists, and the `prose` that is left."""

    def __init__(self, blocks: Sequence[ReportBlock]) -> None:
        self.prose: list[ReportBlock] = []
        self.titles: list[ReportBlock] = []
        self._groups = [ReferenceList()]  # of consecutive entries
        self._title = ""  # of the list that is being read
        lines_by_block = [list(map(_parse_line, _lines_of(block))) for block in blocks]

        # What the report cites helps to tell an entry from a numbered point.
        markers: list[tuple[int, str]] = []  # the line and the label of each
        self._linked: set[str] = set()
        self._numbered_links: dict[str, int] = {}  # the last line on which each is cited
        for line in chain.from_iterable(lines_by_block):
            for element in citing_elements(line.rest):
                markers += [(line.block.line, label) for label in element.labels]
                if element.target:
                    self._linked.add(element.target)
                    self._numbered_links.update(dict.fromkeys(_own_labels(element), line.block.line))
        self._cited = {label.removeprefix("^") for _, label in markers}
        self._last_link = max(self._numbered_links.values(), default=0)

        for lines in lines_by_block:
            self._divide(lines)
        self.lists = _merge_groups([group for group in self._groups if group.entries])

        self._numbered = [listed for listed in self.lists if listed.by_label]
        self._starts = [listed.entries[0].line for listed in self._numbered]
        self._ends = [listed.entries[-1].line for listed in self._numbered]
        self._lists_come_first = bool(markers and self._starts) and self._ends[0] < markers[0][0]
        for line_number, label in markers:
            listed = self.list_for(line_number)
            if listed.find(label):
                listed.is_marked = True

    def list_for(self, line: int) -> ReferenceList:
        """Return the list of the answer that the line is in: the next, or the last above if lists come first."""
        if not self._numbered:
            return ReferenceList()
        if self._lists_come_first:
            return self._numbered[max(0, bisect_right(self._starts, line) - 1)]
        return self._numbered[min(bisect_left(self._ends, line), len(self._ends) - 1)]

    def citations(self, element: InlineElement, line: int) -> list[Citation]:
        """Return the citations that a link or marker on this line makes, and record that its list is used."""
        listed, labels = self.list_for(line), element.labels
        if element.kind == "superscript" and len(labels) == 1 and listed.by_label and not listed.find(labels[0]):
            labels = tuple(labels[0])  # Copilot writes its sources 1 and 2 as ¹²
        if not labels or (element.target and not listed.find(labels[0])):
            listed.is_used |= any(map(listed.find, numbers_in(element.words)))
            return [Citation(element.target.strip(), element.words)]
        citations = []
        for label in labels:
            entry = listed.find(label)
            listed.is_used |= entry is not None
            targets = entry.targets if entry and entry.targets else [""]
            citations += [Citation(target, f"[{label}]") for target in targets]
        return citations

    def _divide(self, lines: list[_ReferenceLine]) -> None:
        """Put each line of a block in a reference list, or join it with its neighbours as prose."""
        taken = [(line, self._take(line, after, line is lines[0])) for line, after in pairwise([*lines, None]) if line]
        for is_taken, group in groupby(taken, lambda pair: pair[1]):
            if not is_taken:
                blocks = [line.block for line, _ in group]
                self.prose.append(replace(blocks[0], source="\n".join(block.source for block in blocks)))

    def _take(self, line: _ReferenceLine, following: _ReferenceLine | None, is_first: bool) -> bool:
        """Record the line if it belongs to a reference list, and return whether it does."""
        block, group = line.block, self._groups[-1]
        text = flat(visible_text(parse_inline(block.source)))
        if block.kind in ("heading", "paragraph") and _is_title(text):
            self._end_group(text)
            self.titles.append(replace(block, source=text))
            return True
        if any(label in group.by_label for label in line.labels):  # a repeated label starts another list
            self._end_group("")
        is_text = block.kind == "paragraph" or (block.kind == "row" and bool(self._title))
        if is_text and group.entries and not line.labels and _continues(group.entries[-1], line, following, is_first):
            group.entries[-1].text += f" {text}"
            group.entries[-1].targets = group.entries[-1].targets or _targets(line)
        elif is_text and self._is_entry(line, is_first):
            self._groups[-1].title = self._title
            for entry in _entries(line, text):
                self._groups[-1].add(entry)
        else:
            is_subtitle = block.kind in ("heading", "header") or text.endswith(":") or not count_words(text)
            self._end_group(self._title if is_subtitle and not (block.kind == "heading" and group.entries) else "")
            return False
        return True

    def _end_group(self, title: str) -> None:
        self._title = title
        if self._groups[-1].entries:
            self._groups.append(ReferenceList())

    def _is_entry(self, line: _ReferenceLine, is_first: bool) -> bool:
        """Return whether a line is a reference entry, going by its form and by what the report cites."""
        words, has_address = visible_text(line.rest).strip(), bool(_targets(line))
        is_cited = any(label.removeprefix("^") in self._cited for label in line.labels)
        is_listed = bool(self._title or self._groups[-1].entries)
        if line.is_definition:
            return has_address or line.labels[0].startswith("^") or not _is_claim(line.rest)
        if _has_marker(line.rest):
            return False
        if _is_claim(line.rest):
            if _ends_in_citation(line.rest):
                return False
            # A numbered remark is prose, and so is "[1] says that…". A source's title may be a sentence too.
            is_source = bool(self._title) and not self._title.lower().rstrip(": ").endswith("notes")
            is_numbered = bool(line.labels) and (is_source or line.is_bracketed) and not words[:1].islower()
            is_titled = bool(line.targets) and (is_listed or line.targets[0] in self._linked)
            return is_numbered and (is_titled or (is_cited and has_address) or bool(_PUBLISHED.search(words)))
        if line.is_bracketed:
            is_titled = bool(count_words(words)) and (has_address or is_listed or not words[:1].islower())
            return is_titled or (bool(line.targets) and (is_cited or is_listed))
        if self._title:
            return has_address or (bool(line.labels) and not self._title.lower().startswith("notes"))
        if line.block.line > self._last_link and any(label in self._numbered_links for label in line.labels):
            return True
        is_bare = count_words("".join(node for node in line.rest if isinstance(node, str))) == 0
        is_item = bool(line.labels) or (bool(line.block.marker) and line.block.depth == 1 and is_first)
        return has_address and is_item and (is_bare or (is_cited and _ends_in_address(line.rest)))


def _is_title(text: str) -> bool:
    name = re.sub(r"^\W+", "", text).rstrip(":： ")
    return len(name) < 80 and bool(_TITLE.fullmatch(name) or REFERENCES.fullmatch(name))


def _lines_of(block: ReportBlock) -> Iterator[ReportBlock]:
    """Yield a paragraph's lines, and each entry of a list that stands on one line."""
    if block.kind != "paragraph":
        yield block
        return
    for number, source in enumerate(block.source.split("\n")):
        first, *others = parts = _NEXT_ENTRY.split(source)
        is_list = bool(others) and (first.startswith("[") or _is_title(first.replace("*", "")))
        if not (is_list and all(_ends_in_address(parse_inline(part)) for part in others)):
            parts = [source]
        for part in parts:
            yield replace(block, line=block.line + number, source=part, marker="" if number else block.marker)


def _parse_line(block: ReportBlock) -> _ReferenceLine:
    """Split a line into the labels that it opens with, in any of their forms, and the rest."""
    if block.kind in ("code", "properties"):
        return _ReferenceLine(block, (), [], [])
    if definition := _DEFINITION.fullmatch(block.source):
        label = definition[1].lower().removesuffix("^")
        return _ReferenceLine(block, (label,), [], parse_inline(definition[2]), is_definition=True)
    if block.kind == "row" and (labels := numbers_in(block.cells[0].replace("\\", ""))):
        return _ReferenceLine(block, labels, [], parse_inline(" ".join(block.cells[1:])))
    nodes = parse_inline(block.source)
    opening = list(takewhile(lambda node: not node.strip(" ,") if isinstance(node, str) else _own_labels(node), nodes))
    if labels := tuple(chain.from_iterable(map(_own_labels, citing_elements(opening)))):
        return _ReferenceLine(block, labels, targets_in(opening), nodes[len(opening) :], is_bracketed=True)
    if nodes and isinstance(nodes[0], str) and (number := _NUMBER.match(nodes[0])):
        rest = [nodes[0][number.end() :], *nodes[1:]]
        return _ReferenceLine(block, numbers_in(number[number.lastindex or 0]), [], rest)
    return _ReferenceLine(block, numbers_in(block.marker), [], nodes)


def _entries(line: _ReferenceLine, text: str) -> list[ReferenceEntry]:
    """Return the line's entry, or one for each of its labels if they are links."""
    number = line.block.line
    if len(line.targets) != len(line.labels) or not line.targets:
        return [ReferenceEntry(number, text, line.labels, _targets(line) or line.targets)]
    entries = [ReferenceEntry(number, "", (label,), [to]) for label, to in zip(line.labels, line.targets, strict=True)]
    entries[-1].text = text
    return entries


def _own_labels(element: InlineElement) -> tuple[str, ...]:
    """Return the labels that an element shows: a marker's, or the numbers that are a link's words."""
    if element.kind == "link":
        return numbers_in(element.words)
    return element.labels


def _has_marker(nodes: Sequence[InlineNode]) -> bool:
    return any(element.labels for element in citing_elements(nodes))


def _targets(line: _ReferenceLine) -> list[str]:
    """Return the addresses after a line's labels: its links, or else the files that it names."""
    if linked := [target.strip() for target in targets_in(line.rest)]:
        return list(dict.fromkeys(linked))
    text = visible_text(line.rest)
    if files := [re.split(r" [-–—] |^\s*(?:in|see|from) ", name)[-1].strip() for name in _FILE.findall(text)]:
        return [target_of(name) for name in files]
    destination = re.fullmatch(r"""\s*(?:<([^<>]+)>|(\S*/\S+))(?: +["'(].*)?\s*""", text)
    return [target_of(destination[1] or destination[2])] if destination and line.is_definition else []


def _ends_in_citation(nodes: Sequence[InlineNode]) -> bool:
    """Return whether the text ends with a link in brackets and a full stop."""
    text = ""
    for node in nodes:
        text += "\0" if isinstance(node, InlineElement) and node.kind in ("link", "wikilink") else visible_text([node])
    return text.endswith("(\0).")


def _ends_in_address(nodes: Sequence[InlineNode]) -> bool:
    filled = [node for node in nodes if not isinstance(node, str) or node.strip(" .>")]
    last = filled[-1] if filled else ""
    if isinstance(last, InlineElement) and last.kind != "literal":
        return bool(last.target)
    return bool(re.search(f"{FILE_ENDING}$", visible_text([last]).rstrip(" .>")))


def _is_claim(nodes: Sequence[InlineNode]) -> bool:
    """Return whether these read as a sentence, rather than as a title and its address."""
    filled = [node for node in nodes if not isinstance(node, str) or node.strip(" :")]
    if not filled:
        return False
    first = filled[0]
    last = filled[-2] if len(filled) > 1 and filled[-1] == "." else filled[-1]
    if isinstance(first, InlineElement) and first.target:
        after = visible_text(filled[1:]).strip()
        if after in ("", "."):  # a whole sentence can be a link's words
            return first.kind == "link" and _is_sentence(visible_text(filled))
        if not after[0].isalpha():
            return False
    ends_in_url = isinstance(last, InlineElement) and last.kind == "url"
    if ends_in_url or (not citing_elements(filled) and _ends_in_address(filled)):
        return False
    return _is_sentence("".join(node for node in filled if isinstance(node, str)).rstrip(" (),;"))


def _is_sentence(text: str) -> bool:
    text = text.strip()
    return count_words(text) >= _FEWEST_WORDS and ends_sentence(text) and not text.endswith(("...", "…", "?"))


def _continues(entry: ReferenceEntry, line: _ReferenceLine, following: _ReferenceLine | None, is_first: bool) -> bool:
    """Return whether the line holds the address of the entry above, or leads to the line that does."""
    if line.block.marker and line.block.depth < 2:
        return False
    if entry.targets:
        kinds = [element.kind for element in citing_elements(line.rest)]
        is_url = kinds == ["url"] and len(visible_text(line.rest).split()) == 1
        return is_url and _targets(line)[0] in entry.targets
    if not entry.labels or _is_claim(line.rest) or _has_marker(line.rest):
        return False
    return bool(_targets(line) or (not is_first and following and not following.labels and _targets(following)))


def _merge_groups(groups: Sequence[ReferenceList]) -> list[ReferenceList]:
    """Join the groups of entries of one answer. A label that is defined again starts another answer."""
    lists: list[ReferenceList] = []
    latest: ReferenceList | None = None
    for group in groups:
        if group.by_label and latest and not any(label in latest.by_label for label in group.by_label):
            for entry in group.entries:
                latest.add(entry)
        else:
            lists.append(group)
            latest = group if group.by_label else latest
    return lists
