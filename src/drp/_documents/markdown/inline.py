"""Strips inline Markdown, Obsidian's included, keeping track of where each word stood.

markdown-it reports no positions inside a line, and a quote needs them.
"""

import html
import re
from collections import Counter
from dataclasses import dataclass, field
from urllib.parse import unquote

from drp._documents.blocks import MappedText
from drp._documents.lines import break_in_cell, runs_on
from drp._documents.maths import subscript, superscript
from drp._documents.tasks import DONE, OPEN
from drp._text.sentences import ends_sentence
from drp._text.wikilinks import INSIDE, WIKILINK

LINK_TARGET = r"\((?:<[^<>\n]*+>|(?:[^()\n]|\([^()\n]*+\))*+)\)"
LINK_LABEL = r"(?:[^\[\]]|\[[^\[\]]*+\](?:\([^()\n]*+\))?){0,1000}+"

_INLINE_TAGS = "a|abbr|b|big|cite|code|del|em|font|i|iframe|img|ins|kbd|label|mark|s|small|span|strike|strong|sub|sup|u"
_BLOCK_TAGS = (
    "aside|blockquote|caption|center|col|colgroup|d[dlt]|details|div|figcaption|figure|h[1-6r]|li|[ou]l|p|section|summary"
    "|table|t[dhr]|tbody|tfoot|thead"
)
# In Obsidian a tag is any run of letters, digits, emoji, "_", "-" and "/" that is more than a number.
_TAG_LETTER = r"[^\0-@\[-^`{-\xbf\u2000-\u206f\u3000-\u303f\uff00-\uff65]"
_TAG = re.compile(rf"\#(?:{WIKILINK}|[0-9/-]*+{_TAG_LETTER}(?:{_TAG_LETTER}|[0-9/-])*+)")
_BLOCK_REFERENCE = r"\(\((?:[0-9a-f-]{36}|(?![A-Za-z][a-z]{8})[A-Za-z0-9_-]{9})\)\)"  # Logseq's, Roam's
_MACROS = "embed|query|renderer|video|youtube|youtube-timestamp|tweet|table|kanban|pdf|iframe|namespace|cards"
_OPENER = re.compile(r"[\\`$!~^\[<&*_=\#{]|\(\(|::")
_MARKUP = re.compile(
    rf"""(?={_OPENER.pattern})(?:
      \\(?P<escaped>[!-/:-@\[-`{{-~])
    | (?<!(?<!\\)`)(?P<ticks>`++)(?P<code>[^`].{{0,500}}?)(?P=ticks)
    | \$\$(?P<display>.{{1,2000}}?)\$\$
    | \$(?P<maths>[^\s$](?:[^$\n]{{0,300}}[^\s$])?)\$(?!\d)
    | !\[\[(?P<embed>[^\[\]]*+)\]\]
    | \{{\{{(?P<macro>(?:\[\[(?:{_MACROS})\]\]|(?:{_MACROS})(?=[\s:]))[^{{}}]*+(?:\{{[^{{}}]*+\}}[^{{}}]*+)*+)\}}\}}
    | \{{\{{(?:\[\[)?(?P<task>TODO|DONE)(?:\]\])?\}}\}} | (?P<checkbox><input\s(?=[^<>]*?checkbox)[^<>]*+>)
    | \{{\{{cloze\ (?P<cloze>[^{{}}]*+)\}}\}}
    | (?P<reference>{_BLOCK_REFERENCE})
    | (?P<shifted><(?P<shift>(?i:su[bp]))(?:\s[^<>]*+)?>(?P<script>(?:(?!</?(?P=shift)).){{0,300}}+)</(?P=shift)>)
    | (?<=[^\s^])\^(?P<raised>[-+−]?\w[\w.]{{0,9}}+[-+−]?)\^(?![\w^]) | (?<=[^\W\d]|\))~(?P<lowered>\w{{1,3}})~(?!~)
    | (?<!\S)\^(?P<id>[\w-]++)\s*$
    | (?<!\S)(?P<closing_tags>(?:{_TAG.pattern}[ \t]*+){{1,40}}+)(?=\n|$|\^[\w-]++\s*$)
    | (?P<dropped>!\[{LINK_LABEL}\]{LINK_TARGET} | ~~(?:[^~]|~(?!~)){{1,2000}}+~~
        | \[\^[^\[\]\s]++\]:? | \^\[{LINK_LABEL}\] | </?(?:{_INLINE_TAGS})(?:\s[^<>]*+)?/?>
        | \\(?=\n) | (?<=[\w*]):(?=:\s))
    | (?P<line_break>(?i:</?br\s*/?>)) | (?P<block_tag></?(?:{_BLOCK_TAGS})(?:\s[^<>]*+)?/?>)
    | \[\[(?P<wikilink>{INSIDE})\]\]
    | \[(?P<link>{LINK_LABEL})\](?:{LINK_TARGET}|\({_BLOCK_REFERENCE}\)|(?<!\d\])\[[\w -]*+\])
    | \[(?=[\w -]{{1,60}}+::)(?P<field>(?:[^\[\]]|\[\[[^\[\]]*+\]\]){{1,1000}}+)\]
    | <(?P<autolink>https?://[^<>\s]++)>
    | (?<![^\s*])(?P<tag>{_TAG.pattern})
    | (?P<entity>&\#?\w{{2,8}};)
    | (?P<emphasis>\*{{1,3}}|_{{1,3}}|==|\^\^)
    )""",
    re.VERBOSE | re.DOTALL,
)
_CITATION_LABEL = re.compile(r"\(?(?:#?\d{1,3}|source|link|ref|via)\)?", re.IGNORECASE)
_ATTACHMENT = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|avif|bmp|mp[34]|m4a|wav|ogg|flac|webm|mov|mkv|base)$", re.I)
_HTML_TAG = re.compile(r"<[^<>]*+>")
_NEARBY = 200  # characters that are looked at on either side of a mark
_LONGEST_EMPHASIS = 2000  # characters that are searched for the closing mark


@dataclass
class InlineText(MappedText):
    """Prose, with the tags, embeds and block id that its markup held."""

    tags: list[str] = field(default_factory=list)
    embeds: list[str] = field(default_factory=list)
    id: str = ""

    def add_references(self, other: "InlineText") -> None:
        self.links += other.links
        self.tags += other.tags
        self.embeds += other.embeds


def strip_inline(raw: str, offset: int = 0) -> InlineText:
    """Return `raw` as one line of prose. It stands at `offset` in the stored text."""
    return _strip(raw, offset, InlineText(), splits_lines=False)[0]


def strip_lines(raw: str, offset: int, box: str = "") -> list[InlineText]:
    """Return `raw` as prose, divided where its HTML starts a new line. A task's `box` is put before it."""
    line = InlineText()
    if box:
        start = offset + len(raw) - len(raw.lstrip())
        line.add(box, start, start)
    return _strip(raw, offset, line, splits_lines=True)


def _strip(raw: str, offset: int, line: InlineText, splits_lines: bool) -> list[InlineText]:
    lines, position, line_start = [line], 0, 0
    open_marks = Counter[str]()
    opener = _OPENER.search(raw)  # far quicker than the whole pattern's search
    for match in _MARKUP.finditer(raw, opener.start()) if opener else ():
        if match["emphasis"] and not _is_emphasis(match, open_marks):
            continue
        if match.start() > position:
            line.add(raw[position : match.start()], offset + position, offset + match.start())
        kind, start, end = match.lastgroup, offset + match.start(), offset + match.end()
        if kind in ("code", "maths", "display"):
            line.add_literal(match[kind], "code" if kind == "code" else "maths", start, end)
        elif kind in ("line_break", "block_tag"):
            before, after = raw[line_start : match.start()], _after(match)
            line_start = match.end()
            if splits_lines and not (kind == "line_break" and runs_on(before, after)):
                line = InlineText()
                lines.append(line)
            else:
                line.add(break_in_cell(_HTML_TAG.sub("", before), _HTML_TAG.sub("", after)), start, end)
        else:
            line.add(_visible_text(match), start, end)
            _record_references(line, match)
        position = match.end()
    if position < len(raw) or not raw:
        line.add(raw[position:], offset + position, offset + len(raw))
    return lines


def _before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - _NEARBY) : match.start()].strip(" \t\n\xad*_=")


def _after(match: re.Match[str]) -> str:
    return match.string[match.end() : match.end() + _NEARBY]


def _record_references(line: InlineText, match: re.Match[str]) -> None:
    match match.lastgroup:
        case "wikilink" | "link" if note := _linked_note(match):
            line.links.append(note)
        case "tag" | "closing_tags":
            line.tags += ["-".join(tag.strip("#[]").lower().split()) for tag in _TAG.findall(match[0])]
        case "field":
            line.add_references(strip_inline(match["field"]))
        case "id":
            line.id = match["id"]
        case "embed":
            _add_embed(line, match["embed"])
        case "reference" | "macro" if match["reference"] or "embed" in match["macro"][:8]:
            line.embeds += [f"*#^{reference[2:-2]}" for reference in re.findall(_BLOCK_REFERENCE, match[0])]
            for page in re.findall(r"[\s:]\[\[([^\[\]]++)\]\]", match[0]):
                _add_embed(line, page)


def _add_embed(line: InlineText, target: str) -> None:
    note = _note_name(target)
    part = target.partition("|")[0].rstrip("\\").partition("#")[2].strip()
    if (note or part) and not _ATTACHMENT.search(note):
        line.embeds.append(f"{note}#{part}" if part else note)
        if note:
            line.links.append(note)


def _is_emphasis(match: re.Match[str], open_marks: Counter[str]) -> bool:
    """Return whether a mark opens or closes emphasis, unlike those in "A* search" and snake_case."""
    raw, mark = match.string, match[0][0]
    before = raw[match.start() - 1 : match.start()] or " "
    after = raw[match.end() : match.end() + 1] or " "
    if before.isalnum() and after.isalnum() and match[0] != "**" and (mark != "*" or not open_marks[mark]):
        return False
    size = len(match[0])
    if not before.isspace() and open_marks[mark] >= size:
        open_marks[mark] -= size
        return True
    if not after.isspace() and mark in raw[match.end() : match.end() + _LONGEST_EMPHASIS]:
        open_marks[mark] += size
        return True
    return False


def _visible_text(match: re.Match[str]) -> str:
    kind = match.lastgroup or ""
    content = match[kind]
    match kind:
        case "dropped" | "emphasis" | "embed" | "macro" | "id":
            return ""
        case "escaped" | "autolink":
            return content
        case "entity":
            return html.unescape(content)
        case "wikilink":
            return _wikilink_text(content)
        case "link":
            return "" if _is_citation(match) else strip_inline(content).text
        case "shifted":
            return _script_text(match["script"], is_raised=match["shift"].lower() == "sup")
        case "raised":
            return superscript(content)
        case "lowered":
            return subscript(content)
    return _note_app_text(match, kind, content)


def _note_app_text(match: re.Match[str], kind: str, content: str) -> str:
    match kind:
        case "reference":  # its words are another block's; within a sentence, the gap has to show
            return "…" if _before(match) or _after(match).strip() else ""
        case "task" | "checkbox":
            return DONE if content == "DONE" or re.search(r"\schecked(?!=.?false)", content) else OPEN
        case "closing_tags":  # after a full stop they only file the note, and otherwise they may end the sentence
            is_apart = not _before(match) or ends_sentence(_before(match))
            return "" if is_apart else re.sub(r"[\[\]]", "", content)
        case "tag":
            return content.strip("#[]")
        case "field":
            return f"({strip_inline(content).text})"
    return strip_inline(content).text


def _is_citation(link: re.Match[str]) -> bool:
    """Return whether it is like "[(3)](url)" or a closing "[Source](url)", which are no words of the sentence."""
    before = link.string[max(0, link.start() - 3) : link.start()].strip()
    after = link.string[link.end() : link.end() + 40].strip(" .")
    is_set_apart = link["link"][:1] in "(#" or not before[-1:].isalnum()
    return bool(_CITATION_LABEL.fullmatch(link["link"])) and is_set_apart and not after[:1].isalpha()


def _script_text(script: str, is_raised: bool) -> str:
    if is_raised and re.match(r"\s*(?:\\?\[|<a\s)", script):  # a footnote's mark
        return ""
    text = strip_inline(script).text
    if len(text.split()) > 2:  # small print, not an index
        return f" {text} "
    return superscript(text) if is_raised else subscript(text)


def _linked_note(match: re.Match[str]) -> str:
    """Return the name of the note that a link leads to; nothing for an address on the web."""
    target = match["wikilink"] or unquote(match.string[match.end("link") + 2 : match.end() - 1].strip("<>"))
    return _note_name(target)


def _note_name(target: str) -> str:
    path = re.split(r"[|#]", target)[0].rstrip("\\")
    is_elsewhere = ":" in path or path.startswith("((")
    return "" if is_elsewhere else path.rsplit("/", 1)[-1].removesuffix(".md").strip(" []")


def _wikilink_text(content: str) -> str:
    target, _, alias = content.partition("|")
    note, _, heading = target.rstrip("\\").partition("#")
    return strip_inline(alias).text or re.sub(r"(?i)\.md$", "", note.rsplit("/", 1)[-1]) or heading
