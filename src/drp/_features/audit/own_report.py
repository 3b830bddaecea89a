"""Reads a report by drp, of any release, in the form that drp wrote it."""

import re
from itertools import zip_longest

from drp._documents.markdown.frontmatter import split_frontmatter
from drp._features.audit.citations import Citation, citing_elements, parse_inline, targets_in, without_markdown
from drp._features.audit.excerpts import LABEL, split_excerpts
from drp._features.audit.parsed_report import ParsedReport, ParsedStatement
from drp._records import cell_sentence
from drp._report.outline import FOLD_TITLE
from drp._report.translating import in_english
from drp._text.sentences import ends_sentence
from drp._text.wikilinks import WIKILINK
from drp._text.words import flat, word_count

_FEWEST_WORDS = 3  # of an uncited line that is to count as a statement
# Frontmatter is easily lost and easily added, so the form is told from the body.
_SIGNS = re.compile(
    rf"^\d{{4}}-\d\d-\d\d · (?:Verdict: |.*\banswered$)|^> \[!info\]- {FOLD_TITLE}$|(?:\[\^\d+\]| ·) {LABEL}",
    re.MULTILINE,
)
_FOOTNOTE = re.compile(r"^\[(\^[^\]\s]+)\]:(.* confidence\)(?: Basis: .*)?|.*)(.*)", re.MULTILINE)
_MARKER = re.compile(r"(?<!\\)\[(\^\d+)\]")

# What drp writes around its statements, now or in an earlier release. Each pattern takes no more than it must, so
# that words added next to it are still read.
_SENTENCE = r"(?:“[^”\n]*”|[^.\n]|\.(?=\S))*+\.?"
_BOILERPLATE = re.compile(
    r"^## (?:Self-Evaluation|Corrections Log|Missing Information Declaration|Recovery Declaration"
    r"|What Still Holds|The Topic Needs Redefining|The Map Is Unfinished|What to Learn First"
    r"|Open Questions|Next Step|Diagram|Reports)\n(?:(?!## |\[\^).*\n)*"
    rf"|^> \[!info\]- {FOLD_TITLE}\n(?:>.*\n?)*"
    r"|^(?:## Caveats|\*\*(?:Lost their support|Could not be checked|Added to the passages below):\*\*)\n\n(?:- .*\n)*"
    r"|^\d{4}-\d\d-\d\d · (?:Verdict: .*\n\n> .*|(?:[^·\n]* · )?(?:partly |not )?answered)"
    r"|^> \[!WARNING\]\n> \*\*.*|^#+ .*|^\|.*\n\| ---.*"
    rf"|^\*\*(?:Also close|Nearest, but no answer):\*\* (?:(?:{WIKILINK}|\[.*?\]\((?:<.*?>|\S*)\))(?:, )?)*"
    rf"|^The sources consulted do not answer{_SENTENCE}(?: None of them mentions{_SENTENCE})?"
    rf"|^This question could not be answered{_SENTENCE}(?: That says nothing about whether evidence exists\.)?"
    rf"|^The report of \S+ \(run {_SENTENCE}{_SENTENCE}|^\*\*Keep in mind:{_SENTENCE}|^\*\*(?:New|Takeaway):\*\*$"
    r"|^(?:\*\*Takeaway:\*\* The sources differ on this|Nothing was found on this"
    r"|\*\*(?:Inside|Beyond its edge|Also near):|\*\*.*\*\* (?:No report explains it|Answered above, by note)"
    r"|\*\*.*:\*\* Quoted above\.$|\*\*.* \(contested\):\*\*$"
    r"|What was found on this is quoted|The findings are too few|No source is cited).*",
    re.MULTILINE,
)
_BIBLIOGRAPHY = re.compile(r"^## Bibliography\n(?:(?!## ).*\n?)*", re.MULTILINE)
_ENTRY = re.compile(r"^- (?=.*(?:\[\[|\]\(|<http|\*|\d{4})).*", re.MULTILINE)  # in any style: a link, title or year
_INFERRED = r"\[(?:INFERRED|DERIVED|GAP)\]"
_STATEMENT_END = re.compile(
    rf"((?:\[\^\d+\])++(?: \[TRANSLATED\])?(?: \[RECOMMENDED\])?|\[GAP\] Basis: .*?”\.)(?!:)(?: {LABEL})*"
    rf"|(?: {LABEL})+(?! {_INFERRED}| \[RECOMMENDED)"
)
_BASIS = re.compile(rf"( {_INFERRED} Basis:| \[RECOMMENDED\]$)")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_NO_CLAIM = ("not in the sources", "failed the check", "–")
_SEPARATOR = "\x1e"
_LEAD_IN = re.compile(r"^\s*(?:\*\*(?:[^*\\]|\\.)+[:?]\*\* |(?:> )?- |\d+\. )?(?:\*(?:[^*\\]|\\.)+:\* )?")


def is_own_report(markdown: str) -> bool:
    return bool(_SIGNS.search(markdown))


def read_own_report(markdown: str) -> ParsedReport:
    parsed, markdown = ParsedReport(), in_english(markdown)
    _, body_start = split_frontmatter(markdown)
    parsed.skip(1, markdown[:body_start], "properties")
    excerpts, body = split_excerpts(_line_ends(markdown[:body_start]) + markdown[body_start:])
    parsed.statements += excerpts
    footnotes = {match[1]: _footnote(match[1], match[2]) for match in _FOOTNOTE.finditer(body)}

    # Take drp's own words out, line for line. What is left has to be a statement.
    rest = _BIBLIOGRAPHY.sub(lambda part: _ENTRY.sub("", part[0]), body)
    rest = _BOILERPLATE.sub(lambda match: _line_ends(match[0]), rest)
    rest = _FOOTNOTE.sub(r"\3", rest)
    columns: list[str] = []
    for number, (written, kept) in enumerate(zip(body.split("\n"), rest.split("\n"), strict=True), 1):
        removed = written.removesuffix(kept)
        if removed.startswith("#"):
            parsed.skip(number, _plain(removed.lstrip("#")), "heading")
        else:
            parsed.skip(number, _plain(removed.lstrip(">- ")), "reference" if _FOOTNOTE.match(removed) else "drp")
        if written.startswith("|") and not kept and "---" not in written:
            columns = _cells(written)
        subject, *cells = _cells(kept) if kept.startswith("|") else ["", kept]
        parsed.skip(number, _plain(subject), "label")
        for column, cell in zip_longest(columns[1 : len(cells) + 1], cells, fillvalue=""):
            labels = (_plain(subject), _plain(column)) if subject else None
            for part in _STATEMENT_END.sub(rf"\1{_SEPARATOR}", cell).split(_SEPARATOR):
                _read_statement(parsed, number, part, footnotes, labels)
    return parsed


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in _CELL_BORDER.split(row.strip().removeprefix("|").removesuffix("|"))]


def _read_statement(
    parsed: ParsedReport, line: int, part: str, footnotes: dict[str, Citation], labels: tuple[str, str] | None
) -> None:
    """Add a statement, which runs up to its footnotes. `labels` are a table cell's row and column."""
    if labels and part in _NO_CLAIM:
        parsed.skip(line, part, "drp")
        return
    citations = [footnotes.get(label, Citation("", f"[{label}]")) for label in dict.fromkeys(_MARKER.findall(part))]
    if "\\[" not in part:  # drp escapes what would be a link in a source's words, so a live one was added by hand
        links = [element for element in citing_elements(parse_inline(part)) if element.kind in ("link", "wikilink")]
        citations += [Citation(link.target, link.words) for link in links if link.target]
    words, basis, reasoning = [*_BASIS.split(part, maxsplit=1), "", ""][:3]
    statement = _LEAD_IN.sub("", words)
    parsed.skip(line, _plain(words.removesuffix(statement)), "label")
    parsed.skip(line, _plain(reasoning), "drp")
    text = _plain(statement.replace(" [TRANSLATED]", ""))
    if basis or citations:
        # A cell that names its row's subject is a sentence already, and may be its source's own.
        in_full = cell_sentence(*labels, text) if labels and labels[0].lower() not in text.lower() else text
        claim = _plain(reasoning) if "DERIVED" in basis else in_full
        found = ParsedStatement(line, text, citations, is_inferred=bool(basis), is_compound=not labels, claim=claim)
        parsed.statements.append(found)
    elif word_count(text) >= _FEWEST_WORDS or (word_count(text) and ends_sentence(text)):
        parsed.statements += ParsedStatement(line, text, []).sentences()
    else:
        parsed.skip(line, text, "label")


def _footnote(label: str, text: str) -> Citation:
    quoted = re.match(r"\s*“(.*?)” — (?=\[)", text)
    targets = targets_in(parse_inline(text[quoted.end() :] if quoted else text))
    return Citation(targets[0] if targets else "", f"[{label}]", _plain(quoted[1]) if quoted else "")


def _plain(markdown: str) -> str:
    return flat(without_markdown(_MARKER.sub("", markdown)))


def _line_ends(text: str) -> str:
    return "\n" * text.count("\n")
