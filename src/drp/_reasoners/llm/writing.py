"""A language model as the researcher and writer: it chooses passages, writes from them, and mends what fails."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from drp._llm.model import tokens_in
from drp._reasoners.llm.client import LLMClient, Task, UnusableError, fitting, with_blocks
from drp._reasoners.llm.planning import question_block
from drp._reasoners.llm.replies import ReportReview, Researching, Wordings, Writing
from drp._records import Opinion, Question
from drp._text import cleaning
from drp._text.words import flat, shortened, term_set, word_count

# The most that is worth reading. A smaller window or budget cuts each down.
_RESEARCH = Task("research", "read", material=7000, reply=900)
_DRAFT = Task("draft", "write", material=14_000, reply=5000, stage="writing")
_REPAIR = Task("repair", "write", material=6000, reply=1800, stage="writing")
_REVIEW = Task("review", "plan", material=4500, reply=900, stage="writing")
_TRANSLATE = Task("translate", "write", material=5000, reply=7000, stage="writing")
_ID = re.compile(r"p[0-9a-f]{6}")
_HEAD_SHARE = 0.4  # of the material, for the account of earlier turns
_MOST_EDITS = 8
_SHORTEST_CAP = 200  # words; terse notes take more words to tell than they have


@dataclass(frozen=True)
class ShownPassage:
    """A passage as a model sees it."""

    id: str
    place: str  # its source's title, then its headings
    text: str

    @property
    def title(self) -> str:
        return self.place.partition(" › ")[0]


@dataclass(frozen=True)
class ResearchState:
    """Where a model's research stands at the start of a turn."""

    question: Question
    audience: Literal["vault", "outside"]
    points: list[str]  # that an answer has to cover
    kept: list[str]
    done: list[str]  # searches and reads
    turns_left: int


@dataclass(frozen=True)
class ResearchStep:
    """What a model made of one turn."""

    seen: list[str]  # ids of the passages that fitted its prompt
    kept: dict[str, list[int]]  # by id, the points that a passage answers
    searches: list[str]
    reads: list[str]
    is_hopeless: bool


@dataclass(frozen=True)
class RefusedSentence:
    """A sentence that failed the check, with what the model needs to mend it."""

    sentence: str
    paragraph: str
    fault: str
    cited: list[ShownPassage]
    candidates: list[ShownPassage]


def research(llm_client: LLMClient, state: ResearchState, passages: Sequence[ShownPassage]) -> ResearchStep | None:
    """Show the model new passages. Return those that it keeps, and what it wants to search and read next."""
    seen: list[str] = []

    def material(tokens: int) -> str:
        head = _state_block(state, tokens)
        blocks = list(map(_block, passages))
        fit = fitting(blocks, tokens - tokens_in(head))
        seen[:] = [passages[number].id for number in fit]
        return "\n\n".join([head, *([blocks[number] for number in fit] or ["No new passages."])])

    def use(reply: Researching) -> ResearchStep:
        kept = {}
        for passage in reply.keep:
            for name in _ID.findall(passage.id.lower()):
                kept[name] = [number - 1 for number in passage.points]
        searches = [shortened(text, 200) for text in map(cleaning.heading, reply.search) if term_set(text)]
        return ResearchStep(seen, kept, searches, list(map(flat, reply.read)), reply.nothing_answers)

    return llm_client.ask(_RESEARCH, material, Researching, use)


def _state_block(state: ResearchState, tokens: int) -> str:
    place = "the user's notes" if state.audience == "vault" else "the web and the literature"
    turns = f"{state.turns_left} more turns" if state.turns_left else "no more turns: only keep"
    points = [f"{number}. {point}" for number, point in enumerate(state.points, 1)]
    lines = [f"Done: {line}" for line in reversed(state.done)] + [f"Kept: {line}" for line in state.kept]
    lines = list(map(cleaning.inert, lines))
    earlier = [lines[number] for number in fitting(lines, int(_HEAD_SHARE * tokens))]
    return "\n".join(
        [question_block(state.question), f"You search {place}, and have {turns}.", "Points:", *points, *earlier]
    )


def write(
    llm_client: LLMClient, question: Question, passages: Sequence[ShownPassage], lacking: Sequence[str], max_words: int
) -> str:
    """Return the model's report in Markdown, which cites passages by their ids; nothing if it failed."""

    def material(tokens: int) -> str:
        head = "\n".join([question_block(question), *(f"No passage was found for: {point}" for point in lacking)])
        fit = [passages[number] for number in fitting(list(map(_block, passages)), tokens - tokens_in(head) - 30)]
        # A report longer than its evidence is padding, and one longer than the window allows would be cut off.
        evidence_words = sum(word_count(passage.text) for passage in fit)
        length = max(40, min(max_words, max(_SHORTEST_CAP, evidence_words * 2 // 3), tokens // 8))
        titles = [passage.title for passage in fit]
        fit.sort(key=lambda passage: titles.index(passage.title))
        return "\n\n".join([f"{head}\nLength: at most {length} words", *map(_block, fit)])

    def use(reply: Writing) -> str:
        if {passage.id for passage in passages}.isdisjoint(_ID.findall(reply.report)) and "[gap:" not in reply.report:
            raise UnusableError("no sentence cited a passage by its id")
        return reply.report

    return llm_client.ask(_DRAFT, material, Writing, use) or ""


def repair(llm_client: LLMClient, refusals: Sequence[RefusedSentence]) -> dict[int, str]:
    """Return the model's new wordings, each by its refusal's place in the list."""

    def use(reply: Wordings) -> dict[int, str]:
        return {new.number - 1: flat(new.text) for new in reply.sentences if 1 <= new.number <= len(refusals)}

    return llm_client.ask(_REPAIR, _repair_material(refusals), Wordings, use) or {}


def _repair_material(refusals: Sequence[RefusedSentence]) -> Callable[[int], str]:
    """Return the material of each refusal with the passages that it cites, and then the other candidates."""
    blocks, given = [], set[str]()
    for number, refusal in enumerate(refusals, 1):
        ids = ", ".join(passage.id for passage in refusal.cited) or "nothing"
        lines = [f"{number}. Sentence: {refusal.sentence}", f"In: {refusal.paragraph}", f"Fault: {refusal.fault}"]
        passages = [_block(passage) for passage in refusal.cited if passage.id not in given]
        given.update(passage.id for passage in refusal.cited)
        blocks.append("\n".join([*map(cleaning.inert, lines), f"It cites: {ids}", *passages]))
    others = {passage.id: passage for refusal in refusals for passage in refusal.candidates if passage.id not in given}
    return with_blocks("Refused sentences, and passages:", [*blocks, *map(_block, others.values())])


def review(llm_client: LLMClient, question: Question, report: str) -> tuple[Opinion, list[tuple[str, str]]]:
    """Return the model's opinion of the report, and its edits: each a sentence and what is to stand in its place."""

    def use(reply: ReportReview) -> tuple[Opinion, list[tuple[str, str]]]:
        scores = {"Scope Discipline": reply.scope, "Actionability for Caller": reply.usefulness}
        opinion = Opinion(answers=reply.answers_the_question, scores={k: v for k, v in scores.items() if 1 <= v <= 5})
        return opinion, [(edit.sentence, edit.replacement) for edit in reply.edits[:_MOST_EDITS]]

    material = with_blocks(f"{question_block(question)}\n\nThe report:", report.split("\n\n"))
    return llm_client.ask(_REVIEW, material, ReportReview, use) or (Opinion(), [])


def translate(llm_client: LLMClient, texts: Sequence[str], language: str) -> dict[int, str]:
    """Return the translations, each by its text's place in the list."""

    def use(reply: Wordings) -> dict[int, str]:
        cleaned = [(sentence.number - 1, cleaning.prose(sentence.text)) for sentence in reply.sentences]
        return {place: text for place, text in cleaned if text}

    blocks = [f"{number}. {cleaning.inert(text)}" for number, text in enumerate(texts, 1)]
    return llm_client.ask(_TRANSLATE, with_blocks(f"Into: {language}", blocks), Wordings, use) or {}


def _block(passage: ShownPassage) -> str:
    text = "\n".join(line.removesuffix(line.lstrip()) + cleaning.inert(line) for line in passage.text.split("\n"))
    return f"[{passage.id}] {cleaning.inert(passage.place)}\n<passage>\n{text}\n</passage>"
