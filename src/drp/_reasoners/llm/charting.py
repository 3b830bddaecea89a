"""The concepts of a topic and the questions that it leaves, by a language model."""

from collections.abc import Sequence

from drp._reasoners.llm.client import LLMClient, Task, UnusableError, with_blocks
from drp._reasoners.llm.replies import Charting
from drp._records import Chart, Inquiry, Survey
from drp._text import cleaning
from drp._text.lexicon import AUXILIARIES
from drp._text.words import holds_phrase, term_set, words

_CHART = Task("chart", "plan", material=4000, reply=700)
_LONGEST_NAME = 5  # words


def chart(llm_client: LLMClient, topic: str, survey: Survey, asked: Sequence[Inquiry]) -> Chart | None:
    quotes = list(dict.fromkeys(f"{finding.source.title}: {finding.quote.text}" for finding in survey.findings))

    def attested(names: list[str]) -> list[str]:
        """Return the names that stand in the evidence, and cannot state anything. No gate checks a name."""
        short = [name for name in map(cleaning.label, names) if term_set(name) and len(words(name)) <= _LONGEST_NAME]
        plain = [name for name in dict.fromkeys(short) if AUXILIARIES.isdisjoint(words(name))]
        return [name for name in plain if any(holds_phrase(quote, name) for quote in quotes)]

    def use(reply: Charting) -> Chart:
        found = Chart(
            concepts=attested(reply.concepts)[:10],
            schools=attested(reply.schools)[:5],
            neighbours=attested(reply.neighbours)[:5],
            questions=list(filter(None, map(cleaning.question, reply.questions))),
        )
        if quotes and not found.concepts:
            raise UnusableError("it named no concept of the quotes")
        if not quotes and not found.questions:
            raise UnusableError("it held no question")
        return found

    history = [f"{'Answered' if inquiry.answered else 'Not answered'}: {inquiry.question}" for inquiry in asked]
    blocks = [f"<quote>{cleaning.inert(quote)}</quote>" for quote in quotes]
    return llm_client.ask(_CHART, with_blocks("\n".join([f"Topic: {topic}", *history]), blocks), Charting, use)
