"""Plans from the question as typed: its parts, the things that it compares, or themes in the sources' own words."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from drp._models.embedder import Embedder
from drp._reasoners.extractive.gathering import names_side
from drp._reasoners.extractive.hints import source_hints
from drp._records import Clarification, Finding, Plan, Question, SubQuery, Survey
from drp._retrieval.weights import NEAR_GAP
from drp._text.language import ENGLISH, language_of
from drp._text.lexicon import PLAIN_WORDS
from drp._text.phrases import names
from drp._text.questions import (
    asks,
    clauses,
    compared,
    leans_on_context,
    may_be_open,
    points_back,
    proposition,
    question_parts,
    subject_words,
    without_frame,
)
from drp._text.words import capitalised, counted, term_set, word_count

_MOST_SUB_QUERIES = 7
_FEWEST_THEMES = 3
_LONGEST_THEME = 6  # words
_MOST_LINKS = 2
_NEAR_LINK = 0.2  # cosine of a link's name and the question
_LARGEST_SHARE = 0.6  # of the evidence; where one source has more, the question is about that source's subject
_REASONS = {
    "question": "as typed",
    "part": "from the question's own parts",
    "side": "for the things that it compares",
    "theme": "for themes under which the vault files its answer",
}


def clarify(question: str) -> list[Clarification]:
    """Return what to ask about a question that names no subject, or is nothing but one word."""
    language = language_of(question)
    subject = subject_words(question, language)
    if not subject:
        assumption = "The question names no subject, so its words are searched as they stand."
        return [Clarification(question="What is the subject?", assumption=assumption)]
    if len(subject) > 1 or word_count(question) > 2 or asks(question, language):
        return []
    topic = subject[0]
    return [
        Clarification(
            question=f"What do you want to find out about “{topic}”?",
            assumption=f"A general overview of “{topic}” is wanted.",
        ),
        Clarification(
            question=f"In which field or setting do you mean “{topic}”?",
            assumption=f"“{topic}” is meant in whichever sense the sources use most.",
        ),
    ]


def plan(question: Question, survey: Survey, embedder: Embedder | None) -> Plan:
    whole = sub_query(question.in_full, question)
    sides = list(_sides(question.text))
    subs = [whole, *(sides or _parts(question, whole))][:_MOST_SUB_QUERIES]
    if not sides and may_be_open(question.text):
        themes = _themes(whole.wording, survey, embedder)[: _MOST_SUB_QUERIES - len(subs)]
        subs += [SubQuery(text=name, query=whole.wording, kind="theme", origin="vault") for name in themes]
    kinds = Counter(sub.kind for sub in subs)
    return Plan(
        sub_queries=[sub.replace(source_hints=source_hints(whole.wording)) for sub in subs],
        proposition=proposition(question.text),
        reasons=[f"{counted(count, 'sub-query', 'sub-queries')} {_REASONS[kind]}" for kind, count in kinds.items()],
    )


def sub_query(text: str, question: Question) -> SubQuery:
    if question.follows:
        kind: Literal["side", "part"] = "side" if _swaps_subject(text) else "part"
        return SubQuery(text=text, query=f"{question.follows} {text}", kind=kind)
    return SubQuery(text=text, query=without_frame(text))


def _swaps_subject(follow_up: str) -> bool:
    """Return whether it puts one thing in the place of the earlier one, as "and Paxos?" does."""
    subject = subject_words(follow_up, language_of(follow_up))
    return len(subject) == 1 and subject[0].lower() not in PLAIN_WORDS and not points_back(follow_up)


def on_earlier_subject(question: Question, findings: list[Finding]) -> list[Finding]:
    """Return the findings of a follow-up such as "who wrote it?", as evidence only where they name what "it" is."""
    if not question.follows or _swaps_subject(question.text):
        return findings
    subjects = names(question.follows) or subject_words(question.follows, language_of(question.follows))
    subjects += names(question.text)
    checked = []
    for finding in findings:
        is_on_subject = not subjects or any(names_side(finding, subject) for subject in subjects)
        checked.append(finding if is_on_subject else finding.replace(is_evidence=False))
    return checked


def _sides(question: str) -> Iterator[SubQuery]:
    """Each side is asked the whole question, less the other sides."""
    sides = compared(question) if language_of(question) == ENGLISH and not clauses(question) else []
    for side in sides:
        before, after = question.partition(sides[0])[0], question.rpartition(sides[-1])[2]
        yield SubQuery(text=side, query=before + side + after, kind="side")


def _parts(question: Question, whole: SubQuery) -> Iterator[SubQuery]:
    language = language_of(question.text)
    parts = question_parts(question.text, language)
    for number, part in enumerate(parts if len(parts) > 1 else []):
        leans = question.follows or (number > 0 and leans_on_context(part, language))
        yield SubQuery(text=part, query=whole.wording if leans else "", kind="part")


def _themes(question: str, survey: Survey, embedder: Embedder | None) -> list[str]:
    """Return the names of the best sources and of the notes that they link to, if the answer is spread over many."""
    if not any(finding.is_evidence for finding in survey.findings):
        return []
    evidence = [finding for finding in survey.findings if survey.findings[0].rank - finding.rank <= NEAR_GAP]
    by_source = Counter(finding.source.id for finding in evidence)
    if len(by_source) < _FEWEST_THEMES or max(by_source.values()) > _LARGEST_SHARE * len(evidence):
        return []
    best = [next(finding for finding in evidence if finding.source.id == source) for source in by_source]
    titles = [next(filter(_is_theme, [finding.source.title, finding.quote.heading]), "") for finding in best]
    links = list(dict.fromkeys(link for finding in evidence for link in _links(finding, survey) if _is_theme(link)))
    linked = []
    if embedder and links:
        cosines = embedder.embed(links) @ embedder.embed([question])[0]
        linked = [
            link for cosine, link in sorted(zip(cosines, links, strict=True), reverse=True) if cosine >= _NEAR_LINK
        ]
    themes: dict[frozenset[str], str] = {}
    for name in [*titles[:_FEWEST_THEMES], *linked[:_MOST_LINKS], *titles[_FEWEST_THEMES:]]:
        if not term_set(name) <= term_set(question) or name in titles[:1]:
            themes.setdefault(term_set(name), capitalised(name))
    themes.pop(frozenset(), None)
    return list(themes.values()) if len(themes) >= _FEWEST_THEMES else []


def _links(finding: Finding, survey: Survey) -> list[str]:
    document = survey.documents[finding.source.digest]
    sentences = document.between(finding.quote.start, finding.quote.end)
    return [link for sentence in sentences for link in document.block(sentence.block).links]


def _is_theme(name: str) -> bool:
    """A date, or a headline, names no theme."""
    return bool(term_set(name)) and word_count(name) <= _LONGEST_THEME and not any(map(str.isdigit, name))
