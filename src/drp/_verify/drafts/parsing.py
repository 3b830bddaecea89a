"""Reads a draft's Markdown into claims, and their places in the report. Nothing is checked here."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, count, takewhile

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from drp._records import SILENT, Claim, Correction, Document, Draft, Finding, Quote, Row, Section, Source, Table
from drp._text import cleaning
from drp._text.sentences import ends_sentence
from drp._text.words import flat, word_count, words
from drp._verify.drafts.labels import is_statement, topic_label
from drp._verify.drafts.marks import DraftSentence, split_line
from drp._verify.drafts.passages import sentences_of, vocabulary_of
from drp._verify.gate import excerpt_claim
from drp._verify.pronouns import with_antecedent
from drp._verify.vocabulary import Vocabulary

_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["reference", "code"])
_MOST_CITATIONS = 4
_FRAGMENT_WORDS = 6  # an item this short is checked together with its list's lead-in
_OPENING_TITLES = {"summary", "executive summary", "answer", "short answer"}
_NO_CELL = re.compile(r"\W*(?:n/?a|unknown|not in the sources)?\W*", re.IGNORECASE)
_TICKS = str.maketrans({**dict.fromkeys("✓✔✅☑", "Yes"), **dict.fromkeys("✗✘❌✖", "No")})
_OTHER_TITLE = "Further findings"


class DraftReader:
    """Parses drafts that cite these passages. `asked` is the question; `sub_query` takes claims that cite nothing."""

    def __init__(
        self, passages: Mapping[str, Finding], read: Callable[[Source], Document], asked: str, sub_query: str
    ) -> None:
        self._passages, self._read, self._asked, self._sub_query = passages, read, asked, sub_query
        self._claim_numbers, self._paragraph_numbers = count(1), count(1)
        self._topic = ""  # the heading above, if it is a name
        self._before = ""  # the sentence that a paragraph's opening pronoun points to

    def read(self, markdown: str) -> Draft:
        """Return the draft. What stands before the first heading is its summary."""
        draft, lead_in = Draft(), ""
        self._topic = self._before = ""
        for node in SyntaxTreeNode(_PARSER.parse(markdown)).children:
            if node.type == "heading":
                draft = self._with_heading(draft, _inline_text(node), is_title=node.tag == "h1")
            elif node.type == "table":
                draft = self._with_table(draft, node)
            else:
                for claims in self._paragraphs(node, lead_in):
                    draft = self._with_paragraph(draft, claims)
            last = draft.claims[-1] if node.type == "paragraph" and draft.claims else None
            lead_in = last.text if last else ""
            self._before = last.in_full if last else self._topic
        return draft.replace(claims=_with_lead_ins_cited(draft.claims))

    def apply_edits(self, draft: Draft, edits: Mapping[str, str]) -> Draft:
        """Return the draft with new Markdown in the place of these claims. An empty text deletes its claim."""
        replacements: dict[str, list[Claim]] = {}
        for before, old in zip([None, *draft.claims], draft.claims, strict=False):
            if old.id in edits:
                replacements[old.id] = self._replacement(old, edits[old.id], before)
        return draft.replacing(replacements)

    def _replacement(self, old: Claim, markdown: str, before: Claim | None) -> list[Claim]:
        sentences = [part for part in split_line(flat(markdown)) if part.text or part.kind == "gap"]
        if old.subject:
            cell = _join(sentences)
            sentences = [cell] if cell else []
        claims: list[Claim] = []
        for sentence in sentences:
            claim = self._claim(sentence)
            if not (sentence.ids or sentence.kind == "gap"):
                kept = {"source_class", "citations", "relevance", "sub_query", "kind", "reasoning"}
                claim = claim.replace(**{name: getattr(old, name) for name in kept})
            claim = claim.replace(paragraph=old.paragraph, marker=old.marker, subject=old.subject, column=old.column)
            earlier = claims[-1] if claims else before
            if earlier and not (old.subject or earlier.subject):
                claim = with_antecedent(claim, earlier.in_full, self._vocabulary())
            claims.append(claim)
        return claims

    def _with_heading(self, draft: Draft, heading: str, is_title: bool) -> Draft:
        is_first = not (draft.claims or draft.sections)
        if is_first and (is_title or heading.strip("*: ").lower() in _OPENING_TITLES):
            return draft
        vocabulary = self._vocabulary()
        title, corrections = topic_label(heading, vocabulary), draft.corrections
        self._topic = title if vocabulary.names_in(title) == words(title) else ""
        if not title:
            number = 1 + sum(bool(section.title) for section in draft.sections)
            reason = f"heading {number} did more than name a topic in the sources' words"
            corrections = [*corrections, Correction(sub_query=self._sub_query, action="dropped", reason=reason)]
        section = Section(sub_query=self._sub_query, title=title or _OTHER_TITLE)
        return draft.replace(sections=[*draft.sections, section], corrections=corrections)

    def _vocabulary(self) -> Vocabulary:
        return vocabulary_of(self._asked, self._passages.values())

    def _with_paragraph(self, draft: Draft, claims: list[Claim]) -> Draft:
        ids = [claim.id for claim in claims]
        draft = draft.replace(claims=[*draft.claims, *claims])
        if not (draft.sections and claims):
            return draft.replace(summary=[*draft.summary, *ids])
        *earlier, section = self._open_sections(draft)
        return draft.replace(sections=[*earlier, section.replace(paragraphs=[*section.paragraphs, ids])])

    def _open_sections(self, draft: Draft) -> list[Section]:
        """Return the sections, the last of them without a table. One with no title goes on from the one before."""
        if draft.sections and not draft.sections[-1].table:
            return draft.sections
        return [*draft.sections, Section(sub_query=self._sub_query, title="")]

    def _paragraphs(self, node: SyntaxTreeNode, lead_in: str, marker: str = "") -> list[list[Claim]]:
        """Return the claims of each paragraph, list item or code block under a node."""
        if node.type == "fence":
            return [[self._code(node.content).replace(paragraph=next(self._paragraph_numbers))]]
        if node.type == "paragraph":
            return [self._sentences(_inline_text(node), lead_in if marker else "", marker)]
        found: list[list[Claim]] = []
        for number, child in enumerate(node.children, int(node.attrs.get("start", 1))):
            if node.type in ("bullet_list", "ordered_list"):
                indent = "    " if marker else ""
                own = indent + (f"{number}." if node.type == "ordered_list" else "-")
                found += self._paragraphs(child, lead_in, own)
            else:
                inner = found[0][-1].text if found and found[0] else lead_in
                found += self._paragraphs(child, inner, marker)
        return found

    def _sentences(self, line: str, lead_in: str, marker: str) -> list[Claim]:
        paragraph = next(self._paragraph_numbers)
        claims: list[Claim] = []
        for sentence in split_line(line):
            if not sentence.text and sentence.kind == "cited":
                claims += [self._excerpt(*cited).replace(paragraph=paragraph) for cited in self._cited(sentence.ids)]
                continue
            claim = self._claim(sentence).replace(paragraph=paragraph, marker=marker)
            if lead_in.endswith(":") and not claims and word_count(claim.text) <= _FRAGMENT_WORDS:
                claim = claim.replace(checked_as=f"{lead_in} {claim.text}")
            before = claims[-1].in_full if claims else lead_in or self._before
            claims.append(with_antecedent(claim, before, self._vocabulary()))
        return claims

    def _claim(self, sentence: DraftSentence) -> Claim:
        cited = self._cited(sentence.ids)
        is_formula = sentence.kind == "derived"
        claim = Claim(
            id=self._next_id(),
            sub_query=cited[0][0].sub_query if cited else self._sub_query,
            text=sentence.argument if sentence.kind == "gap" else sentence.text,
            source_class=cited[0][0].source.source_class if cited else "WEB",
            citations=[quote for _, quote in cited],
            relevance=max((finding.relevance for finding, _ in cited), default=1.0),
            kind=sentence.kind,
            reasoning=sentence.argument if is_formula else cleaning.prose(sentence.argument).rstrip("."),
        )
        return claim if sentence.kind == "cited" else claim.replace(sub_query=None, source_class="INFERRED")

    def _next_id(self) -> str:
        return f"c{next(self._claim_numbers)}"

    def _cited(self, ids: Sequence[str]) -> list[tuple[Finding, Quote]]:
        cited = []
        for cited_id in ids:
            passage_id, _, number = cited_id.partition(".")
            if finding := self._passages.get(passage_id):
                document = self._read(finding.source)
                sentences = sentences_of(finding, document)
                chosen = sentences[int(number) - 1 : int(number)] if number else []
                cited.append((finding, document.quote(finding.source.id, chosen or sentences)))
        return cited[:_MOST_CITATIONS]

    def _excerpt(self, finding: Finding, quote: Quote) -> Claim:
        place = Claim(id=self._next_id(), sub_query=finding.sub_query, text="", source_class="WEB")
        excerpt = excerpt_claim(place, finding.source, self._read(finding.source), quote)
        return excerpt.replace(relevance=finding.relevance)

    def _code(self, code: str) -> Claim:
        """Return the passage's own code that holds this, or else a claim that cites nothing."""
        for finding in self._passages.values():
            document = self._read(finding.source)
            for sentence in sentences_of(finding, document):
                if sentence.form == "code" and flat(code) in flat(sentence.text):
                    return self._excerpt(finding, document.quote(finding.source.id, [sentence]))
        return self._claim(DraftSentence(flat(code)))

    def _with_table(self, draft: Draft, node: SyntaxTreeNode) -> Draft:
        header, *lines = [list(map(_inline_text, row.children)) for row in node.walk() if row.type == "tr"]
        corner, *columns = map(cleaning.label, header)
        subjects = [cleaning.label(" ".join(part.text for part in split_line(line[0]))) for line in lines]
        if not (lines and columns and all(columns) and all(subjects)) or any(map(is_statement, subjects)):
            reason = "a table's first row or column had more than labels in it"
            dropped = Correction(sub_query=self._sub_query, action="dropped", reason=reason)
            return draft.replace(corrections=[*draft.corrections, dropped])
        claims: list[Claim] = []
        rows = []
        for subject, line in zip(subjects, lines, strict=True):
            row_ids = _ids_in(chain.from_iterable(map(split_line, line)))
            cells = [self._cell(text, subject, column, row_ids) for column, text in zip(columns, line[1:], strict=True)]
            claims += filter(None, cells)
            rows.append(Row(subject=subject, cells=[cell.id if cell else SILENT for cell in cells]))
        *earlier, section = self._open_sections(draft)
        table = self._without_bare_assertions(Table(columns=columns, rows=rows, corner=corner))
        return draft.replace(claims=[*draft.claims, *claims], sections=[*earlier, section.replace(table=table)])

    def _without_bare_assertions(self, table: Table) -> Table:
        """Drop each row or column with no cells whose label is more than a topic. Labels are checked with cells."""
        vocabulary = self._vocabulary()
        rows = [row for row in table.rows if set(row.cells) != {SILENT} or topic_label(row.subject, vocabulary)]
        kept = [
            number
            for number, column in enumerate(table.columns)
            if any(row.cells[number] != SILENT for row in rows) or topic_label(column, vocabulary)
        ]
        return Table(
            columns=[table.columns[number] for number in kept],
            rows=[row.replace(cells=[row.cells[number] for number in kept]) for row in rows],
            corner=topic_label(table.corner, vocabulary),
        )

    def _cell(self, text: str, subject: str, column: str, row_ids: list[str]) -> Claim | None:
        """Return a cell's claim, if it makes one. A cell with no id cites all that its row does."""
        sentences = [part for part in split_line(text.translate(_TICKS)) if not _NO_CELL.fullmatch(part.text)]
        if not (cell := _join(sentences)):
            return None
        cell.ids = cell.ids or row_ids
        return self._claim(cell).replace(subject=subject, column=column)


def _join(sentences: list[DraftSentence]) -> DraftSentence | None:
    """Return a cell's sentences as one, if it has any."""
    sentences = [sentence for sentence in sentences if sentence.kind != "gap"]
    if not sentences:
        return None
    text = " ".join(sentence.text for sentence in sentences)
    return DraftSentence(text, _ids_in(sentences), sentences[-1].kind, sentences[-1].argument)


def _ids_in(sentences: Iterable[DraftSentence]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(sentence.ids for sentence in sentences)))


def _inline_text(node: SyntaxTreeNode) -> str:
    return flat(node.children[0].content) if node.children else ""


def _with_lead_ins_cited(claims: list[Claim]) -> list[Claim]:
    """Give a line that introduces a list or code the citations of what follows it. It is a claim too."""
    result = list(claims)
    for number, claim in enumerate(claims):
        if claim.kind != "cited" or claim.citations or ends_sentence(claim.text.rstrip(":")):
            continue
        nearest = claims[number + 1 : number + 1 + _MOST_CITATIONS]
        following = list(takewhile(lambda item: item.marker, nearest)) or nearest[:1]
        if cited := [item for item in following if item.citations and item.kind == "cited"]:
            quotes = list(dict.fromkeys(chain.from_iterable(item.citations for item in cited)))
            first = cited[0]
            result[number] = claim.replace(citations=quotes, sub_query=first.sub_query, source_class=first.source_class)
    return result
