"""Layer 1: read the question, and ask the user about a vague one."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from drp._pipeline.context import Parked, RunContext, User
from drp._pipeline.researcher import Researcher
from drp._pipeline.selection import with_selection
from drp._records import Clarification, ParsedQuestion, Question, Request
from drp._text.dates import asks_about_now
from drp._text.filters import without_filters
from drp._text.language import ENGLISH, language_of
from drp._text.lexicon import PLAIN_WORDS
from drp._text.questions import (
    asks_about_oneself,
    clauses,
    compared_items,
    may_be_open,
    points_back,
    proposition,
    question_parts,
    subject_words,
)
from drp._text.words import flat, subject_terms

_MOST_QUESTIONS = 3
_JUST_GO = re.compile(r"\b(?:just go(?: ahead)?)[.!]*$", re.IGNORECASE)
_NO_ANSWER = re.compile(
    r"\W*(?:n/?a|no|nope|none|nothing|skip|pass|any|anything|either|whatever|idk|dunno|unsure|unknown|not applicable"
    r"|(?:i['’]?m |i am )?not sure|(?:i )?(?:don['’]?t|do not) (?:know|care|mind)|no (?:idea|preference)"
    r"|(?:it )?(?:doesn['’]?t|does not) matter)?\W*",
    re.IGNORECASE,
)
_YEAR = r"((?:19|20)\d\d)"
_RANGE = re.compile(rf"\b(?:between {_YEAR} and|{_YEAR} ?(?:to|until|through|[-–])) ?{_YEAR}\b", re.IGNORECASE)
_SINCE = re.compile(rf"\bsince {_YEAR}\b", re.IGNORECASE)
_ABOUT_WRITINGS = re.compile(r"\b(?:publish|writ|wrote|papers?|notes?|articles?|research|studies|literature)", re.I)


def take_in(run: RunContext, researcher: Researcher, user: User) -> ParsedQuestion:
    """Return the question as it will be researched: with its time window, its part of the vault, and any answers."""
    asked = without_filters(run.request.question) if run.request.filters else run.request.question
    asked = _JUST_GO.sub("", asked).rstrip(" ,;-–—")
    question = Question(text=asked or run.request.question)
    question = _with_window(question, run.request, run.date)
    if earlier := run.state.follows:
        question = _as_follow_up(question, earlier, researcher.always_reads_earlier_question)
    question = with_selection(run, question)

    doubts = [] if question.is_listing else researcher.clarify(run, f"{question.follows} {question.text}".strip())
    doubts = doubts[:_MOST_QUESTIONS]
    # A run that an earlier version parked has its answers, whether or not this version would have asked.
    if doubts or run.state.answers:
        question = _with_answers(question, doubts, _ask_user(run, user, question, doubts))

    for assumption in question.assumptions:
        run.log.emit("assumption", f"Assuming: {assumption}")
    run.state.question = question
    return parse_question(question)


def parse_question(question: Question) -> ParsedQuestion:
    """Read the question's wording, once for all the later layers."""
    text = question.text
    language = language_of(text)
    return ParsedQuestion(
        **dict(question),
        language=language,
        parts=question_parts(text, language),
        sides=compared_items(text) if language == ENGLISH and not clauses(text) else [],
        proposition=proposition(text),
        is_open=may_be_open(text),
        is_chain=bool(clauses(question.in_full)),
        is_about_oneself=asks_about_oneself(question.in_full),
        is_about_now=asks_about_now(question.in_full),
    )


def with_sources_for(run: RunContext, question: Question) -> RunContext:
    """Return the context without the sources that cannot keep to the selection, or must not learn a note's name."""
    sources = run.sources
    names_note = any(filter_.names_note for filter_ in run.request.filters)
    if "vault" in sources.by_name and (names_note or question.is_listing):
        sources = replace(sources, by_name={"vault": sources.by_name["vault"]})
    if question.selection:
        sources = replace(sources, stored=None)
    return replace(run, sources=sources)


def was_told_to_go(answers: Sequence[str] | None) -> bool:
    """Return whether "just go" was one of the user's answers."""
    return any(_JUST_GO.fullmatch(answer) for answer in answers or [])


def _as_follow_up(question: Question, earlier: str, always_names_it: bool) -> Question:
    """Return the question tied to the one before, if it cannot be understood without."""
    leans = _leans_on(question.text, earlier)
    assumed = [f"The question follows up on “{earlier}”"] if leans or always_names_it else []
    return question.replace(follows=earlier if leans else "", assumptions=[*question.assumptions, *assumed])


def _leans_on(question: str, earlier: str) -> bool:
    """Return whether a follow-up has too little subject of its own, or has a pronoun and does not name its subject."""
    subject = [word for word in subject_words(question, language_of(question)) if word.lower() not in PLAIN_WORDS]
    if len(subject) <= 1:
        return True
    repeats_subject = len(subject_terms(question) & subject_terms(earlier)) > 1
    # The "it" of "is it true that" points ahead.
    return points_back(proposition(question) or question) and not repeats_subject


def _ask_user(run: RunContext, user: User, question: Question, doubts: list[Clarification]) -> list[str]:
    """Return the user's answers, or none where nobody is to be asked. Raises Parked if they answer later."""
    request, questions = run.request, [doubt.question for doubt in doubts]
    if (given := run.state.answers) is not None:
        return given
    if request.caller == "tmf" or request.yes or _JUST_GO.search(request.question):
        return []
    if user.answers_later:
        run.state.question = question.replace(clarity="VAGUE", status="BLOCKED_ON_USER")
        raise Parked("answers", questions=questions)
    reply = user.ask(questions) if user.ask else None
    answers = [reply] if isinstance(reply, str) else list(reply or [])
    run.state.answers = answers
    return answers


def _with_answers(question: Question, doubts: list[Clarification], replies: Sequence[str]) -> Question:
    """Return the question with the answers that say something, and an assumption for each doubt that is left."""
    answers = [flat(_JUST_GO.sub("", reply)) for reply in replies]
    answers = ["" if _NO_ANSWER.fullmatch(answer) else answer for answer in answers]
    # One answer to several questions is taken to speak to them all.
    per_doubt = answers * len(doubts) if len(answers) == 1 else answers
    assumed = [doubt.assumption for doubt, answer in zip_longest(doubts, per_doubt) if doubt and not answer]
    return question.replace(
        clarity="VAGUE",
        status="COMPLETED" if any(answers) else "SKIPPED",
        answers=list(filter(None, answers)),
        assumptions=[*question.assumptions, *assumed],
    )


def _with_window(question: Question, request: Request, today: datetime.date) -> Question:
    """Return the question with the time window that the flags give, or else the years that it names."""
    if request.since or request.until:
        return question.replace(since=request.since, until=request.until)
    match = _RANGE.search(question.text) or _SINCE.search(question.text)
    if not match:
        return question
    first, *last = sorted(int(year) for year in match.groups() if year)
    if first > today.year:
        return question  # a forecast: every source is older
    # A source written after a period can describe it, unless the question is about what was written then.
    if last and _ABOUT_WRITINGS.search(question.text):
        until, span = datetime.date(last[0], 12, 31), f"{first} to {last[0]}"
    else:
        until, span = None, f"{first} or later"
    assumption = f"“{match[0]}” is read as a time window: dated sources have to be from {span}."
    return question.replace(since=datetime.date(first, 1, 1), until=until, assumptions=[assumption])
