"""Layer 1: is the question clear enough, and if not, who can be asked?"""

import datetime
import re
from collections.abc import Sequence

from drp._pipeline.context import Parked, RunContext
from drp._pipeline.selection import keep_home, with_selection
from drp._records import Clarification, Question
from drp._text.filters import without_filters
from drp._text.language import language_of
from drp._text.lexicon import PLAIN_WORDS
from drp._text.questions import points_back, proposition, subject_words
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


def take_in(run: RunContext) -> Question:
    if run.request.kind == "refresh":
        question = Question.model_validate(run.store.get(run.id, "question"))
    else:
        question = _understood(run)
    keep_home(run, question)
    return question


def was_told_to_go(run: RunContext) -> bool:
    """Return whether "just go" was one of the user's answers."""
    return any(_JUST_GO.fullmatch(answer) for answer in run.store.get(run.id, "answers") or [])


def _understood(run: RunContext) -> Question:
    asked = without_filters(run.request.question) if run.request.filters else run.request.question
    asked = _JUST_GO.sub("", asked).rstrip(" ,;-–—") or run.request.question
    question = with_selection(run, _standing_alone(run, _with_window(run, Question(text=asked))))
    open_points = [] if question.is_listing else _open_points(run, f"{question.follows} {question.text}".strip())
    # A run that an earlier version parked has its answers, whether or not this version would have asked.
    if (open_points := open_points[:_MOST_QUESTIONS]) or run.store.get(run.id, "answers"):
        answers = _answers(run, question, [point.question for point in open_points])
        question = _clarified(question, open_points, answers)
    for assumption in question.assumptions:
        run.log.emit("assumption", f"Assuming: {assumption}")
    run.keep("question", question)
    return question


def _open_points(run: RunContext, text: str) -> list[Clarification]:
    return run.reason(run.reasoner, "clarify", text, text, list[Clarification], lambda: run.reasoner.clarify(text))


def _standing_alone(run: RunContext, question: Question) -> Question:
    """A follow-up may lean on the question before it. A language model is told that one in any case."""
    if not (earlier := run.store.get(run.id, "follows")):
        return question
    leans = _leans_on(question.text, earlier)
    assumed = [f"The question follows up on “{earlier}”"] if leans or run.editor else []
    return question.replace(follows=earlier if leans else "", assumptions=[*question.assumptions, *assumed])


def _leans_on(question: str, earlier: str) -> bool:
    """Return whether a follow-up has too little subject of its own, or has a pronoun and does not name its subject."""
    subject = [word for word in subject_words(question, language_of(question)) if word.lower() not in PLAIN_WORDS]
    if len(subject) <= 1:
        return True
    repeats_subject = len(subject_terms(question) & subject_terms(earlier)) > 1
    # The "it" of "is it true that" points ahead.
    return points_back(proposition(question) or question) and not repeats_subject


def _answers(run: RunContext, question: Question, questions: list[str]) -> Sequence[str]:
    request = run.request
    if (given := run.store.get(run.id, "answers")) is not None:
        return list(given)
    if request.caller == "tmf" or request.yes or _JUST_GO.search(request.question):
        return []
    if run.parks:
        run.keep("question", question.replace(clarity="VAGUE", status="BLOCKED_ON_USER"))
        raise Parked("answers", questions=questions)
    reply = run.ask_user(questions) if run.ask_user else None
    answers = [reply] if isinstance(reply, str) else list(reply or [])
    run.keep("answers", answers)
    return answers


def _clarified(question: Question, points: list[Clarification], replies: Sequence[str]) -> Question:
    answers = [flat(_JUST_GO.sub("", reply)) for reply in replies]
    answers = ["" if _NO_ANSWER.fullmatch(answer) else answer for answer in answers]
    # One answer to several questions is taken to speak to them all.
    answered = [bool(answers[0])] * len(points) if len(answers) == 1 else [*map(bool, answers), *[False] * len(points)]
    assumed = [point.assumption for point, done in zip(points, answered, strict=False) if not done]
    return question.replace(
        clarity="VAGUE",
        status="COMPLETED" if any(answers) else "SKIPPED",
        answers=list(filter(None, answers)),
        assumptions=[*question.assumptions, *assumed],
    )


def _with_window(run: RunContext, question: Question) -> Question:
    if run.request.since or run.request.until:
        return question.replace(since=run.request.since, until=run.request.until)
    if not (match := _RANGE.search(question.text) or _SINCE.search(question.text)):
        return question
    first, *last = sorted(int(year) for year in match.groups() if year)
    if first > run.date.year:
        return question  # a forecast: every source is older
    # A source written after a period can describe it, unless the question is about what was written then.
    ends = last and _ABOUT_WRITINGS.search(question.text)
    until = datetime.date(last[0], 12, 31) if ends else None
    span = f"{first} to {last[0]}" if ends else f"{first} or later"
    assumption = f"“{match[0]}” is read as a time window: dated sources have to be from {span}."
    return question.replace(since=datetime.date(first, 1, 1), until=until, assumptions=[assumption])
