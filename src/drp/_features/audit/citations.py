"""Parses one Markdown block into inline nodes: plain text, and the links and citation markers within it."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from drp._documents import SUFFIXES
from drp._documents.maths import subscript, superscript
from drp._text.wikilinks import INSIDE
from drp._text.words import word_count

SUPERSCRIPT_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_PLAIN_DIGITS = str.maketrans(SUPERSCRIPT_DIGITS + "⁻˒", "0123456789-,")
NUMBERS = r"[1-9]\d{0,2}(?:[ ]?[,;–-][ ]?[1-9]\d{0,2}){0,100}"
FILE_ENDING = rf"\.(?i:{'|'.join(sorted(suffix[1:] for suffix in SUFFIXES))})\b"
_WIDEST_RANGE = 100  # of reference numbers, as in [3-7]

# What assistants write in place of a link. Markdown has no syntax for these, so they are found in its text nodes.
MARKER = re.compile(
    rf"""[\[【](?i:(?:cite|citation|sources?|refs?|doc|web|file|page|post):?\ ?)?
        (?P<numbers>{NUMBERS})(?:†[^\[\]【】]{{0,300}})?[\]】]
    | \[\^(?P<footnote>[^\[\]\s^]{{1,100}})(?:\^\](?:\[\d+\])?|\])
    | (?P<opaque>【[^【】†]{{0,40}}†[^【】]{{0,300}}】 | \ue200\w*cite[^\ue200\ue201]{{0,1000}}\ue201
        | (?:file)?cite(?:\ue202?turn\d+[a-z]+\d+)+(?:L\d+-L\d+)?
        | :?contentReference\[oaicite:\d+\](?:\{{index=\d+\}})?
        | \[(?:attached_file|oaicite):\d+\])
    | (?P<dropped>\[cite_(?:start|end)\])""",
    re.VERBOSE,
)
_IN_TEXT = re.compile(
    rf"""\[(?P<label>[^\[\]]{{1,300}})\]\((?P<spaced>[^()\n]{{1,300}}{FILE_ENDING})\)
    | {MARKER.pattern}
    | \[(?P<words>[^\[\]]{{1,300}})\]\[(?P<reference>[^\[\]^]{{0,100}})\]
    | (?:\[|\((?=(?i:sources?):))(?i:sources?:\ ?)?
        (?P<file>[^\[\]()\n]{{1,300}}{FILE_ENDING})(?:,[^\[\]()]{{1,30}})?[\])]
    | (?P<url>(?i:https?)://(?:[^\s<>()\[\]【】"“”。，]|\([^\s()]*+\))+(?<![.,;:!?']))
    | (?<![⁺⁻{SUPERSCRIPT_DIGITS}])
        (?P<superscript>[{SUPERSCRIPT_DIGITS}]{{1,6}}+(?:[,˒⁻][{SUPERSCRIPT_DIGITS}]{{1,3}}+){{0,50}}+)(?![^\W\d])
    | (?P<markup>^\[![\w-]+\][+-]? | ==(?=\w)(?<!\w==) | (?<=[\w.])==(?![\w=]) | \ \^[\w-]+$
        | \[(?:VAULT|WEB|BROWSER_AI|API_AI)\])""",
    re.VERBOSE,
)
_WIKILINK = re.compile(rf"(!?)\[\[(?!\d+\]\]\()({INSIDE})\]\]")  # "[[1]](url)" is a numbered link
_INLINE_FOOTNOTE = re.compile(r"\^\[((?:\[\[[^\[\]]*+\]\]|\[[^\[\]]*+\]|[^\[\]]){1,2000}+)\]")
_TAG = re.compile(
    r"""<(?P<card>grok[\w:-]*+)[^<>]*+>(?:(?:\s|\d|</?argument[^<>]*+>){0,100}+</(?P=card)>)?
    | <span\ style="display:\ ?none">(?:\[\^\w+\])++</span>  # sources that were consulted, and not cited
    | <a\s[^<>]*?href=["'](?P<href>[^"'<>]*+)["'][^<>]*+>(?P<anchor>.{0,1000}?)</a>
    | <(?P<shift>su[bp])\b[^<>]*+>(?P<script>.{0,1000}?)</(?P=shift)>
    | (?P<line_end></?(?:br|div|p|li|[ou]l|h[1-6r]|details|summary|center|blockquote)(?:\s[^<>]*+)?/?>)
    | </?(?:a|b|i|u|em|strong|span|mark|small|font|cite|img|code|kbd|abbr)(?:\s[^<>]*+)?/?>""",
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(frozen=True)
class Citation:
    """A source as a report cites it."""

    target: str  # a URL, a path or a note's name; empty where the report gives none
    label: str = ""  # how the report refers to it, such as "[3]"
    quoted: str = ""  # what a footnote gives as the source's words

    def __str__(self) -> str:
        return self.target or self.label


@dataclass(frozen=True)
class InlineElement:
    """A link, a citation marker, or a literal such as code, which cites nothing."""

    kind: Literal["link", "wikilink", "url", "marker", "superscript", "literal"]
    words: str  # what a reader sees
    target: str = ""
    labels: tuple[str, ...] = ()  # of the reference entries that it refers to
    follows_bold: bool = False
    line_ends: int = 0  # inside its markup


InlineNode = str | InlineElement


def parse_inline(source: str) -> list[InlineNode]:
    """Return a block's text and elements, in order."""
    nodes: list[InlineNode] = []
    for is_text, group in groupby(_markdown_nodes(source), lambda node: isinstance(node, str)):
        if is_text:
            nodes += _in_text(visible_text(group))
        else:
            nodes += group
    return nodes


def visible_text(nodes: Iterable[InlineNode]) -> str:
    return "".join(node if isinstance(node, str) else node.words for node in nodes)


def without_markdown(source: str) -> str:
    """Return a block's words with its Markdown taken off, and any marker left in."""
    return visible_text(_markdown_nodes(source))


def count_words(text: str) -> int:
    """Return the number of words. Punctuation that stands alone is none."""
    return word_count(re.sub(r"(?<!\S)[^\w\s]++(?!\S)", "", text))


def citing_elements(nodes: Iterable[InlineNode]) -> list[InlineElement]:
    """Return the elements that cite something."""
    return [node for node in nodes if isinstance(node, InlineElement) and node.kind != "literal"]


def targets_in(nodes: Iterable[InlineNode]) -> list[str]:
    """Return the addresses that the nodes lead to."""
    return [element.target for element in citing_elements(nodes) if element.target]


def numbers_in(text: str) -> tuple[str, ...]:
    """Return the reference numbers of "1, 4-6"; none if the text is anything else."""
    text = text.translate(_PLAIN_DIGITS).strip("[]()^ ")
    if not re.fullmatch(NUMBERS, text):
        return ()
    numbers: list[int] = []
    for part in re.split("[,;]", text):
        ends = [int(number) for number in re.findall(r"\d+", part)]
        numbers += range(min(ends), max(ends) + 1)[:_WIDEST_RANGE]
    return tuple(map(str, numbers))


def target_of(address: str) -> str:
    """Return an address without its fragment, and a file's without its percent escapes."""
    address = address.partition("#")[0]
    return address if "://" in address else unquote(address)


def _markdown_nodes(source: str) -> Iterator[InlineNode]:
    """Yield the nodes that Markdown's own syntax gives. Markers are still part of the text."""
    tokens = iter(_PARSER.parseInline(source)[0].children or [])
    follows_bold = False
    for token in tokens:
        if token.type == "link_open":
            yield _link(_link_text(tokens), str(token.attrs["href"]), follows_bold)
        else:
            yield from _token_nodes(token)
        if token.type != "text" or token.content.strip():
            follows_bold = token.type == "strong_close"


def _link_text(tokens: Iterator[Token]) -> str:
    """Consume the tokens of a link, and return its words."""
    words = ""
    for token in tokens:
        if token.type == "link_close":
            break
        words += visible_text(_token_nodes(token))
    return words


def _token_nodes(token: Token) -> list[InlineNode]:
    match token.type:
        case "text":
            return [token.content]
        case "softbreak" | "hardbreak":
            return ["\n"]
        case "code_inline":
            return [InlineElement("literal", token.content)]
    return list(token.meta.get("pieces", []))


def _link(words: str, address: str, follows_bold: bool = False) -> InlineElement:
    if address.startswith(("#", "^")) or not address:  # it leads to the report's own reference list
        labels = numbers_in(words) or numbers_in(address)
        return InlineElement("link", words, labels=labels) if labels else InlineElement("literal", words)
    if address.startswith(("mailto:", "tel:")):
        return InlineElement("literal", words)
    kind: Literal["url", "link"] = "url" if words.startswith(("http://", "https://")) else "link"
    return InlineElement(kind, words, target_of(address), follows_bold=follows_bold)


def _in_text(text: str) -> Iterator[InlineNode]:
    """Yield plain text, and the markers and bare addresses in it."""
    position = 0
    for match in _IN_TEXT.finditer(text):
        if match.start() > position:
            yield text[position : match.start()]
        position = match.end()
        if element := _element_for(match):
            yield element
    if position < len(text):
        yield text[position:]


def _element_for(match: re.Match[str]) -> InlineElement | None:
    match match.lastgroup:
        case "spaced":
            return _link(match["label"], match["spaced"])
        case "numbers":
            return InlineElement("marker", match[0], labels=numbers_in(match["numbers"]))
        case "footnote":
            return InlineElement("marker", match[0], labels=(f"^{match['footnote'].lower()}",))
        case "opaque":
            return InlineElement("marker", re.sub("[\ue200-\ue206]", "", match[0]))
        case "reference":
            return InlineElement("link", match["words"], labels=((match["reference"] or match["words"]).lower(),))
        case "file":
            return InlineElement("marker", match[0], target_of(match["file"]))
        case "url":
            return InlineElement("url", match[0], target_of(match[0]))
        case "superscript":
            before = match.string[max(0, match.start() - 4) : match.start()]
            is_power = re.search(r"\b\d\d?$", before) or (match[0] in "²³" and re.search(r"(?<![\w°])\w\w?$", before))
            labels = () if is_power else numbers_in(match[0])
            return InlineElement("superscript" if labels else "literal", match[0], labels=labels)
    return None


def _extensions(state: StateInline, silent: bool) -> bool:
    """Parse a wikilink, an inline footnote or an HTML tag, as a rule of markdown-it."""
    for pattern, read in ((_WIKILINK, _wikilink), (_INLINE_FOOTNOTE, _inline_footnote), (_TAG, _tag)):
        if match := pattern.match(state.src, state.pos, state.posMax):
            if not silent:
                state.push("extension", "", 0).meta["pieces"] = read(match)
            state.pos = match.end()
            return True
    return False


def _wikilink(match: re.Match[str]) -> list[InlineNode]:
    address, _, alias = match[2].replace("\\|", "|").partition("|")
    note, _, heading = address.partition("#")
    if match[1]:
        return []
    if labels := numbers_in(match[2]):
        return [InlineElement("marker", match[0], note, labels)]
    words = alias or note.rpartition("/")[2].removesuffix(".md") or heading
    return [InlineElement("wikilink" if note.strip() else "literal", words.strip(), note)]


def _inline_footnote(match: re.Match[str]) -> list[InlineNode]:
    if numbers := numbers_in(match[1]):
        return [InlineElement("marker", match[0], labels=numbers)]
    inner = parse_inline(match[1])
    if elements := citing_elements(inner):
        return [InlineElement("marker", visible_text(inner), element.target, element.labels) for element in elements]
    is_file = re.search(f"{FILE_ENDING}$", match[1])
    return [InlineElement("marker", match[0], match[1] if is_file else "")]


def _tag(match: re.Match[str]) -> list[InlineNode]:
    if match["card"]:
        return [InlineElement("marker", f"<{match['card']}>", line_ends=match[0].count("\n"))]
    if match["href"] is not None:
        return [_link(visible_text(parse_inline(match["anchor"])), html.unescape(match["href"]))]
    if not match["shift"]:
        return [InlineElement("literal", "\n")] if match["line_end"] else []
    inner = parse_inline(match["script"])
    words = visible_text(inner)
    if citing_elements(inner) or (len(words.split()) > 2 and not numbers_in(words)):  # small print, not an index
        return inner
    if match["shift"].lower() == "sub":
        return [subscript(words)]
    return [",".join(superscript(part.strip()) for part in words.split(","))]


class _LinkParser(MarkdownIt):
    """A parser that leaves addresses as they are written, since nothing is rendered."""

    def normalizeLink(self, url: str) -> str:
        return url

    def validateLink(self, url: str) -> bool:
        return True


_PARSER = _LinkParser("commonmark", {"html": False})
_PARSER.inline.ruler.before("link", "extensions", _extensions)
