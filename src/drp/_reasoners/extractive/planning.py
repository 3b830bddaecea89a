"""Plans from the question as typed: its parts, the things that it compares, or themes in the sources' own words."""

from collections import Counter
from collections.abc import Iterator, Sequence

from drp._reasoners.extractive.hints import source_hints
from drp._records import Clarification, Finding, Plan, Question, SubQuery, Survey
from drp._text.language import ENGLISH, language_of
from drp._text.questions import asks, clauses, compared, leans_on_context, proposition, question_parts, subject_words
from drp._text.words import counted, term_set, word_count

_MOST_SUB_QUERIES = 7
_FEWEST_THEMES = 3
_LONGEST_THEME = 6  # words
_LARGEST_SHARE = 0.45  # of the evidence; where one source has more, the question is about that source's subject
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


def plan(question: Question, survey: Survey) -> Plan:
    whole = sub_query(question.in_full, question)
    narrower = list(_sides(question.text)) or list(_parts(question, whole)) or list(_themes(whole, survey.findings))
    subs = [whole, *narrower][:_MOST_SUB_QUERIES]
    kinds = Counter(sub.kind for sub in subs)
    return Plan(
        sub_queries=[sub.but(source_hints=source_hints(whole.wording)) for sub in subs],
        proposition=proposition(question.text),
        reasons=[f"{counted(count, 'sub-query', 'sub-queries')} {_REASONS[kind]}" for kind, count in kinds.items()],
    )


def sub_query(text: str, question: Question) -> SubQuery:
    if question.follows:
        return SubQuery(text=text, query=f"{question.follows} {text}", kind="part")
    return SubQuery(text=text)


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


def _themes(whole: SubQuery, findings: Sequence[Finding]) -> Iterator[SubQuery]:
    """Yield the titles or headings of the best sources, if the answer is spread over many."""
    near = [finding for finding in findings if finding.is_evidence and not finding.is_brief]
    by_source = Counter(finding.source.id for finding in near)
    if not near or max(by_source.values()) > _LARGEST_SHARE * len(near):
        return
    names: dict[frozenset[str], str] = {}
    for source in by_source:
        best = next(finding for finding in near if finding.source.id == source)
        name = next((each for each in (best.source.title, best.quote.heading) if _is_theme(each)), "")
        if name and not term_set(name) <= term_set(whole.wording):
            names.setdefault(term_set(name), name)
    for name in names.values() if len(names) >= _FEWEST_THEMES else ():
        yield SubQuery(text=name, query=whole.wording, kind="theme", origin="vault")


def _is_theme(name: str) -> bool:
    """A date, or a headline, names no theme."""
    return bool(term_set(name)) and word_count(name) <= _LONGEST_THEME and not any(map(str.isdigit, name))
