"""A language model writes the report, citing evidence by id. Code turns that into claims for the gate."""

from collections.abc import Sequence
from itertools import zip_longest

from drp._evidence.inferences import unfounded
from drp._evidence.statements import as_prose
from drp._llm.model import tokens_in
from drp._reasoners.language import cleaning
from drp._reasoners.language.asking import Asker, Task, UnusableError, fitting
from drp._reasoners.language.condensing import evidence_ids
from drp._reasoners.language.planning import asked
from drp._reasoners.language.replies import Chapter, Sentence, Writing
from drp._records import Claim, Correction, Draft, Finding, Plan, Question, Row, Section, Table
from drp._text.sentences import ends_sentence, sentence_spans
from drp._text.words import flat, word_count

_WRITE = Task("write", "write", material=11_000, reply=7000, stage="writing")
_QUOTED_INSTEAD = 2  # findings for a section that the model left empty
_MOST_COLUMNS, _MOST_OPEN_QUESTIONS, _SUMMARY_WORDS = 4, 4, 210


def write(asker: Asker, question: Question, plan: Plan, findings: Sequence[Finding], max_words: int) -> Draft | None:
    by_place = {finding.place: finding for finding in sorted(findings, key=lambda finding: finding.rank)}
    # In turn, so that a small window thins every section rather than emptying the last.
    turns = zip_longest(
        *([f for f in findings if by_place[f.place] is f and f.sub_query == s.id] for s in plan.sub_queries)
    )
    evidence = {f"e{n}": finding for n, finding in enumerate((f for turn in turns for f in turn if f), 1)}

    def use(reply: Writing) -> Draft:
        draft = _Drafting(plan, evidence, findings, asked(question)).draft(reply)
        if draft is None:
            raise UnusableError("no sentence cited evidence by its id")
        return draft

    return asker.ask(_WRITE, lambda room: _material(question, plan, evidence, max_words, room), Writing, use)


def _material(question: Question, plan: Plan, evidence: dict[str, Finding], max_words: int, room: int) -> str:
    headings = {sub.id: f"Section {n}: {sub.text}" for n, sub in enumerate(plan.sub_queries, 1)}
    entries = [(finding.sub_query, _entry(name, finding)) for name, finding in evidence.items()]
    fixed = tokens_in(asked(question) + "".join(headings.values())) + 30 + 8 * len(headings)
    shown = [entries[n] for n in fitting([text for _, text in entries], room - fixed)]
    # A report longer than its evidence is padding, and one longer than the window allows would be cut off.
    length = max(40, min(max_words, sum(word_count(text) for _, text in shown) // 2, room // 8))
    sections = [
        "\n".join([heading, *([text for home, text in shown if home == sub] or ["(no evidence)"])])
        for sub, heading in headings.items()
    ]
    return "\n\n".join([f"{asked(question)}\nLength of the sections together: at most {length} words", *sections])


def _entry(name: str, finding: Finding) -> str:
    source = finding.source
    kind = (
        "an AI's word" if source.source_class.endswith("_AI") else "the user's own note" if source.own else source.type
    )
    title = " › ".join(dict.fromkeys(filter(None, [source.title, finding.quote.heading])))
    about = ", ".join(filter(None, [title, source.author, str(source.year or source.date or ""), kind]))
    return f"[{name}] ({cleaning.inert(about)}) <quote>{cleaning.inert(finding.quote.text)}</quote>"


class _Drafting:
    def __init__(self, plan: Plan, evidence: dict[str, Finding], findings: Sequence[Finding], asked: str) -> None:
        self._subs, self._evidence, self._findings = [sub.id for sub in plan.sub_queries], evidence, findings
        self._claims: list[Claim] = []
        self._rests_on: dict[str, list[Finding]] = {}
        self._corrections: list[Correction] = []
        known = (f"{f.source.known_as} {f.quote.heading} {f.quote.text}" for f in findings)
        self._known = "\n".join([asked, *(sub.text for sub in plan.sub_queries), *known])

    def draft(self, reply: Writing) -> Draft | None:
        sections = {sub: Section(sub_query=sub) for sub in self._subs}
        for place, chapter in enumerate(reply.sections[: len(self._subs)], 1):
            number = chapter.number if 0 < chapter.number <= len(self._subs) else place
            self._add(chapter, self._subs[number - 1], sections)
        summary, length = list[str](), 0
        for sentence in reply.summary:
            if (length := length + word_count(sentence.text)) <= _SUMMARY_WORDS or not summary:
                summary += self._sentences([sentence], None)
        synthesis = self._sentences(reply.synthesis, None, is_synthesis=True)
        if not any(claim.citations for claim in self._claims):
            return None
        filled = [self._filled(section) for section in sections.values()]
        questions = [q for q in map(cleaning.question, reply.open_questions) if q and not unfounded(q, self._known)]
        return Draft(
            claims=list(map(self._with_basis, self._claims)),
            summary=list(dict.fromkeys(summary)),
            sections=filled,
            synthesis=synthesis,
            open_questions=questions[:_MOST_OPEN_QUESTIONS],
            corrections=self._corrections,
        )

    def _add(self, chapter: Chapter, sub: str, sections: dict[str, Section]) -> None:
        for paragraph in chapter.paragraphs:
            home = self._home([f for sentence in paragraph.sentences for f in self._cited(sentence)], sub)
            if claims := self._sentences(paragraph.sentences, home):
                sections[home] = sections[home].but(paragraphs=[*sections[home].paragraphs, claims])
                moved = Correction(sub_query=sub, action="moved", reason="its paragraph serves another section")
                self._corrections += [moved] * (home != sub)
        takeaway = self._sentences(chapter.takeaway[:2], sub)
        sections[sub] = sections[sub].but(table=self._table(chapter, sub), takeaway=takeaway)

    def _home(self, cited: list[Finding], sub: str | None) -> str:
        """The section that the evidence was gathered for, unless any of it was gathered for `sub`."""
        homes = [f.sub_query for each in cited for f in self._findings if f.place == each.place]
        return sub if sub and (sub in homes or not homes) else cited[0].sub_query if cited else self._subs[0]

    def _cited(self, sentence: Sentence) -> list[Finding]:
        return [self._evidence[name] for name in evidence_ids(sentence.evidence, "e") if name in self._evidence][:4]

    def _sentences(self, sentences: Sequence[Sentence], sub: str | None, is_synthesis: bool = False) -> list[str]:
        """Each sentence is a claim of its own, so that a false one cannot ride on its neighbour."""
        made = []
        for sentence in sentences:
            text, cited = cleaning.prose(sentence.text), self._cited(sentence)
            if text and (is_synthesis or sentence.reasoning.strip()):
                made.append(self._inference(text, cleaning.prose(sentence.reasoning), cited))
            else:
                made += [self._claim(text[a:b], cited, sub) for a, b in sentence_spans(text)]
        return made

    def _claim(self, text: str, cited: list[Finding], sub: str | None, subject: str = "") -> str:
        text = text if subject or ends_sentence(text) else f"{text}."
        if sub is None and (twin := next((claim for claim in self._claims if claim.text == text), None)):
            return twin.id
        claim = Claim(
            id=f"c{len(self._claims) + 1}",
            sub_query=sub or self._home(cited, None),
            text=text,
            subject=subject,
            source_class=cited[0].source.source_class if cited else "WEB",
            citations=[finding.quote for finding in cited],
            relevance=max((finding.relevance for finding in cited), default=1.0),  # uncited is the gate's to say
        )
        self._claims.append(claim)
        return claim.id

    def _inference(self, text: str, reasoning: str, cited: list[Finding]) -> str:
        name = f"c{len(self._claims) + 1}"
        self._claims.append(
            Claim(id=name, sub_query=None, text=text, source_class="INFERRED", reasoning=reasoning.rstrip("."))
        )
        self._rests_on[name] = cited
        return name

    def _with_basis(self, claim: Claim) -> Claim:
        """An inference rests on the statements that cite its evidence, the one that cites least else first."""
        stated = sorted(self._claims, key=lambda other: len(other.citations))
        found = (next((c.id for c in stated if f.quote in c.citations), "") for f in self._rests_on.get(claim.id, []))
        return claim.but(basis=list(dict.fromkeys(filter(None, found))))

    def _table(self, chapter: Chapter, sub: str) -> Table | None:
        columns, rows = chapter.columns[:_MOST_COLUMNS], chapter.rows
        if not (columns and rows):
            return None
        labels = [cleaning.label(text) for text in [*columns, *(row.subject for row in rows)]]
        if not all(labels) or unfounded(". ".join(label.lower() for label in labels), self._known):
            reason = "a heading of its table said more than the evidence names"
            self._corrections.append(Correction(sub_query=sub, action="dropped", reason=reason))
            return None

        def cell(sentence: Sentence, subject: str) -> str:
            text = cleaning.prose(sentence.text)
            return self._claim(text, self._cited(sentence), sub, subject) if word_count(text.strip("-–—")) else ""

        filled = [
            Row(
                subject=subject,
                cells=[cell(each, subject) for each in [*row.cells, *[Sentence()] * len(columns)][: len(columns)]],
            )
            for subject, row in zip(labels[len(columns) :], rows, strict=True)
        ]
        return Table(columns=labels[: len(columns)], rows=filled)

    def _filled(self, section: Section) -> Section:
        """Evidence that the model left out of a section altogether is quoted."""
        if any(claim.citations for claim in self._claims if claim.id in section.claims):
            return section
        said = [quote for claim in self._claims for quote in claim.citations]
        unused = [f for f in self._evidence.values() if f.sub_query == section.sub_query and f.quote not in said]
        quoted = [self._claim(as_prose([flat(f.quote.text)]), [f], f.sub_query) for f in unused[:_QUOTED_INSTEAD]]
        return section.but(paragraphs=[*section.paragraphs, *[quoted] * bool(quoted)])
