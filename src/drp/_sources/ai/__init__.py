"""Other AIs as researchers. Their word is a lead: it counts as evidence only where a page that they cite says so."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from drp._errors import SourceError
from drp._evidence.checking import Checker, Grounds
from drp._inference.runtime import side_by_side
from drp._records import Document, Hit, Hits, Judgement, Query, Source
from drp._sources.ai.consultant import Answer, Consultant
from drp._sources.haul import Haul
from drp._sources.outing import Outing, reading_reply
from drp._sources.pages import document_from_text
from drp._sources.web.following import Follower
from drp._sources.web.search import Lead
from drp._sources.work import Work
from drp._text.words import shortened, subject_terms, term_set
from drp._threads import all_at_once

_WEIGHT = 0.5
_STATEMENTS = 16  # of one answer, the nearest to the query
_ADDRESS = r"https?://(?:[^\s<>()\[\]\"]|\([^\s()]*\))+"
_LINK = re.compile(rf"!?\[([^\[\]\n]*)\]\(<?{_ADDRESS}>?\)")
_CITATION = re.compile(
    rf" ?\((?:(?:sources?|see):? ?)?(?:(?:{_LINK.pattern}|<?{_ADDRESS}>?)[,; ]*)+\)| ?\[\^?[\d, ]+\](?!\()", re.I
)
_BARE = re.compile(rf" ?(?:sources?: *)?<?{_ADDRESS}(?<![.,;:])>?", re.IGNORECASE)
_LIST_OF_SOURCES = re.compile(r"^[#* ]*(?:sources|references|citations)[*: ]*$", re.IGNORECASE | re.MULTILINE)


class OutsideAI:
    def __init__(
        self,
        outing: Outing,
        follower: Follower,
        source_class: Literal["API_AI", "BROWSER_AI"],
        consultants: Mapping[str, Consultant],
    ) -> None:
        self._outing, self._follower, self._class, self._consultants = outing, follower, source_class, consultants

    def search(self, query: Query) -> Hits:
        names = [name for name in self._consultants if name in query.hints] or list(self._consultants)
        outcomes = all_at_once(lambda name: self._consult(name, query), names)
        ranked = Haul.of(haul for haul, _ in outcomes).hits(query, self._outing.models)
        said = [hit for _, hits in outcomes for hit in hits]
        return ranked.but(hits=[*said, *(hit for hit in ranked.hits if hit not in said)])

    def read(self, source: Source) -> Document:
        return self._outing.memory.document(source.digest)

    def _consult(self, name: str, query: Query) -> tuple[Haul, list[Hit]]:
        prompt = _prompt(query, self._outing.sites)
        try:
            with reading_reply():
                answer = self._outing.searched(
                    f"{name}: {query.text}",
                    [self._class, name, prompt],
                    Answer,
                    lambda: self._consultants[name](prompt),
                )
        except SourceError as error:
            return Haul(failures=[f"{name}: {error}"]), []
        urls = dict.fromkeys([*(url.rstrip(".,;:") for url in re.findall(_ADDRESS, answer.text)), *answer.urls])
        haul = self._follower.follow([Lead(url=url) for url in urls if self._outing.wants(url)])
        haul.was_answered = True
        pages = [work for work in haul.works if query.admits(work.source.date, work.source.year)]
        return haul, list(self._checked(self._consultation(name, query, answer), pages, query))

    def _consultation(self, name: str, query: Query, answer: Answer) -> Work:
        """Stored without its addresses, so that none that drp could not confirm can be cited."""
        text = _LIST_OF_SOURCES.split(answer.text)[0]
        document = document_from_text(_BARE.sub("", _LINK.sub(r"\1", _CITATION.sub("", text))))
        stored = self._outing.memory.keep_document(document)
        source = Source(
            id=f"{name}-{stored[:8]}",
            source_class=self._class,
            location=f"drp://consultation/{name}/{stored[:12]}",
            title=f"Answer of {name}",
            digest=stored,
            venue=f"asked “{shortened(query.text, 100)}”",
            type="AI",
            weight=_WEIGHT,
        )
        return Work(source, document)

    def _checked(self, said: Work, pages: Sequence[Work], query: Query) -> Iterator[Hit]:
        """For each statement, the page's passage that bears it out; failing that, the AI's own word."""
        sentences, wanted = said.document.sentences, subject_terms(f"{query.text} {query.context}")
        nearest = sorted(range(len(sentences)), key=lambda n: -len(wanted & term_set(sentences[n].text)))[:_STATEMENTS]
        grounds = Grounds([(page.source.id, page.document, page.source.known_as) for page in pages])
        checker, by_id = Checker(self._outing.models), {page.source.id: page for page in pages}
        judgements = side_by_side(lambda number: checker.check(sentences[number].text, grounds), nearest)
        for number, judgement in zip(nearest, judgements, strict=True):
            if judgement.check in ("supported", "contradicted"):
                yield from _deciding(by_id[judgement.source], judgement)
            if judgement.check != "supported":
                yield Hit(source=said.source, first=number, end=number + 1)


def _prompt(query: Query, sites: Sequence[str]) -> str:
    limits = {"Use only these sites:": ", ".join(sites), "Use no source older than": query.since}
    limits |= {"Use no source newer than": query.until, "It is part of this question:": query.context}
    return "\n".join(
        [query.text, *(f"{rule} {value}" for rule, value in limits.items() if value and value != query.text)]
    )


def _deciding(page: Work, judgement: Judgement) -> Iterator[Hit]:
    start = page.document.text.find(judgement.quote)
    end = start + len(judgement.quote)
    if numbers := [n for n, s in enumerate(page.document.sentences) if s.start < end and start < s.end]:
        yield Hit(source=page.source, first=numbers[0], end=numbers[-1] + 1)
