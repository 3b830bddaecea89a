"""A report's statements, each with what it cites."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace

from drp._audit.citations import MARK, Citation, Citations
from drp._decoding import well_formed
from drp._documents import read_markdown
from drp._documents.frontmatter import split_frontmatter
from drp._documents.inline import strip_inline
from drp._documents.limits import within_limits
from drp._errors import UnreadableError, UsageError
from drp._text.sentences import ends_sentence, sentence_spans
from drp._text.words import composed, flat, word_count

_FEWEST_WORDS = 3  # of an uncited line that is to count as a statement

# What drp writes around its statements.
_APPARATUS = re.compile(
    r"^## (?:Caveats|Self-Evaluation|Corrections Log|Missing Information Declaration|Recovery Declaration"
    r"|What Changed|What Still Holds|The Topic Needs Redefining|The Map Is Unfinished|What to Learn First"
    r"|Open Questions|Next Step|Diagram|Reports)\n"
    r"(?:(?!## |\[\^).*\n)*"
    r"|^\d{4}-\d\d-\d\d · Verdict: .*\n\n> .*|^> \[!WARNING\]\n> \*\*.*|^#(?!# Bibliography).*|^\|  \|.*\n\| ---.*"
    r"|^(?:\*\*Keep in mind:|\*\*Takeaway:\*\* The sources differ on this|Nothing was found on this"
    r"|\*\*(?:Inside|Beyond its edge|Also near):|\*\*.*\*\* (?:No report explains it|Answered above, by note)"
    r"|What was found on this is quoted|The findings are too few|No source is cited"
    r"|The sources consulted do not answer|This question could not be answered).*",
    re.MULTILINE,
)
_TAG = re.compile(r" \[(?:VAULT|WEB|BROWSER_AI|API_AI)\](?: \[(?:UNCHECKED|SNIPPET|TRANSLATED)\])*")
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


def statements(markdown: str) -> list[Assertion]:
    try:
        return _statements(composed(well_formed(within_limits(markdown))).replace("\xa0", " "))
    except UnreadableError as error:
        raise UsageError(f"The report cannot be read: {error}. Check it in parts.") from error


def _statements(markdown: str) -> list[Assertion]:
    about, body_start = split_frontmatter(markdown)
    markdown = _blanked(markdown[:body_start]) + markdown[body_start:]
    if about.drp_run:
        return list(_of_own_report(Citations(_APPARATUS.sub(lambda m: _blanked(m[0]), markdown), reads_numbers=False)))
    return list(_of_any_report(Citations(markdown, reads_numbers=True)))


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
    """Here a statement runs up to its class tag, and may be several sentences."""
    for number, line in enumerate(citations.body.split("\n"), 1):
        inference, tag, _ = line.partition(" [INFERRED] Basis:")
        if tag:
            yield Assertion(
                number,
                _plain(strip_inline(_LEAD_IN.sub("", inference.removesuffix(" [TRANSLATED]"))).text),
                citations.of(line),
                is_inferred=True,
            )
            continue
        for part in _TAG.split(line):
            text = _plain(strip_inline(_LEAD_IN.sub("", part)).text)
            if citations.of(part):
                yield Assertion(number, text, citations.of(part))
            elif word_count(text) >= _FEWEST_WORDS:
                yield from Assertion(number, text, []).sentences()
