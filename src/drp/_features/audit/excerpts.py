"""The excerpts of a report by drp: reading them back, and finding them in their sources."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from drp._documents.blocks import read_row, tidy
from drp._documents.limits import LEVELS, PARTS
from drp._documents.maths import maths_text
from drp._features.audit.citations import Citation, parse_inline, targets_in
from drp._records import Sentence
from drp._report.excerpt_markdown import JOINER
from drp._report.nesting import plain_text
from drp._text.sentences import sentence_spans
from drp._text.words import flat

LABEL = r"\[(?:VAULT|WEB|BROWSER_AI|API_AI|UNCHECKED|SNIPPET|OCR|JUDGED|TRANSLATED)\]"
GAP = "…"  # stands for text that is left out
# Inside a conflict's callout, every line has one more quotation mark.
_EXCERPT = re.compile(
    rf"^(?P<margin>(?:> )?)\*\*(?P<link>\[.*[\])])\*\*(?: · [\d-]+)? ·(?: {LABEL})+ *\n"
    r"(?P<text>(?:(?P=margin)>.*\n?)+)",
    re.MULTILINE,
)
_LEAD_IN = re.compile(rf"\A\*(?!\*)(.*)\* {GAP}\Z")
# Only the markup that drp writes. Any other stays in the text, which then differs from the source's.
_MARKUP = re.compile(
    r"""\\(?P<escaped>[!-/:-@\[-`{-~]) | (?P<ticks>`++)(?P<code>.{1,2000}?)(?<!`)(?P=ticks)(?!`)
    | \$(?P<maths>[^$]++)\$ | (?P<less>&lt;) | \*\* | \A\[![\w-]+\]""",
    re.VERBOSE,
)
_DEEPEST = 4 * LEVELS.most
_PARSER = MarkdownIt("commonmark", {"html": False, "maxNesting": _DEEPEST}).enable("table").disable("reference")


@dataclass(frozen=True)
class QuotedBlock:
    """A paragraph, list item, table row, formula or piece of code, as its source would be read."""

    line: int
    text: str
    is_code: bool = False

    def sentences(self) -> list["QuotedBlock"]:
        lines = [] if self.is_code else enumerate(self.text.split("\n"), self.line)
        return [QuotedBlock(number, text[start:end]) for number, text in lines for start, end in sentence_spans(text)]


@dataclass(frozen=True)
class QuotedExcerpt:
    """An excerpt as a report has it, with its one citation."""

    citations: list[Citation]
    blocks: list[QuotedBlock]

    @property
    def line(self) -> int:
        return self.blocks[0].line


def split_excerpts(markdown: str) -> tuple[list[QuotedExcerpt], str]:
    """Return the excerpts, and the report with their lines left empty."""
    excerpts, line, position = [], 1, 0
    for match in _EXCERPT.finditer(markdown):
        line, position = line + markdown.count("\n", position, match.start("text")), match.start("text")
        PARTS.check(line)
        if blocks := [block for block in _blocks(match["text"], line) if block.text]:
            targets = targets_in(parse_inline(match["link"]))
            excerpts.append(QuotedExcerpt([Citation("".join(targets[-1:]), match["link"])], blocks))
    return excerpts, _EXCERPT.sub(_without_excerpt, markdown)


def _without_excerpt(match: re.Match[str]) -> str:
    """Return empty lines for an excerpt. Words that were put beside its link stay, to be read as any others."""
    nodes = parse_inline(match["link"])
    added = "".join(node for node in nodes if isinstance(node, str))
    return flat(added) + "\n" * match[0].count("\n")


def _blocks(markdown: str, first_line: int) -> Iterator[QuotedBlock]:
    tokens: list[Token] = []
    _PARSER.block.parse(markdown, _PARSER, {}, tokens)
    lines = markdown.split("\n")
    header, cells, line = list[str](), list[str](), first_line
    for before, token in pairwise(tokens):
        LEVELS.check(token.level // 3)  # past its own limit, the parser would drop the rest in silence
        line = first_line + token.map[0] if token.map else line
        if token.type in ("fence", "code_block"):
            yield QuotedBlock(line, " ".join(token.info.split()[1:]))
            yield QuotedBlock(line, token.content.replace(JOINER, "").rstrip("\n"), is_code=True)
        elif token.type == "inline" and before.tag in ("th", "td"):
            cells.append(tidy(_plain(token.content)))
        elif token.type == "inline":
            formula = re.fullmatch(r"\$\$([^$]+)\$\$", token.content)
            yield QuotedBlock(line, formula[1] if formula else _plain(_LEAD_IN.sub(r"\1", token.content)))
        elif token.type == "tr_close" and before.tag == "th":
            header, cells = cells, []
        elif token.type == "tr_close":
            yield QuotedBlock(line, tidy(read_row(header, cells)))
            cells = []
        elif token.type == "tr_open" and before.type != "thead_open":
            surplus = re.split(r"(?<!\\)\|", lines[line - first_line])[len(header) + 1 :]  # which the parser drops
            yield QuotedBlock(line, flat(" ".join(surplus)))
        elif token.type == "table_close" and before.type == "thead_close":
            yield QuotedBlock(line, " ".join(header))  # with no row, nothing else would check it


def _plain(markdown: str) -> str:
    def without_markup(match: re.Match[str]) -> str:
        if match["maths"]:
            return maths_text(match["maths"])
        if match["code"]:
            return match["code"].strip()
        return "<" if match["less"] else match["escaped"] or ""

    return _MARKUP.sub(without_markup, markdown).replace(JOINER, "").strip()


class ExcerptFinder:
    """A source's sentences, in which to find the blocks of an excerpt."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._sentences = sentences
        self._forms = [{_comparable(s.text), _comparable(plain_text(s.runs))} - {""} for s in sentences]

    def find(self, block: QuotedBlock, start: int) -> range | None:
        """Return the first run of whole sentences, from `start` on, that is the block letter for letter."""
        wanted = _comparable(block.text)
        for first in range(start, len(self._sentences)):
            if block.is_code:
                if self._sentences[first].text.replace(JOINER, "") == block.text:
                    return range(first, first + 1)
                continue
            rest = wanted
            for last in range(first, len(self._forms)):
                fitting = [form for form in self._forms[last] if rest.startswith(form)]
                if not fitting:
                    break
                rest = rest.removeprefix(max(fitting, key=len)).lstrip()
                if not rest:
                    return range(first, last + 1)
        return None


def _comparable(text: str) -> str:
    """Return the text without what drp adds to an excerpt: joiners, and a space after "<" in a formula."""
    return flat(text.replace(JOINER, "")).replace("< ", "<")
