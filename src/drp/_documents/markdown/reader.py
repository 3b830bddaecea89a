"""Reads Markdown as Obsidian users write it. The stored text is the file's own, markup and all."""

import re
from collections.abc import Iterator
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.token import Token

from drp._documents.blocks import ParsedBlock, build_document, code_blocks, read_row, tidy
from drp._documents.limits import LEVELS, LONGEST_NAME, MARKS, PARTS
from drp._documents.lines import line_blocks, split_at_fields, unwrap
from drp._documents.markdown.block_rules import admonition, display_maths, html_table
from drp._documents.markdown.frontmatter import fact_blocks, fields_of, metadata_of, read_frontmatter
from drp._documents.markdown.hidden import BLANK, blank_excalidraw_markup, blank_hidden, strip_excalidraw_data
from drp._documents.markdown.inline import InlineText, strip_inline, strip_lines
from drp._documents.markdown.properties import Fields, is_hidden_field, logseq_fields, notion_fields
from drp._documents.markdown.tables import read_table
from drp._documents.plain import read_keeping_text
from drp._documents.tasks import checkbox_for, is_empty_task
from drp._records import Block, Document
from drp._text.lexicon import STOP_WORDS
from drp._text.words import flat

_LONGEST_LANGUAGE = 30  # characters of the name after a code fence
_CALLOUT = re.compile(r"\s*\[!([\w-]+)\][+-]?")
_LOGSEQ_ID = re.compile(r"^[ \t]*+id:: ([\w-]++)", re.MULTILINE)
_LEAVES = {"heading_open", "paragraph_open", "tr_open", "fence", "code_block", "maths", "hr", "html_table", "callout"}

# Past its own limit on nesting the parser silently drops the rest, so that lies beyond ours.
_PARSER = MarkdownIt("commonmark", {"html": False, "maxNesting": 3 * LEVELS.most}).enable("table")
for _rule in (display_maths, html_table, admonition):
    _PARSER.block.ruler.before("table", _rule.__name__, _rule, {"alt": ["paragraph", "blockquote", "list"]})


def read_markdown(text: str) -> Document:
    return read_keeping_text(strip_excalidraw_data(text), _read)


def _read(text: str) -> Document:
    MARKS.check(sum(map(text.count, "\\`$[<&*_=#")))
    entries, body_start = read_frontmatter(text)
    reader = _MarkdownReader(blank_hidden(blank_excalidraw_markup(text)[body_start:]), body_start)
    parts = reader.parts()
    metadata = metadata_of(reader.fields | fields_of(entries))
    tags = dict.fromkeys(tag.lower() for tag in [*metadata.tags, *reader.fields.get("tags", []), *reader.tags])
    metadata = metadata.replace(title=metadata.title or reader.title, tags=list(tags))
    return build_document(text, [*fact_blocks(entries), *parts], metadata)


def _without_filing_tags(heading: InlineText) -> InlineText:
    """Return "Plans #todo" as "Plans". In "Notes on #python" the tag is one of the words."""
    words, tags = heading.text.split(), {f"#{tag}" for tag in heading.tags}
    while len(words) > 1 and words[-1].lower() in tags and words[-2].lower() not in STOP_WORDS:
        words.pop()
    line = InlineText()
    line.add(" ".join(words), 0, 0)  # a heading is never quoted, so it needs no offsets
    line.add_references(heading)
    return line


def _has_words(line: InlineText) -> bool:
    return bool(line.text.replace(BLANK, "").strip()) and not is_empty_task(line.text)


def _merge_references(lines: list[InlineText]) -> InlineText:
    """Return a line with no text, and with the tags, embeds and id of these."""
    merged = InlineText()
    for line in lines:
        merged.add_references(line)
        merged.id = line.id or merged.id
    return merged


def _assign_block_id(parts: list[ParsedBlock], block_id: str) -> None:
    """Give an id that stands by itself to what is above it: a paragraph, or a whole table, list or quotation."""
    last = parts[-1].block
    group = _group_of(last)
    for part in reversed(parts):
        block = part.block
        is_in_group = any(group) and _group_of(block) == group
        if block.id or not (block is last or is_in_group):
            return
        part.block = block.replace(id=block_id)


def _group_of(block: Block) -> tuple[bool, bool, int]:
    """Return whether the block is in a table and in a list, and in how many quotations. A heading is in none."""
    return (False, False, 0) if block.kind == "heading" else (bool(block.cells), bool(block.depth), block.quoted)


class _LimitedTokens(list[Token]):
    """A list of tokens that stops the parser as soon as a note passes a limit."""

    parts = levels = 0

    def append(self, token: Token) -> None:
        if token.tag in ("li", "blockquote"):
            self.levels += token.nesting
            LEVELS.check(self.levels)
        if token.nesting == 0:
            self.parts += 1
        PARTS.check(max(self.parts, len(self) // 5))  # five tokens make a list item; empty ones have no text to count
        super().append(token)


class _MarkdownReader:
    def __init__(self, body: str, offset: int) -> None:
        self.title = ""
        self.tags: list[str] = []
        self.fields: Fields = {}  # the properties that open the body
        body = body.replace("\0", BLANK).replace("\r", " ")
        self._tokens = _LimitedTokens()
        _PARSER.block.parse(body, _PARSER, {}, self._tokens)
        self._lines = body.split("\n")
        self._starts = list(accumulate((len(line) + 1 for line in self._lines), initial=offset))
        self._columns: list[str] = []

    def parts(self) -> list[ParsedBlock]:
        """Return the note's blocks with their anchors, ids and embeds, and collect its tags, title and fields."""
        parts, anchor = list[ParsedBlock](), ""
        for part in self._walk_tokens():
            line = part.prose
            if part.block.kind == "heading":
                anchor = part.block.anchor
            if anchor:
                part.block = part.block.replace(anchor=anchor)
            if isinstance(line, InlineText):
                self.tags += line.tags
                if line.embeds:
                    part.block = part.block.replace(embeds=line.embeds)
                if line.id and not line.text.strip() and parts:
                    _assign_block_id(parts, line.id)
                elif line.id:
                    part.block = part.block.replace(id=line.id)
            parts.append(part)
            PARTS.check(len(parts))
        return parts

    def _walk_tokens(self) -> Iterator[ParsedBlock]:
        depth = quoted = 0
        marker = ""
        numbers: list[int | None] = []  # of the next item of each open list; None for bullets
        for index, token in enumerate(self._tokens):
            if token.type in ("bullet_list_open", "ordered_list_open"):
                numbers.append(int(token.attrs.get("start", 1)) if token.tag == "ol" else None)
            elif token.type in ("bullet_list_close", "ordered_list_close"):
                numbers.pop()
            elif token.type == "list_item_open":
                marker, depth = "-", depth + 1
                if numbers[-1] is not None:
                    marker = f"{numbers[-1]}."
                    numbers[-1] += 1
            elif token.type == "list_item_close":
                marker, depth = "", depth - 1
            elif token.tag == "blockquote":
                quoted += token.nesting
            elif token.type in _LEAVES:
                yield from self._leaf(index, Block(depth=depth, marker=marker, quoted=quoted))
                marker = ""

    def _leaf(self, index: int, place: Block) -> Iterator[ParsedBlock]:
        token = self._tokens[index]
        assert token.map is not None
        first, end = token.map
        match token.type:
            case "heading_open":
                yield self._heading(token, self._tokens[index + 1])
            case "paragraph_open":
                yield from self._paragraph(index, place)
            case "tr_open":
                yield self._row(index, first, place)
            case "html_table":
                yield from read_table(*self._source_of(token), place.replace(marker=""))
            case "callout":
                yield ParsedBlock(place.replace(callout=token.info), strip_inline(*self._source_of(token)))
            case "maths":
                yield ParsedBlock(place.replace(kind="maths"), self._text_for_lines(token.content, first, end))
            case "hr":
                yield ParsedBlock(Block(kind="break"))
            case _:
                yield from self._code(token, place, first + 1 if token.type == "fence" else first)

    def _code(self, token: Token, place: Block, first: int) -> Iterator[ParsedBlock]:
        lines = []
        contents = token.content.removesuffix("\n").split("\n")[: len(self._lines) - first]
        for number, line in enumerate(contents, first):
            end = self._starts[number] + len(self._lines[number].rstrip())
            lines.append((line, end - len(line.strip()), end))
        language = next(iter(token.info.split()), "")[:_LONGEST_LANGUAGE]
        return code_blocks(place.replace(kind="code", language=language), lines)

    def _heading(self, opening: Token, inline: Token) -> ParsedBlock:
        raw, start = self._source_of(inline)
        line = _without_filing_tags(strip_inline(raw, start))
        text, written = tidy(line.text), flat(raw.replace(BLANK, ""))[:LONGEST_NAME]
        if opening.tag == "h1" and opening is self._tokens[0]:
            self.title = text
        anchor = "" if written == text else written
        return ParsedBlock(Block(kind="heading", depth=int(opening.tag[1]), anchor=anchor), line)

    def _paragraph(self, index: int, place: Block) -> Iterator[ParsedBlock]:
        raw, start = self._source_of(self._tokens[index + 1])
        if place.quoted and (callout := _CALLOUT.match(raw)):
            title = raw[callout.end() :].partition("\n")[0]
            yield ParsedBlock(place.replace(callout=callout[1].lower()), strip_inline(title, start + callout.end()))
            used = callout.end() + len(title)
            raw, start, place = raw[used:], start + used, place.replace(marker="")
        has_page_fields = self._take_page_fields(index, raw)
        lines = []
        for piece, offset in split_at_fields(raw):
            if not is_hidden_field(piece, has_page_fields):
                box = checkbox_for(piece) if place.marker and offset == 0 else ""
                lines += strip_lines(unwrap(piece), start + offset, box)
        with_words = [line for line in lines if _has_words(line)]
        if logseq_id := _LOGSEQ_ID.search(raw):
            if with_words:
                with_words[0].id = logseq_id[1]
            else:
                lines.append(InlineText(id=logseq_id[1]))
        yield from map(ParsedBlock, line_blocks(place, [line.text for line in with_words]), with_words)
        without_words = [line for line in lines if not _has_words(line)]
        if without_words and (not with_words or any(line.tags or line.embeds or line.id for line in without_words)):
            yield ParsedBlock(place, _merge_references(without_words))

    def _take_page_fields(self, index: int, raw: str) -> bool:
        """Keep the note's properties if this paragraph holds them, and return whether they are Logseq's."""
        if index == 3 and self.title:  # Notion's stand right under the title, which is three tokens
            self.fields = notion_fields(raw)
        elif index <= 2 and (fields := logseq_fields(raw)):  # Logseq's are the first paragraph or the first bullet
            self.fields = fields
            return True
        return False

    def _source_of(self, inline: Token) -> tuple[str, int]:
        """Return the token's lines as they stand in the file, the marks of its containers blanked, and their offset."""
        assert inline.map is not None
        first, lines = inline.map[0], []
        contents = inline.content.split("\n")
        while first + len(contents) < inline.map[1] and contents[0].strip() not in self._lines[first]:
            first += 1  # the parser strips leading lines of non-breaking space
        for line, content in zip(self._lines[first : first + len(contents)], contents, strict=False):
            content = content.strip()
            lines.append((" " * max(line.rfind(content), 0) + content).ljust(len(line)))
        return "\n".join(lines), self._starts[first]

    def _row(self, index: int, line: int, place: Block) -> ParsedBlock:
        is_header = self._tokens[index - 1].type == "thead_open"
        cells = []
        while self._tokens[index].type != "tr_close":
            if self._tokens[index].type == "inline":
                cells.append(strip_inline(self._tokens[index].content))
            index += 1
        texts = [tidy(cell.text) for cell in cells]
        if is_header:
            self._columns = texts
        prose = self._text_for_lines(read_row(self._columns, texts), line, line + 1)
        for cell in cells:
            prose.add_references(cell)
        runs = [cell.runs(0, len(cell.text)) for cell in cells]
        return ParsedBlock(place.replace(kind="header" if is_header else "row", cells=runs), prose)

    def _text_for_lines(self, text: str, first: int, end: int) -> InlineText:
        """Return clean text that stands for these whole lines of the file."""
        prose = InlineText()
        prose.add(text, self._starts[first], self._starts[end - 1] + len(self._lines[end - 1].rstrip()))
        return prose
