"""Chooses the passages that a report quotes, trims the lesser ones, and puts them in order."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import groupby

from drp._documents.passages import Boundary, boundary, excerpt_of, text_of, trim_passage
from drp._reasoners.extractive.gathering import mentions
from drp._reasoners.extractive.outlines import is_pointer
from drp._records import Claim, Document, Draft, Finding, Plan, Section, SubQuery
from drp._retrieval.weights import FAR_GAP, SAME_WORK_GAP
from drp._text.questions import written_about
from drp._text.words import word_count
from drp._verify.independence import shingles

_WHOLE_SHARE = 0.43  # of the word cap goes to whole passages, about three minutes' reading; the rest are trimmed
_BRIEF_WORDS = 30
_SUMMARY_WORDS = 110  # a shorter answer is followed by the next best passage
_SUMMARY_PASSAGES = 3
_REPEAT_COST = 0.7  # in score, for each passage that a source has had already
_HEAD_START = {"question": 0.0, "part": -1.0, "side": -1.0, "theme": -3.0}  # of a sub-query's best passage
_THEME_GAP = 2  # by which a passage may trail its theme's best
_REPEAT_SHARE = 0.5  # of a passage's shingles; where the report has so many already, it is a repeat


@dataclass(frozen=True)
class _ChosenPassage:
    """The sentences of a finding that would be quoted."""

    finding: Finding
    document: Document
    numbers: range  # of its sentences
    key_sentences: tuple[int, ...]
    section: str
    is_brief: bool

    @property
    def words(self) -> int:
        sentences = self.document.sentences
        return word_count(self.document.text[sentences[self.numbers[0]].start : sentences[self.numbers[-1]].end])


def select(plan: Plan, findings: Sequence[Finding], max_words: int, read: Callable[[str], Document]) -> Draft:
    """Return a draft of the best passages: an opening answer, then a section for each sub-query."""
    subs = {sub.id: sub for sub in plan.sub_queries}
    excerpts = list(_choose(_rank(subs, findings), max_words, read))
    opening = _opening(list(subs.values()), excerpts)
    rest = [excerpt for excerpt in excerpts if excerpt not in opening]
    whole = next(iter(subs))
    if written_about(subs[whole].text):
        rest.sort(key=lambda e: (e.finding.source != excerpts[0].finding.source, e.finding.source.date or date.max))
        rest = [replace(excerpt, is_brief=False) for excerpt in rest]
    claims: list[Claim] = []

    def add_paragraph(group: Sequence[_ChosenPassage]) -> list[str]:
        first = len(claims)
        for excerpt in _join_adjacent(group):
            claims.append(_as_claim(f"c{len(claims) + 1}", excerpt))
        return [claim.id for claim in claims[first:]]

    # Trimmed excerpts come last, so that they never stand between the reader and a whole passage.
    late = [excerpt for excerpt in rest if excerpt.is_brief and excerpt.section == whole]
    early = [excerpt for excerpt in rest if excerpt not in late]
    summary = add_paragraph(opening)
    paragraphs = {}
    for sub in subs:
        paragraphs[sub] = [add_paragraph([excerpt for excerpt in early if excerpt.section == sub])]
    paragraphs[whole].append(add_paragraph(late))
    sections = [Section(sub_query=sub, paragraphs=list(filter(None, own))) for sub, own in paragraphs.items()]
    return Draft(claims=claims, summary=summary, sections=sections)


def _rank(subs: Mapping[str, SubQuery], findings: Sequence[Finding]) -> Iterator[Finding]:
    """Yield each passage once, the best first, under the narrowest sub-query that it serves well."""
    best = {sub: max((f.rank for f in findings if f.sub_query == sub), default=0.0) for sub in subs}

    def preference(finding: Finding) -> tuple[bool, bool, float]:
        return finding.is_brief, subs[finding.sub_query].kind == "question", best[finding.sub_query] - finding.rank

    scores: dict[tuple[str, int], float] = {}
    placed: dict[tuple[str, int], Finding] = {}
    for finding in sorted(findings, key=preference):
        gap, kind = best[finding.sub_query] - finding.rank, subs[finding.sub_query].kind
        if gap <= (_THEME_GAP if kind == "theme" else FAR_GAP):
            scores[finding.place] = max(_HEAD_START[kind] - gap, scores.get(finding.place, -float("inf")))
            placed.setdefault(finding.place, finding.replace(is_brief=finding.is_brief or gap > SAME_WORK_GAP))
    uses = Counter[str]()
    while scores:
        place = max(scores, key=lambda place: scores[place] - _REPEAT_COST * uses[place[0]])
        del scores[place]
        uses[place[0]] += 1
        yield placed[place]


def _choose(findings: Iterator[Finding], max_words: int, read: Callable[[str], Document]) -> Iterator[_ChosenPassage]:
    """Yield excerpts within the word limit: whole at first, then trimmed, and none that repeats an earlier one."""
    words = 0
    shingles_said: set[int] = set()
    figures_said: set[str] = set()
    sentences_said: set[tuple[str, int]] = set()
    sources: set[str] = set()
    for finding in findings:
        document = read(finding.source.digest)
        numbers = _without_pointers(document, document.numbers(finding.quote.start, finding.quote.end))
        if not numbers:
            continue
        key_starts = tuple(finding.key_sentences[:1])
        excerpt = _ChosenPassage(finding, document, numbers, key_starts, finding.sub_query, is_brief=False)
        key = next((n for n in numbers if document.sentences[n].start in key_starts), numbers[0])
        is_late = words + excerpt.words / 2 > _WHOLE_SHARE * max_words
        if words and is_late and finding.source.id in sources and not finding.is_brief:
            continue  # only a new source is worth more reading
        if words and (finding.is_brief or is_late):
            excerpt = replace(excerpt, numbers=trim_passage(document, numbers, key, _BRIEF_WORDS), is_brief=True)
        if words + excerpt.words > max_words:
            excerpt = replace(excerpt, numbers=range(key, key + 1))
        text = " ".join(document.sentences[n].text for n in excerpt.numbers)
        own, figures = shingles(text), set(re.findall(r"\d+", document.sentences[key].text))
        # The same words with another figure are a conflict, not a repeat.
        is_repeat = len(own & shingles_said) >= _REPEAT_SHARE * len(own) and figures <= figures_said
        places = {(finding.source.id, number) for number in excerpt.numbers}
        if words + excerpt.words <= max_words and not is_repeat and not places & sentences_said:
            words += excerpt.words
            shingles_said |= own
            sentences_said |= places
            figures_said.update(re.findall(r"\d+", text))
            sources.add(finding.source.id)
            yield excerpt


def _without_pointers(document: Document, numbers: range) -> range:
    """Return the sentences less any at either end, such as "See also: …", that are nothing without their links."""
    sentences = document.sentences
    said = [n for n in numbers if sentences[n].form != "prose" or not is_pointer(document, sentences[n], at_end=True)]
    return range(said[0], said[-1] + 1) if said else range(0)


def _opening(subs: Sequence[SubQuery], excerpts: Sequence[_ChosenPassage]) -> list[_ChosenPassage]:
    """Return the answer: the best passage, or for a comparison one that has all the sides, or the best on each."""
    sides = [sub for sub in subs if sub.kind == "side"]
    if len(sides) > 1:
        on_all = [e for e in excerpts if not e.is_brief and all(mentions(e.finding, side.text) for side in sides)]
        tables = [e for e in on_all if any(e.document.sentences[n].form == "row" for n in e.numbers)]
        if both := tables or [excerpt for excerpt in on_all if excerpt in excerpts[:3]]:
            return both[:1]
        on_each = ([excerpt for excerpt in excerpts if excerpt.section == side.id] for side in sides)
        return [_first_of_best_source(own) for own in on_each if own] or list(excerpts[:1])
    best = [excerpt for excerpt in excerpts if not excerpt.finding.is_brief] or list(excerpts)
    opening: list[_ChosenPassage] = []
    for excerpt in best[:_SUMMARY_PASSAGES]:
        if sum(earlier.words for earlier in opening) < _SUMMARY_WORDS:
            opening.append(excerpt)
    return opening


def _first_of_best_source(excerpts: Sequence[_ChosenPassage]) -> _ChosenPassage:
    """Return the earliest excerpt of the best source, which is the likeliest to say what the thing is."""
    own = [excerpt for excerpt in excerpts if excerpt.finding.source == excerpts[0].finding.source]
    return min(own, key=lambda excerpt: (excerpt.is_brief, excerpt.numbers.start))


def _join_adjacent(excerpts: Sequence[_ChosenPassage]) -> list[_ChosenPassage]:
    """Return the excerpts source by source, in each source's own order, and as one where one runs on into the next."""
    sources = list(dict.fromkeys(excerpt.finding.source.digest for excerpt in excerpts))
    merged: list[_ChosenPassage] = []
    for excerpt in sorted(excerpts, key=lambda e: (sources.index(e.finding.source.digest), e.numbers.start)):
        if merged and _runs_on(merged[-1], excerpt):
            last = merged[-1]
            finding = last.finding.replace(relevance=max(last.finding.relevance, excerpt.finding.relevance))
            numbers, keys = range(last.numbers.start, excerpt.numbers.stop), last.key_sentences + excerpt.key_sentences
            merged[-1] = replace(last, finding=finding, numbers=numbers, key_sentences=keys)
        else:
            merged.append(excerpt)
    return merged


def _runs_on(first: _ChosenPassage, second: _ChosenPassage) -> bool:
    is_adjacent = first.finding.source == second.finding.source and first.numbers.stop == second.numbers.start
    return is_adjacent and boundary(first.document, first.numbers.stop) < Boundary.SECTION


def _as_claim(name: str, excerpt: _ChosenPassage) -> Claim:
    finding, sentences = excerpt.finding, excerpt.document.sentences[excerpt.numbers.start : excerpt.numbers.stop]
    # Where everything is marked, nothing stands out.
    is_all_key = all(sentence.start in excerpt.key_sentences for sentence in sentences)
    blocks = excerpt_of(excerpt.document, sentences, () if is_all_key else excerpt.key_sentences)
    return Claim(
        id=name,
        sub_query=excerpt.section,
        text=text_of(blocks),
        excerpt=blocks,
        source_class=finding.source.source_class,
        citations=[excerpt.document.quote(finding.source.id, sentences)],
        relevance=finding.relevance,
        context=finding.context,
        date=finding.date,
    )


def list_in_order(plan: Plan, findings: Sequence[Finding], max_words: int, read: Callable[[str], Document]) -> Draft:
    """Return a draft that quotes by date and in the sources' own order, for a question that has no subject."""
    distinct = {finding.place: finding for finding in findings}.values()
    excerpts = _fit_all([_whole(finding, read(finding.source.digest)) for finding in distinct], max_words)
    ordered = sorted(excerpts, key=lambda e: (_day(e), e.finding.source.location, e.numbers.start))
    # Day by day, since a journal may have its newest entry at the top.
    by_day = []
    for _, of_day in groupby(ordered, _day):
        by_day += _join_adjacent(list(of_day))
    claims = [_as_claim(f"c{number}", excerpt) for number, excerpt in enumerate(by_day, 1)]
    sections = [Section(sub_query=sub.id) for sub in plan.sub_queries]
    return Draft(claims=claims, summary=[claim.id for claim in claims], sections=sections)


def _day(excerpt: _ChosenPassage) -> date:
    return excerpt.finding.date or date.max


def _whole(finding: Finding, document: Document) -> _ChosenPassage:
    numbers = document.numbers(finding.quote.start, finding.quote.end)
    return _ChosenPassage(finding, document, numbers, (), finding.sub_query, is_brief=False)


def _fit_all(excerpts: Sequence[_ChosenPassage], max_words: int) -> Iterator[_ChosenPassage]:
    """Yield the excerpts whole if all fit. Otherwise each is trimmed to its share of the words that are left."""
    all_fit = sum(excerpt.words for excerpt in excerpts) <= max_words
    left = max_words
    for done, excerpt in enumerate(excerpts):
        share = left if all_fit else left // (len(excerpts) - done)
        fitted = _trim_to(excerpt, share)
        if fitted.words <= left:
            left -= fitted.words
            yield fitted


def _trim_to(excerpt: _ChosenPassage, words: int) -> _ChosenPassage:
    if excerpt.words <= words:
        return excerpt
    sentences, keys = excerpt.document.sentences, excerpt.finding.key_sentences
    key = next((number for number in excerpt.numbers if sentences[number].start in keys), excerpt.numbers.start)
    # Trimming adds whole sentences until it has enough, so it is asked for half.
    shorter = replace(excerpt, numbers=trim_passage(excerpt.document, excerpt.numbers, key, words // 2))
    return shorter if shorter.words <= words else replace(excerpt, numbers=range(key, key + 1))
