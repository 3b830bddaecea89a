"""An excerpt in Markdown: in its own form, and with nothing in it that Obsidian, a plug-in or a browser would run."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from drp._records import Block, TextRun
from drp._render.links import escaped

# Plug-ins run the code in fences of their own naming (dataviewjs, tasks, mermaid), so only these keep their name.
_HIGHLIGHTED = frozenset(
    """bash c cpp csharp css diff dockerfile go haskell html ini java javascript js json jsonc jsx kotlin lua markdown
    md php powershell py python r ruby rust scala sh shell sql swift toml ts tsx typescript xml yaml yml zsh""".split()
)
# Dataview runs code that opens with "=" or "$=", and Templater runs "<%" anywhere. A word joiner stops both.
_RUNNABLE = re.compile(r"\A\s*(?=\$?=)|<(?=%)")
# What would be live where maths is not set, or what makes TeX itself link or load something.
_UNSAFE_TEX = re.compile(r"[$`]|!\[|\]\(|\[\[|::|://|(?<!\\)[%#]|\\(?:href|url|require|includegraphics|style|class)")


def set_excerpt(blocks: Sequence[Block]) -> str:
    lines: list[str] = []
    indents = [0]  # of the text at each depth of list
    for before, block in pairwise([None, *blocks]):
        assert block is not None
        if before and not _is_tight(before, block):
            lines.append("> " * min(before.quoted, block.quoted - bool(block.callout)))
        if block.marker:
            indents[block.depth :] = [indents[block.depth - 1] + len(block.marker) + 1]
        margin = " " * indents[min(block.depth, len(indents) - 1)]
        opening = f"{block.marker} ".rjust(len(margin)) if block.marker else margin
        for number, line in enumerate(_text(block, before).split("\n")):
            lines.append("> " * block.quoted + (margin if number else opening) + line)
    return "\n".join(line.rstrip() for line in lines)


def _is_tight(before: Block, block: Block) -> bool:
    """Whether no empty line is needed between the two."""
    if before.quoted != block.quoted or block.callout:
        return False
    if block.kind == "row":
        return before.kind in ("header", "row")
    return bool(before.callout) or (bool(block.marker) and (before.depth > 0 or block.marker in ("-", "1.")))


def _text(block: Block, before: Block | None) -> str:
    match block.kind:
        case "code":
            return _fenced(block.text, block.language.lower())
        case "maths":
            return _fenced(block.text, "") if _UNSAFE_TEX.search(block.text) else f"$$\n{_tex(block.text)}\n$$"
        case "header":
            return f"{_row(block.cells)}\n|{' --- |' * len(block.cells)}"
        case "row" if not (before and before.kind in ("header", "row")):
            return f"{_text(Block(kind='header', cells=[[]] * len(block.cells)), None)}\n{_row(block.cells)}"
        case "row":
            return _row(block.cells)
    return f"[!{block.callout}] {_inline(block.runs)}" if block.callout else _inline(block.runs)


def _row(cells: Sequence[Sequence[TextRun]]) -> str:
    texts = (re.sub(r"(?<!\\)\|", r"\\|", _inline(cell)) for cell in cells)
    return f"| {' | '.join(texts)} |"


def _inline(runs: Sequence[TextRun]) -> str:
    text = ""
    for is_key, group in groupby(runs, lambda run: run.is_key):
        part = "".join(map(_run, group))
        if text.endswith("**") and not part[:1].isspace():
            text += " "  # Chinese and Japanese have none after a sentence, and the mark would not close
        text += f"**{part}**" if is_key and part else part
    return text


def _run(run: TextRun) -> str:
    if run.style == "plain":
        return re.sub(r"\S(?:.*\S)?", lambda words: escaped(words[0]), run.text)
    if run.style == "maths" and not _UNSAFE_TEX.search(run.text):
        return f"${_tex(run.text)}$"
    ticks, code = "`" * (_longest_ticks(run.text) + 1), _not_runnable(run.text)
    return f"{ticks} {code} {ticks}" if "`" in code else f"{ticks}{code}{ticks}"


def _tex(formula: str) -> str:
    """On one line, and with a space after "<", so that no part of it is read as a block or an HTML tag."""
    return re.sub(r"<(?! )", "< ", " ".join(formula.split()))


def _fenced(code: str, language: str) -> str:
    fence = "`" * max(3, _longest_ticks(code) + 1)
    return f"{fence}{language if language in _HIGHLIGHTED else ''}\n{_not_runnable(code)}\n{fence}"


def _not_runnable(code: str) -> str:
    return _RUNNABLE.sub("\\g<0>\u2060", code)


def _longest_ticks(code: str) -> int:
    return max(map(len, re.findall("`+", code)), default=0)
