"""The ways in which reports cite: links, wikilinks, footnotes and numbered references."""

import html
import re
from dataclasses import dataclass
from urllib.parse import unquote

from drp._documents.inline import LINK_LABEL, LINK_TARGET, strip_inline
from drp._documents.limits import Limit
from drp._text.words import flat

FIRST_MARK = 0xF0000  # each citation is replaced by one character of this private-use plane
MARK = "[\U000f0000-\U000ffffd]"
_CITATIONS = Limit(50_000, "citations")  # the plane has 65,534 characters
_WIDEST_RANGE = 100  # of reference numbers, as in [3-7]

_URL = r"https?://(?:[^\s<>()\[\]]|\([^\s()]*\))+(?<![.,;:])"
_FILE = r"(?<![^\s\[\]()<>\"“”*`])[^\s\[\]()<>\"“”*`]+\.(?:md|markdown|txt|pdf|docx|html?)\b"
_NUMBERS = r"\d{1,3}(?:[ ]?[,;–-][ ]?\d{1,3})*"
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_TARGETS = re.compile(rf"\[\[(?!\d+\]\]\()([^\[\]\n]+)\]\]|\[{LINK_LABEL}\]({LINK_TARGET})|({_URL})", re.IGNORECASE)
_REFERENCE_HEADING = re.compile(
    r"(?:#+ |\*\*)?[\d. ]*(?:references|sources|bibliography|works cited|citations|footnotes|notes|endnotes)\W*",
    re.IGNORECASE,
)
_DEFINITION = re.compile(
    r" {0,3}(?:[-*] )?(?:\*\*)?\\?"
    r"\[(?P<label>\^[^\]\s]+|\d{1,3}(?=\\?\])(?!\]\()|[^\[\]]+(?=\]:))\\?\](?:\*\*)?:?(?P<rest>.*)"
)
_OWN_FOOTNOTE = re.compile(r"^\[(\^[^\]\s]+)\]:(.* confidence\)|.*)(.*)", re.MULTILINE)
_RAISED_BRACKETS = re.compile(r"<sup>(\\?\[.{0,500}?)</sup>")
_LISTED = re.compile(r"\s*(?P<label>\d{1,3})\\?[.)] (?P<rest>.*)")
_CITATION = re.compile(
    rf"""(?P<code>`[^`\n]+`) | (?P<image>!\[\[[^\[\]]*\]\]|!\[{LINK_LABEL}\]{LINK_TARGET})
    | \[(?P<footnote>\^[^\[\]\s]+)\] | \^\[(?P<inline>(?:\[\[[^\[\]]*\]\]|\[[^\[\]]*\]|[^\[\]])*+)\]
    | (?<!\\)\[(?P<label>{LINK_LABEL})\](?P<target>{LINK_TARGET})
    | \[\[(?P<wikilink>[^\[\]\n]+)\]\]
    | (?<!\\)\[(?!\d)(?P<text>[^\[\]]+)\]\[(?P<reference>[^\[\]^]*)\]
    | \\?[\[【](?P<numbers>{_NUMBERS})(?:†[^】\]]{{0,200}})?\\?[\]】] | <sup>(?P<raised>{_NUMBERS})</sup>
    | (?<=[.,])(?P<superscript>[⁰¹²³⁴⁵⁶⁷⁸⁹]+) | <?(?P<url>{_URL})>?""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Citation:
    target: str  # a URL, a path or a note's name; empty where the reference gives none
    label: str = ""  # how the report refers to it, such as "[3]"
    quoted: str = ""  # what a footnote gives as the source's words

    def __str__(self) -> str:
        return self.target or self.label


class Citations:
    """`body` is the report, line for line, with its references blanked and a mark for each citation."""

    def __init__(self, markdown: str, is_own: bool) -> None:
        self._marked: list[list[Citation]] = []
        self._is_own = is_own
        self._references: dict[str, list[Citation]] = {}
        text = _RAISED_BRACKETS.sub(r"\1", re.sub(MARK, " ", markdown))
        text = _OWN_FOOTNOTE.sub(self._keep_footnote, text) if is_own else self._without_references(text)
        self.body = _with_marks_inside_sentences(_CITATION.sub(self._mark, text))

    def of(self, text: str) -> list[Citation]:
        found = (citation for mark in re.findall(MARK, text) for citation in self._marked[ord(mark) - FIRST_MARK])
        return list(dict.fromkeys(found))

    def _keep_footnote(self, match: re.Match[str]) -> str:
        self._references[match[1]] = cited_in(match[2], f"[{match[1]}]")
        return match[3]

    def _without_references(self, markdown: str) -> str:
        lines, in_list, label = markdown.split("\n"), False, ""
        entries: dict[str, str] = {}
        for number, line in enumerate(lines):
            if line.startswith("#") or _REFERENCE_HEADING.fullmatch(line):
                is_subheading = in_list and line.startswith("###")
                in_list, label = is_subheading or bool(_REFERENCE_HEADING.fullmatch(line)), ""
                lines[number] = "" if in_list else line
            elif entry := _DEFINITION.fullmatch(line) or (in_list and _LISTED.fullmatch(line)):
                label = entry["label"].lower()
                entries[label], lines[number] = entry["rest"], ""
            elif label and line.strip() and (in_list or line[0] in " \t"):
                entries[label], lines[number] = f"{entries[label]} {line}", ""
            elif in_list and (_TARGETS.search(line) or re.match(r"\s*[-*] ", line)):
                lines[number] = ""
            elif line.strip():
                label = ""
        self._references = {label: cited_in(entry, f"[{label}]") for label, entry in entries.items()}
        return "\n".join(lines)

    def _mark(self, match: re.Match[str]) -> str:
        words, cited = self._read(match)
        if not cited:
            return words
        self._marked.append(cited)
        _CITATIONS.check(len(self._marked))
        return words + chr(FIRST_MARK + len(self._marked) - 1) + "\n" * (match[0].count("\n") - words.count("\n"))

    def _read(self, match: re.Match[str]) -> tuple[str, list[Citation]]:
        """The words that a citation leaves in its sentence, and what it cites."""
        if match["footnote"]:
            return "", self._look_up(match["footnote"])
        if match["inline"]:
            return "", cited_in(match["inline"], "an inline footnote")
        if match["url"]:
            return "", [Citation(match["url"].partition("#")[0])]
        if match["target"] or match["wikilink"]:
            cited = cited_in(match[0], match[0])
            if not cited[0].target:  # "[3](#ref-3)" leads to the reference list
                cited = [c for n in re.findall(r"\d+", match["label"] or "") for c in self._look_up(n)]
            return "" if _is_only_a_pointer(match) else match[0], cited
        if match["text"] and (name := match["reference"] or match["text"]).lower() in self._references:
            return match["text"], self._look_up(name)
        numbers = match["numbers"] or match["raised"] or (match["superscript"] or "").translate(_SUPERSCRIPTS)
        if numbers and not self._is_own:
            return "", [citation for number in _expanded(numbers) for citation in self._look_up(number)]
        return match[0], []

    def _look_up(self, label: str) -> list[Citation]:
        known = self._references.get(label.lower()) or self._references.get(f"^{label}")
        return known or [Citation("", f"[{label}]")]


def cited_in(entry: str, label: str) -> list[Citation]:
    quoted = re.match(r"\s*“(.*)” — (?=\[)", entry)  # the form of drp's own footnotes
    rest = entry[quoted.end() :] if quoted else entry
    targets = [_target(match) for match in _TARGETS.finditer(rest)] or re.findall(_FILE, rest, re.IGNORECASE)
    words = flat(strip_inline(quoted[1]).text) if quoted else ""
    return [Citation(target, label, words) for target in targets[: 1 if quoted else None]] or [Citation("", label)]


def _target(match: re.Match[str]) -> str:
    wikilink, link, url = match.groups()
    if wikilink:
        return re.split(r"\\?\||#", wikilink)[0].strip()
    address = html.unescape(
        re.sub(r"""(?<!\s)\s++["'].{0,1000}["']$""", "", link[1:-1].strip()).strip("<>") if link else url
    )
    address = address.partition("#")[0]
    return address if "://" in address else unquote(address)


def _is_only_a_pointer(match: re.Match[str]) -> bool:
    """Whether a link's text names the source, rather than being words of the sentence."""
    before = match.string[max(0, match.start() - 40) : match.start()].rpartition("\n")[2]
    after = match.string[match.end() : match.end() + 3]
    label = (match["label"] or match["wikilink"] or "").strip("\\[]() ")
    if re.fullmatch(r"\^?\d+|source:?(?: \d+)?|link|ref|https?://\S+", label, re.IGNORECASE):
        return True
    is_bracketed = re.search(r"\((?:see |sources?: )?$|[)\]][,;] $", before, re.IGNORECASE) and after[:1] in ",;)"
    return bool(
        is_bracketed or (re.search(r"[.!?][\"”]? ?$|[\])] ?$", before) and not re.match(r"'s|’s|,| [a-z]", after))
    )


def _expanded(numbers: str) -> list[str]:
    spans = [[int(n) for n in re.findall(r"\d+", part)] for part in re.split("[,;]", numbers)]
    return [str(n) for span in spans for n in range(span[0], span[-1] + 1)[:_WIDEST_RANGE]]


def _with_marks_inside_sentences(text: str) -> str:
    """A citation after a full stop belongs to the sentence before, so it is moved in front of the stop."""
    run = rf"{MARK}(?:[ ,;]*+{MARK})*+"
    text = re.sub(rf" ?\((?:see |sources?: )?({run})\)", r"\1", text, flags=re.IGNORECASE)
    text = re.sub(rf"(?<! ) *+({run})", lambda match: "".join(re.findall(MARK, match[1])), text)
    return re.sub(rf"(?<![.!?。])([.!?。]++[\"”’)*_]*+)({MARK}+)\.?", r"\2\1", text)
