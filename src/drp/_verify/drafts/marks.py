"""Divides a draft's line into sentences, each with the ids and the mark that follow it."""

import re
from dataclasses import dataclass, field

from drp._records import Claim, StatementKind
from drp._text.cleaning import prose
from drp._text.sentences import sentence_spans
from drp._text.words import flat, words

ID = r"p[0-9a-f]{6}(?:\.\d{1,3})?"
_KINDS: dict[str, StatementKind] = {
    "calc": "derived",
    "recommend": "recommendation",
    "infer": "inference",
    "gap": "gap",
}
_MARK = re.compile(
    rf" ?(?:\[{{1,2}}\^?(?P<ids>{ID}(?:[,; ]+{ID})*)\]{{1,2}}|\((?P<bare>{ID}(?:[,; ]+{ID})*)\)"
    rf"|\[(?P<kind>{'|'.join(_KINDS)}): ?(?P<argument>[^\[\]]*)\])",
    re.IGNORECASE,
)
_RUN_IN_HEADING = re.compile(r"\A\*\*([^*.:\[\]]{1,50})(?:\.\*\*|\*\*\.) (?=[^\[(])")


@dataclass
class DraftSentence:
    text: str
    ids: list[str] = field(default_factory=list)
    kind: StatementKind = "cited"
    argument: str = ""  # of its mark: the formulas, the basis, or what is missing


def split_line(line: str) -> list[DraftSentence]:
    """Return its sentences. One with no id of its own has those of the next that has some."""
    line = _RUN_IN_HEADING.sub(r"\1: ", line).replace("~~", "")  # a bold label is checked with its sentence
    found: list[DraftSentence] = []
    position = 0
    for mark in [*_MARK.finditer(line), None]:
        _add_text(found, line[position : mark.start() if mark else len(line)])
        if not mark:
            break
        position = mark.end()
        kind = _KINDS[mark["kind"].lower()] if mark["kind"] else None
        if kind == "gap":
            if found and not found[-1].ids and found[-1].kind == "cited":
                found.pop()  # the writer's own wording of the gap, which nothing could check
            found.append(DraftSentence("", kind=kind, argument=prose(mark["argument"])))
            continue
        if not found:
            found.append(DraftSentence(""))
        if kind:
            found[-1].kind, found[-1].argument = kind, flat(mark["argument"])
        else:
            found[-1].ids += re.findall(ID, (mark["ids"] or mark["bare"]).lower())
    following: list[str] = []
    for sentence in reversed(found):
        following = sentence.ids = list(dict.fromkeys(sentence.ids)) or ([] if sentence.kind == "gap" else following)
    return found


def as_written(claim: Claim) -> str:
    """Return its text with its mark, if it has one."""
    mark = next((f"[{name}: {claim.reasoning}]" for name, kind in _KINDS.items() if kind == claim.kind), "")
    return mark if claim.kind == "gap" else f"{claim.text} {mark}".rstrip()


def _add_text(found: list[DraftSentence], text: str) -> None:
    """Add the text between two marks. Where a mark stood inside a sentence, the text goes on with that sentence."""
    last = found[-1] if found else None
    is_open = last and last.text and not re.search(r"[.!?。:][\"”’)]?$", last.text) and not re.match(r" [A-Z]", text)
    if last and is_open:
        text, last.text = last.text + text, ""
    text = prose(text)
    sentences = [text[start:end] for start, end in sentence_spans(text)]
    if last and is_open:
        last.text = sentences.pop(0) if sentences else ""
    found += [DraftSentence(sentence) for sentence in sentences if words(sentence)]
