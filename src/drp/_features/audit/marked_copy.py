"""A copy of a report with the verdicts under each of its blocks."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from drp._decoding import read_bytes, well_formed
from drp._documents.markdown.frontmatter import split_frontmatter
from drp._errors import UnreadableError, UsageError
from drp._features.audit.auditing import Audit, AuditedStatement
from drp._features.audit.blocks import block_tokens
from drp._files import replace_file
from drp._report.excerpt_markdown import as_blockquote
from drp._report.links import escape_markdown
from drp._text.words import shortened

_TITLE = "[!abstract] Checked by drp verify"
_CALLOUTS = {"contradicted": "failure", "unsupported": "failure", "supported": "success"}


def check_destination(path: Path, report: Path) -> None:
    """Raise UsageError unless the copy can go there. It replaces nothing but an earlier copy."""
    if path.exists() and report.exists() and path.samefile(report):
        raise UsageError(f"{path} is the report itself. Give --output another name, such as checked.md.")
    if path.suffix.lower() not in (".md", ".markdown"):
        raise UsageError(f"The marked-up copy is Markdown, so it cannot be {path}. Give --output a name ending in .md.")
    try:
        is_taken = path.exists() and f"> {_TITLE}\n".encode() not in read_bytes(path)
    except UnreadableError as error:
        raise UsageError(f"{path} cannot be replaced: {error}. Give --output another name.") from error
    if is_taken:
        raise UsageError(f"{path} exists, and is not an earlier marked-up copy. Give --output another name.")


def save_marked_copy(path: Path, markdown: str, audit: Audit) -> None:
    try:
        replace_file(path, well_formed(_with_verdicts(markdown, audit)).encode())
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}. Give --output another place.") from error


def _with_verdicts(markdown: str, audit: Audit) -> str:
    lines = markdown.split("\n")
    body_line = markdown.count("\n", 0, split_frontmatter(markdown)[1])
    block_ends = [token.map[1] for token in block_tokens(markdown) if token.map and not token.level] + [len(lines)]
    verdicts = defaultdict[int, list[AuditedStatement]](list)
    for verdict in audit.worst_first():
        verdicts[block_ends[bisect_left(block_ends, verdict.line)]].append(verdict)
    opening = as_blockquote(f"{_TITLE}\n" + "\n\n".join(map(escape_markdown, [audit.summary, *audit.notices])))
    copy = [*lines[:body_line], opening, ""]
    for number, line in enumerate(lines[body_line:], body_line + 1):
        copy.append(line)
        if number in verdicts:
            copy += ["", _callout(verdicts[number]), ""]
    return "\n".join(copy).rstrip() + "\n"


def _callout(verdicts: Sequence[AuditedStatement]) -> str:
    lines = [f"[!{_CALLOUTS.get(verdicts[0].outcome, 'warning')}] Verdicts"]
    for verdict in verdicts:
        lines.append(f"- **{verdict.outcome.upper()}:** {escape_markdown(verdict.text)}")
        lines.append(f"  - {escape_markdown(verdict.reason)}")
        if verdict.quote:
            lines.append(f"  - {escape_markdown(verdict.source)}: “{escape_markdown(shortened(verdict.quote, 400))}”")
    return as_blockquote("\n".join(lines))
