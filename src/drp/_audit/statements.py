"""A report's statements, each with what it cites."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace

from drp._audit.citations import MARK, Citation, Citations
from drp._audit.excerpts import LABEL, QuotedExcerpt, split_excerpts
from drp._decoding import well_formed
from drp._documents import read_markdown
from drp._documents.frontmatter import split_frontmatter
from drp._documents.inline import strip_inline
from drp._documents.limits import within_limits
from drp._errors import UnreadableError, UsageError
from drp._render.outline import FOLD_TITLE
from drp._text.sentences import ends_sentence, sentence_spans
from drp._text.words import composed, flat, word_count

_FEWEST_WORDS = 3  # of an uncited line that is to count as a statement

# What drp writes around its statements, now or in an earlier release. Each pattern takes no more than it must, so
# that words added next to it are still read.
_SENTENCE = r"(?:“[^”\n]*”|[^.\n]|\.(?=\S))*+\.?"
_APPARATUS = re.compile(
    r"^## (?:Self-Evaluation|Corrections Log|Missing Information Declaration|Recovery Declaration"
    r"|What Still Holds|The Topic Needs Redefining|The Map Is Unfinished|What to Learn First"
    r"|Open Questions|Next Step|Diagram|Reports)\n(?:(?!## |\[\^).*\n)*"
    rf"|^> \[!info\]- {FOLD_TITLE}\n(?:>.*\n?)*"
    r"|^(?:## Caveats|\*\*(?:Lost their support|Could not be checked|Added to the passages below):\*\*)\n\n(?:- .*\n)*"
    r"|^\d{4}-\d\d-\d\d · (?:Verdict: .*\n\n> .*|(?:[^·\n]* · )?(?:partly |not )?answered)"
    r"|^> \[!WARNING\]\n> \*\*.*|^#+ .*|^\|  \|.*\n\| ---.*"
    r"|^\*\*(?:Also close|Nearest, but no answer):\*\* (?:(?:\[\[.*?\]\]|\[.*?\]\((?:<.*?>|\S*)\))(?:, )?)*"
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
_STATEMENT_END = re.compile(rf"((?:\[\^\d+\])++)(?!:)(?: {LABEL})*|(?: {LABEL})+(?! \[INFERRED)")
_SEPARATOR = "\x1e"
_LEAD_IN = re.compile(
    r"^\s*(?:\*\*(?:[^*\\]|\\.)+[:?]\*\* |> - |(?:\|(?:[^|\\]|\\.)*)*\| ?)?(?:\*(?:[^*\\]|\\.)+:\* )?"
)


@dataclass(frozen=True)
class Assertion:
    line: int
    text: str
    citations: list[Citation]
    is_inferred: bool = False

    def sentences(self) -> list["Assertion"]:
        return [replace(self, text=self.text[start:end]) for start, end in sentence_spans(self.text)]


def statements(markdown: str) -> list[Assertion | QuotedExcerpt]:
    try:
        return _statements(composed(well_formed(within_limits(markdown))))
    except UnreadableError as error:
        raise UsageError(f"The report cannot be read: {error}. Check it in parts.") from error


def _statements(markdown: str) -> list[Assertion | QuotedExcerpt]:
    about, body_start = split_frontmatter(markdown)
    markdown = _blanked(markdown[:body_start]) + markdown[body_start:]
    if not about.drp_run:
        return list(_of_any_report(Citations(markdown.replace("\xa0", " "), is_own=False)))
    excerpts, rest = split_excerpts(markdown)
    rest = _BIBLIOGRAPHY.sub(lambda part: _ENTRY.sub("", part[0]), rest.replace("\xa0", " "))
    rest = _STATEMENT_END.sub(rf"\1{_SEPARATOR}", _APPARATUS.sub(lambda match: _blanked(match[0]), rest))
    found: list[Assertion | QuotedExcerpt] = [*excerpts, *_of_own_report(Citations(rest, is_own=True))]
    return sorted(found, key=lambda each: each.line)


def _blanked(text: str) -> str:
    return "\n" * text.count("\n")


def _plain(text: str) -> str:
    return flat(re.sub(MARK, "", text))


def _of_any_report(citations: Citations) -> Iterator[Assertion]:
    body = citations.body
    line_ends = [match.start() for match in re.finditer("\n", body)]
    for sentence in (each for each in read_markdown(body).sentences if each.form != "code"):
        cited, text = citations.of(sentence.text), _plain(sentence.text)
        asserts = word_count(text) >= _FEWEST_WORDS and not text.endswith(("?", ":"))
        is_heading = not ends_sentence(text) and sentence.form == "prose" and word_count(text) < 8
        if text and (cited or (asserts and not is_heading)):
            yield Assertion(bisect_left(line_ends, sentence.start) + 1, text, cited)


def _of_own_report(citations: Citations) -> Iterator[Assertion]:
    """Here a statement runs up to its footnotes, and may be several sentences."""
    for number, line in enumerate(citations.body.split("\n"), 1):
        for part in line.split(_SEPARATOR):
            words, basis, _ = part.partition(" [INFERRED] Basis:")
            text = _plain(strip_inline(_LEAD_IN.sub("", words.removesuffix(" [TRANSLATED]"))).text)
            if basis or citations.of(part):
                yield Assertion(number, text, citations.of(part), is_inferred=bool(basis))
            elif word_count(text) >= _FEWEST_WORDS or (word_count(text) and ends_sentence(text)):
                yield from Assertion(number, text, []).sentences()
