"""How a run did on a golden question, and the figures of many."""

from collections.abc import Callable, Iterable, Sequence
from statistics import fmean, median

from drp._features.eval.golden import GoldenQuestion, GoldenSet, GoldEvidence, PhraseQuestion
from drp._features.eval.rendered_text import count_shown, shows, unrepeated_share, visible_words
from drp._records import Record, Result, Source, Usage
from drp._text.words import composed, flat

QUOTED_WORDS = 1000  # only this much of a report's quotes earns recall
_LEAST_WORDS = 5  # and a shorter quote earns none
_GLANCE_WORDS = 200  # about one screen
_READ_WORDS = 700  # about three minutes of reading


class QuestionFigures(Record):
    """The figures of one run on one golden question."""

    id: str
    run_id: str
    recall: float | None = None  # this and the next two are None for a question without evidence
    precision: float | None = None
    lead: bool | None = None
    points: float | None = None  # this and the next three are None for a question without `must` phrases
    glance: bool | None = None
    on_topic: float | None = None  # this and the next are also None for a report that quotes nothing
    said_once: float | None = None
    exact: tuple[int, int]  # how many, of how many
    shown: tuple[int, int]
    answered: bool
    is_disputed: bool
    has_conflict: bool
    usage: Usage

    @property
    def is_answerable(self) -> bool:
        return self.recall is not None or self.points is not None


def score_run(
    golden: GoldenQuestion, result: Result, golden_set: GoldenSet, read: Callable[[Source], str]
) -> QuestionFigures:
    """Return the figures of a run on a golden question. `read` gives a source's text."""
    wanted = {gold.doc for gold in golden.evidence}
    docs = {source.id: golden_set.name_of(source.location, wanted) for source in result.sources}
    texts = {docs[source.id]: flat(read(source)) for source in result.sources}
    cited = list(dict.fromkeys((docs[q.source], flat(q.quote)) for claim in result.claims for q in claim.citations))
    row = QuestionFigures(
        id=golden.id,
        run_id=result.run_id,
        exact=(sum(bool(quote) and quote in texts[doc] for doc, quote in cited), len(cited)),
        shown=(count_shown(result.report, [claim.text for claim in result.claims]), len(result.claims)),
        answered=result.answered,
        is_disputed=golden.answer == "disputed",
        has_conflict=bool(result.conflicts),
        usage=result.usage,
    )
    if isinstance(golden, PhraseQuestion) and golden.must:
        return _with_phrase_figures(row, golden, result)
    if not wanted:
        return row
    counted, used = _counted_quotes(cited), {doc for doc, _ in cited}
    opening = [quote for claim in result.claims if claim.id in result.summary[:2] for quote in claim.citations[:2]]
    return row.replace(
        recall=fmean(_is_found(gold, counted, texts.get(gold.doc, "")) for gold in golden.evidence),
        precision=len(used & wanted) / max(1, len(used)),
        lead=any(docs[quote.source] in wanted for quote in opening),
    )


def _with_phrase_figures(row: QuestionFigures, question: PhraseQuestion, result: Result) -> QuestionFigures:
    """Return the row with points, glance, on_topic and said_once."""
    words = visible_words(result.report)
    row = row.replace(
        points=fmean(shows(words[:_READ_WORDS], phrase.text) for phrase in question.must),
        glance=any(shows(words[:_GLANCE_WORDS], phrase.text) for phrase in question.must),
    )
    locations = {source.id: composed(source.location) for source in result.sources}
    quotes = {(locations[quote.source], flat(quote.quote)) for claim in result.claims for quote in claim.citations}
    if not quotes:
        return row
    quoted_words = sum(len(quote.split()) for _, quote in quotes)
    relevant_words = sum(len(quote.split()) for note, quote in quotes if note in question.relevant)
    return row.replace(on_topic=relevant_words / max(1, quoted_words), said_once=unrepeated_share(words))


def _counted_quotes(cited: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """Return the (document, quote) pairs that can earn recall: long enough, and within the budget of words."""
    counted, total = [], 0
    for doc, quote in cited:
        length = len(quote.split())
        total += length
        if length >= _LEAST_WORDS and total <= QUOTED_WORDS:
            counted.append((doc, quote))
    return counted


def _is_found(gold: GoldEvidence, counted: Sequence[tuple[str, str]], text: str) -> bool:
    """Return whether the quotes cover half of the gold sentence; with no gold sentence, whether there is any."""
    quotes = [quote for doc, quote in counted if doc == gold.doc]
    sentence = flat(gold.quote or "")
    if not sentence:
        return bool(quotes)
    start = text.find(sentence)
    if start < 0:
        return False
    covered: set[int] = set()
    for quote in quotes:
        at = text.find(quote, max(0, start - len(quote)))
        if at >= 0:
            covered.update(range(max(at, start), min(at + len(quote), start + len(sentence))))
    return len(covered) >= len(sentence) / 2


def figures(rows: Sequence[QuestionFigures]) -> dict[str, float]:
    """Return the figures over all rows, without those that these questions cannot show."""
    found = {
        "recall": _mean(row.recall for row in rows),
        "precision": _mean(row.precision for row in rows),
        "lead": _mean(row.lead for row in rows),
        "points": _mean(row.points for row in rows),
        "glance": _mean(row.glance for row in rows),
        "on_topic": _mean(row.on_topic for row in rows),
        "said_once": _mean(row.said_once for row in rows),
        "exact": _share([row.exact for row in rows]),
        "shown": _share([row.shown for row in rows]),
        "abstention": _balanced_accuracy([(row.is_answerable, row.answered) for row in rows]),
        "refused": _mean(not row.answered for row in rows if row.is_answerable),
        "conflicts": _balanced_accuracy([(row.is_disputed, row.has_conflict) for row in rows]),
        "calls": _mean(row.usage.model_calls for row in rows),
        "input_tokens": _mean(row.usage.input_tokens for row in rows),
        "output_tokens": _mean(row.usage.output_tokens for row in rows),
        "cost": _mean(row.usage.cost for row in rows),
        "median_s": median(row.usage.seconds for row in rows) if rows else None,
    }
    return {name: value for name, value in found.items() if value is not None}


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _share(counts: Sequence[tuple[int, int]]) -> float | None:
    total = sum(whole for _, whole in counts)
    return sum(good for good, _ in counts) / total if total else None


def _balanced_accuracy(pairs: Sequence[tuple[bool, bool]]) -> float | None:
    """Return the balanced accuracy of (truth, guess) pairs; None unless both truths occur."""
    sides = [[guess == side for truth, guess in pairs if truth == side] for side in (True, False)]
    return fmean(map(fmean, sides)) if all(sides) else None
