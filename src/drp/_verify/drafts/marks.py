"""Divides a draft's line into sentences, each with its passage ids and its mark, such as [calc: 3 * 30]."""

import re
from dataclasses import dataclass, field

from drp._records import Claim, StatementKind
from drp._text.cleaning import prose
from drp._text.sentences import sentence_spans
from drp._text.words import flat, words

_ID = r"p[0-9a-f]{6}(?:\.\d{1,3})?"
_KINDS: dict[str, StatementKind] = {
    "calc": "derived",
    "recommend": "recommendation",
    "infer": "inference",
    "gap": "gap",
}
_MARK = re.compile(
    rf" ?(?:\[{{1,2}}\^?(?P<ids>{_ID}(?:[,; ]+{_ID})*)\]{{1,2}}|\((?P<bare>{_ID}(?:[,; ]+{_ID})*)\)"
    rf"|\[(?P<kind>{'|'.join(_KINDS)}): ?(?P<argument>[^\[\]]*)\])",
    re.IGNORECASE,
)
_RUN_IN_HEADING = re.compile(r"\A\*\*([^*.:\[\]]{1,50})(?:\.\*\*|\*\*\.) (?=[^\[(])")


@dataclass
class DraftSentence:
    """A sentence as the writer gave it, before its ids are looked up."""

    text: str
    ids: list[str] = field(default_factory=list)
    kind: StatementKind = "cited"
    argument: str = ""  # of its mark: the formulas, the basis, or what is missing


def split_line(line: str) -> list[DraftSentence]:
    """Return the line's sentences. One with no id of its own has those of the next that has some."""
    line = _RUN_IN_HEADING.sub(r"\1: ", line).replace("~~", "")  # a bold label is checked with its sentence
    sentences: list[DraftSentence] = []
    position = 0
    for mark in _MARK.finditer(line):
        _add_text(sentences, line[position : mark.start()])
        _add_mark(sentences, mark)
        position = mark.end()
    _add_text(sentences, line[position:])
    following_ids: list[str] = []
    for sentence in reversed(sentences):
        if sentence.ids or sentence.kind == "gap":
            following_ids = list(dict.fromkeys(sentence.ids))
        sentence.ids = following_ids
    return sentences


def as_written(claim: Claim) -> str:
    """Return a claim's text with its mark, if it has one."""
    mark = next((f"[{name}: {claim.reasoning}]" for name, kind in _KINDS.items() if kind == claim.kind), "")
    return mark if claim.kind == "gap" else f"{claim.text} {mark}".rstrip()


def _add_mark(sentences: list[DraftSentence], mark: re.Match[str]) -> None:
    """Give the ids or the mark to the last sentence. A gap is a sentence of its own."""
    kind = _KINDS[mark["kind"].lower()] if mark["kind"] else None
    if kind == "gap":
        if sentences and not sentences[-1].ids and sentences[-1].kind == "cited":
            sentences.pop()  # the writer's own wording of the gap, which nothing could check
        sentences.append(DraftSentence("", kind=kind, argument=prose(mark["argument"])))
        return
    if not sentences:
        sentences.append(DraftSentence(""))
    if kind:
        sentences[-1].kind, sentences[-1].argument = kind, flat(mark["argument"])
    else:
        sentences[-1].ids += re.findall(_ID, (mark["ids"] or mark["bare"]).lower())


def _add_text(sentences: list[DraftSentence], text: str) -> None:
    """Add the text between two marks. Where a mark stood inside a sentence, the text goes on with that sentence."""
    last = sentences[-1].text if sentences else ""
    is_continued = last and not re.search(r"[.!?。:][\"”’)]?$", last) and not re.match(r" [A-Z]", text)
    text = prose(last + text if is_continued else text)
    parts = [text[start:end] for start, end in sentence_spans(text)]
    if is_continued:
        sentences[-1].text = parts.pop(0) if parts else ""
    sentences += [DraftSentence(part) for part in parts if words(part)]
