"""Plans from the question as typed: its parts, the things that it compares, or themes in the sources' own words."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from drp._models.embedder import Embedder
from drp._reasoners.extractive.gathering import mentions
from drp._reasoners.extractive.outlines import links_in
from drp._records import MOST_SUB_QUERIES, Clarification, Finding, ParsedQuestion, Plan, Question, SubQuery, Survey
from drp._retrieval.weights import NEAR_GAP
from drp._text.dates import asks_about_now
from drp._text.language import language_of
from drp._text.lexicon import PLAIN_WORDS, wordset
from drp._text.phrases import names
from drp._text.questions import asks, leans_on_context, points_back, subject_words, without_frame
from drp._text.words import capitalised, counted, term_set, uses_cue, word_count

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

# Cues for the sources that suit a question.
_RESEARCH = wordset("study research paper literature evidence trial experiment theory hypothesis meta-analysis")
_MEDICINE = wordset(
    """disease patient clinical drug dose vaccine cancer tumor tumour gene genetic protein cell virus bacteria infection
    therapy treatment symptom diagnosis mortality health diet nutrition vitamin sleep brain blood heart immune hormone
    diabetes obesity depression pregnancy surgery enzyme receptor mice medical medicine exercise microbiome dna rna"""
)
_MEDICAL_ENDING = re.compile(r"\w(?:itis|emia|aemia|osis|oma|pathy|ectomy|mab|nib|statin|cillin|mycin|cyte)s?\b")
_ARXIV_FIELDS = wordset(
    """algorithm neural learning transformer llm embedding dataset benchmark computing quantum physics particle photon
    galaxy cosmology gravitational theorem proof algebra topology statistical bayesian optimization cryptography
    distributed consensus compiler robot superconductor laser diffusion ai nlp retrieval"""
)
_PRACTICAL = re.compile(r"who|when|where|which|how (?:to|many|much|(?:do|can|should) (?:i|we|you))\b", re.IGNORECASE)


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


def plan(question: ParsedQuestion, survey: Survey, embedder: Embedder | None) -> Plan:
    """Return a plan of the whole question, then its sides or parts, then any themes of an open question."""
    whole = sub_query(question.in_full, question)
    sides = list(_sides(question))
    subs = [whole, *(sides or _parts(question, whole))][:MOST_SUB_QUERIES]
    if not sides and question.is_open:
        themes = _themes(whole.wording, survey, embedder)[: MOST_SUB_QUERIES - len(subs)]
        subs += [SubQuery(text=name, query=whole.wording, kind="theme", origin="vault") for name in themes]
    kinds = Counter(sub.kind for sub in subs)
    return Plan(
        sub_queries=[sub.replace(source_hints=source_hints(whole.wording)) for sub in subs],
        proposition=question.proposition,
        reasons=[f"{counted(count, 'sub-query', 'sub-queries')} {_REASONS[kind]}" for kind, count in kinds.items()],
    )


def source_hints(question: str) -> list[str]:
    """Return the sources that suit a question, best first. Papers suit why and how, more than news or how-to."""
    fields = []
    if uses_cue(question, _MEDICINE) or _MEDICAL_ENDING.search(question.lower()):
        fields.append("pubmed")
    if uses_cue(question, _ARXIV_FIELDS):
        fields.append("arxiv")
    scholar = ["scholar", *fields, "openalex", "semanticscholar"]
    if not fields:
        scholar.append("crossref")
    if uses_cue(question, _RESEARCH):
        return [*scholar, "web"]
    is_practical = bool(_PRACTICAL.match(question)) or asks_about_now(question)
    return ["web"] if is_practical and not fields else ["web", *scholar]


def sub_query(text: str, question: Question) -> SubQuery:
    """Return a text as a sub-query. That of a follow-up is searched together with the earlier question."""
    if question.follows:
        kind: Literal["side", "part"] = "side" if _swaps_subject(text) else "part"
        return SubQuery(text=text, query=f"{question.follows} {text}", kind=kind)
    return SubQuery(text=text, query=without_frame(text))


def _swaps_subject(follow_up: str) -> bool:
    """Return whether it puts one thing in the place of the earlier one, as "and Paxos?" does."""
    subject = subject_words(follow_up, language_of(follow_up))
    return len(subject) == 1 and subject[0].lower() not in PLAIN_WORDS and not points_back(follow_up)


def keep_to_earlier_subject(question: Question, findings: list[Finding]) -> list[Finding]:
    """Return the findings of a follow-up such as "who wrote it?", as evidence only where they name what "it" is."""
    if not question.follows or _swaps_subject(question.text):
        return findings
    subjects = names(question.follows) or subject_words(question.follows, language_of(question.follows))
    subjects += names(question.text)
    checked = []
    for finding in findings:
        is_on_subject = not subjects or any(mentions(finding, subject) for subject in subjects)
        checked.append(finding if is_on_subject else finding.replace(is_evidence=False))
    return checked


def _sides(question: ParsedQuestion) -> Iterator[SubQuery]:
    """Yield a sub-query for each thing that is compared: the whole question, less the other sides."""
    for side in question.sides:
        before, after = question.text.partition(question.sides[0])[0], question.text.rpartition(question.sides[-1])[2]
        yield SubQuery(text=side, query=before + side + after, kind="side")


def _parts(question: ParsedQuestion, whole: SubQuery) -> Iterator[SubQuery]:
    if len(question.parts) < 2:
        return
    for number, part in enumerate(question.parts):
        leans = question.follows or (number > 0 and leans_on_context(part, question.language))
        yield SubQuery(text=part, query=whole.wording if leans else "", kind="part")


def _themes(question: str, survey: Survey, embedder: Embedder | None) -> list[str]:
    """Return the names of the best sources and of the notes that they link to, if the answer is spread over many."""
    if not any(finding.is_evidence for finding in survey.findings):
        return []
    evidence = [finding for finding in survey.findings if survey.findings[0].rank - finding.rank <= NEAR_GAP]
    by_source = Counter(finding.source.id for finding in evidence)
    if len(by_source) < _FEWEST_THEMES or max(by_source.values()) > _LARGEST_SHARE * len(evidence):
        return []
    best: dict[str, Finding] = {}  # of each source
    for finding in evidence:
        best.setdefault(finding.source.id, finding)
    titles = [next(filter(_is_theme, [finding.source.title, finding.quote.heading]), "") for finding in best.values()]
    linked = _links_near(question, evidence, survey, embedder) if embedder else []
    themes: dict[frozenset[str], str] = {}
    for name in [*titles[:_FEWEST_THEMES], *linked[:_MOST_LINKS], *titles[_FEWEST_THEMES:]]:
        if not term_set(name) <= term_set(question) or name in titles[:1]:
            themes.setdefault(term_set(name), capitalised(name))
    themes.pop(frozenset(), None)
    return list(themes.values()) if len(themes) >= _FEWEST_THEMES else []


def _links_near(question: str, findings: Sequence[Finding], survey: Survey, embedder: Embedder) -> list[str]:
    """Return the links in the findings whose names are near the question, the nearest first."""
    links = []
    for finding in findings:
        document = survey.documents[finding.source.digest]
        links += links_in(document, document.between(finding.quote.start, finding.quote.end))
    links = list(filter(_is_theme, dict.fromkeys(links)))
    if not links:
        return []
    cosines = embedder.embed(links) @ embedder.embed([question])[0]
    return [link for cosine, link in sorted(zip(cosines, links, strict=True), reverse=True) if cosine >= _NEAR_LINK]


def _is_theme(name: str) -> bool:
    """Return whether it can name a theme, as a date or a headline cannot."""
    return bool(term_set(name)) and word_count(name) <= _LONGEST_THEME and not any(map(str.isdigit, name))
