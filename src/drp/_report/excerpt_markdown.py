"""An excerpt in Markdown: in its own form, and with nothing in it that Obsidian, a plug-in or a browser would run."""

import re
from collections.abc import Sequence
from itertools import groupby

from drp._documents.maths import maths_text
from drp._records import Block, TextRun
from drp._report.links import escape_markdown
from drp._report.nesting import Cells, Listing, Node, Quotation, Rows, nested

# Plug-ins run the code in fences of their own naming (dataviewjs, tasks, mermaid), so only these keep their name.
_HIGHLIGHTED = frozenset(
    """bash c cpp csharp css diff dockerfile go haskell html ini java javascript js json jsonc jsx kotlin lua markdown
    md php powershell py python r ruby rust scala sh shell sql swift toml ts tsx typescript xml yaml yml zsh""".split()
)
JOINER = "\u2060"  # invisible, and parts two characters that would mean something together
# Dataview runs code that opens with "=" or "$=", and Templater runs "<%" anywhere.
_RUNNABLE = re.compile(r"\A\s*(?=\$?=)|<(?=%)")
# What would be live where maths is not set, or what makes TeX itself link or load something.
_UNSAFE_TEX = re.compile(
    r"[$`]|!\[|\]\(|\[[\[^]|::|://|www\.|@|&\w+;|(?<!\\)[%#]|\\$|\\(?:href|url|require|includegraphics|style|class|html)"
)
# Lines that are an empty list item, or that make a heading or a table of the line above.
_BARE_MARK = re.compile(r"^\d+(?=[.)]$)|^(?=[=:])", re.MULTILINE)
# A task's box. After a joiner it reads as written, and no app takes it for a task of the report's own.
_BOX = re.compile(r"\A(\*\*)?\\\[([ xX/-])\\\] ")


def excerpt_to_markdown(blocks: Sequence[Block]) -> str:
    return _nodes(nested(blocks))


def as_blockquote(text: str) -> str:
    """Return the Markdown as a block quotation."""
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))


def _node(node: Node) -> str:
    match node:
        case Quotation():
            title = f"[!{node.callout}] {_inline(node.title)}" if node.callout else ""
            is_tight = bool(node.nodes) and _is_paragraph(node.nodes[0])
            return as_blockquote(("\n" if is_tight else "\n\n").join(filter(None, [title, _nodes(node.nodes)])))
        case Listing():
            return "\n".join(_item(item.marker, _nodes(item.nodes)) for item in node.items)
        case Rows():
            header = node.header or [[] for _ in node.rows[0]]
            return "\n".join([_row(header), "|" + " --- |" * len(header), *map(_row, node.rows)])
        case Block(kind="paragraph"):
            return _BOX.sub(rf"{JOINER}[\2] \1", _BARE_MARK.sub(r"\g<0>\\", _inline(node.runs)))
        case Block(kind="maths") if not _UNSAFE_TEX.search(node.text):
            return f"$${_tex(node.text)}$$"
    return _fenced(node.text, node.language.lower())


def _nodes(nodes: Sequence[Node]) -> str:
    text = ""
    for before, node in zip([None, *nodes], nodes, strict=False):
        # No other list can interrupt a paragraph.
        is_tight = _is_paragraph(before) and isinstance(node, Listing) and node.items[0].marker in ("-", "1.")
        text += ("\n" if is_tight else "\n\n") + _node(node)
    return text.lstrip("\n")


def _is_paragraph(node: Node | None) -> bool:
    return isinstance(node, Block) and node.kind == "paragraph"


def _item(marker: str, text: str) -> str:
    return f"{marker} " + re.sub(r"\n(?=.)", "\n" + " " * (len(marker) + 1), text)


def _row(cells: Cells) -> str:
    # A table takes one backslash from before each bar, even in code. In maths, "\|" would be another sign.
    texts = [_inline(list(map(_without_bars, cell))) for cell in cells]
    return f"| {' | '.join(texts)} |"


def _without_bars(run: TextRun) -> TextRun:
    if run.style == "maths" and "|" in run.text:
        return run.replace(text=maths_text(run.text), style="plain")
    return run.replace(text=run.text.replace("|", "\\|")) if run.style == "code" else run


def _inline(runs: Sequence[TextRun]) -> str:
    """Return the runs as one line of Markdown, with the key sentences in bold."""
    text = ""
    for is_key, group in groupby(runs, lambda run: run.is_key):
        part = ""
        for piece in map(_run, group):
            if part.endswith(("`", "$")) and piece.startswith(("`", "$")):
                part += JOINER
            part += piece
        if text[-1:].strip() and part[:1].strip():
            text += " "  # Chinese and Japanese have none between sentences, and the mark would not open or close
        text += f"**{part}**" if is_key and part else part
    return text


def _run(run: TextRun) -> str:
    if run.style == "code":
        code = _not_runnable(run.text).replace(":: ", f":{JOINER}: ")  # Dataview finds its fields in code too
        ticks = "`" * (_longest_ticks(code) + 1)
        return f"{ticks} {code} {ticks}" if "`" in code else f"{ticks}{code}{ticks}"
    if run.style == "maths" and not _UNSAFE_TEX.search(run.text):
        return f"${_tex(run.text)}$"
    text = maths_text(run.text) if run.style == "maths" else run.text
    return re.sub(r"\S(?:.*\S)?", lambda words: escape_markdown(words[0]), text)


def _tex(formula: str) -> str:
    """Return it on one line, and with a space after "<", so that no part of it is read as a block or an HTML tag."""
    return re.sub(r"<(?=\S)", "< ", " ".join(formula.split()))


def _fenced(code: str, language: str) -> str:
    fence = "`" * max(3, _longest_ticks(code) + 1)
    return f"{fence}{language if language in _HIGHLIGHTED else ''}\n{_not_runnable(code)}\n{fence}"


def _not_runnable(code: str) -> str:
    return _RUNNABLE.sub(rf"\g<0>{JOINER}", code)


def _longest_ticks(code: str) -> int:
    return max(map(len, re.findall("`+", code)), default=0)
