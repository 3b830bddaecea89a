"""Search and read, for a language model or an agent. Both are journalled, and hand out passages by stable ids."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from drp._documents import PARSER_VERSION
from drp._errors import SourceError
from drp._pipeline.context import AT_HOME, Place, RunContext
from drp._pipeline.searching import consult
from drp._records import Consultation, Finding, Query, Question, Source, SubQuery
from drp._retrieval.work import Work
from drp._sources.vault import Vault
from drp._verify.drafts import passage_id

Audience = Literal["vault", "outside"]
_MOST_LINKS = 40


def audience_of(finding: Finding) -> Audience:
    return "vault" if finding.origin == "vault" else "outside"


@dataclass(frozen=True)
class Opened:
    source: Source
    passages: list[Finding]  # from the section asked for to the source's end, then those before it
    outline: list[str]
    links: list[str] = field(default_factory=list)
    backlinks: list[str] = field(default_factory=list)


class Verbs:
    def __init__(self, run: RunContext, question: Question, sub_query: str) -> None:
        """New passages are filed under `sub_query`."""
        self._run, self._question, self._sub_query = run, question, sub_query
        self.passages: dict[str, Finding] = {}

    def add(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            if self._run.may_read(finding.source):
                self.passages.setdefault(passage_id(finding), finding)

    def places(self, audience: Audience) -> list[Place]:
        if audience == "vault":
            return [place for place in AT_HOME if place in self._run.places]
        return list(self._run.audiences(again=True).get("outside", []))

    def search(self, text: str, audience: Audience) -> Consultation:
        run, sub = self._run, SubQuery(id=self._sub_query, text=text)
        found = consult(run, self._question, sub, self.places(audience), Query(text=text))
        self.add(found.findings)
        return found

    def read(self, target: str, audience: Audience) -> Opened:
        """Open a passage's source, a note by name or a page by address, each with an optional `#heading`.

        Raises SourceError with the reason.
        """
        name, _, heading = target.strip().strip("[]").partition("|")[0].partition("#")
        passage = self.passages.get(name.partition(".")[0] if re.fullmatch(r"p\w{6}\.\d+", name) else name)
        if passage and audience_of(passage) == audience:
            source, heading = passage.source, heading or passage.quote.heading
        else:
            source = self._stored(name, audience)
        if not self._run.may_read(source):
            raise SourceError("there is no such passage or note")
        work = Work(source, self._run.document(source))
        origin = "vault" if audience == "vault" else "web"
        findings = [self._finding(work, number).replace(origin=origin) for number in _quotable(work)]
        self.add(findings)
        first = next((n for n, each in enumerate(findings) if each.quote.heading.casefold() == heading.casefold()), 0)
        links = [link for each in work.passages for link in each.links] if audience == "vault" else []
        return Opened(
            source,
            [*findings[first:], *findings[:first]],
            list(dict.fromkeys(filter(None, (each.quote.heading for each in findings)))),
            list(dict.fromkeys(links))[:_MOST_LINKS],
            self._backlinks(source) if audience == "vault" else [],
        )

    def _stored(self, name: str, audience: Audience) -> Source:
        def fetched() -> Source:
            work = self._note(name) if audience == "vault" else self._page(name)
            self._run.store.keep_documents([work.source], lambda _: work.document)
            return work.source

        return self._run.journal.step("read", name, [PARSER_VERSION, audience, name], Source, fetched)

    def _note(self, name: str) -> Work:
        vault = self._run.sources.get("vault")
        if not (isinstance(vault, Vault) and (work := vault.named(name.rpartition("/")[2].removesuffix(".md")))):
            raise SourceError("there is no such passage or note")
        return work

    def _page(self, url: str) -> Work:
        """An address can carry the vault's words out, so it has to come from the question or an outside source."""
        outside = {each.source.digest: each.source for each in self.passages.values() if each.origin != "vault"}
        known = [self._question.in_full, *(f"{s.location} {self._run.document(s).text}" for s in outside.values())]
        if not url.startswith(("http://", "https://")):
            raise SourceError("there is no such passage")
        if not (self._run.request.share_vault or any(url in text for text in known)):
            raise SourceError("only an address that the question or an outside source gives can be opened")
        self._run.budget.check_time()
        return self._run.reread(Source(id="", source_class="WEB", location=url, title="", digest=""))

    def _backlinks(self, source: Source) -> list[str]:
        vault = self._run.sources.get("vault")
        if not isinstance(vault, Vault):
            return []

        def titles() -> list[str]:
            return [work.source.title for work in vault.backlinks(source)][:_MOST_LINKS]

        return self._run.journal.step("read", f"links to {source.title}", [source.id, source.digest], list[str], titles)

    def _finding(self, work: Work, number: int) -> Finding:
        passage = work.passages[number]
        quote = work.document.quote(work.source.id, work.quotable(passage))
        return Finding(
            sub_query=self._sub_query,
            text=quote.text,
            quote=quote,
            source=work.source,
            relevance=0.0,
            is_evidence=False,
            context=passage.lead_in,
            date=work.day(passage),
        )


def _quotable(work: Work) -> list[int]:
    return [number for number, passage in enumerate(work.passages) if work.quotable(passage)]
