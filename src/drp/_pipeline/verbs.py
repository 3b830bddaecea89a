"""The verbs `search` and `read`, for a language model or an agent. Both are journalled, and give passages ids."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from drp._documents import PARSER_VERSION
from drp._documents.passages import Passage
from drp._errors import SourceError
from drp._pipeline.context import Audience, Place, RunContext
from drp._pipeline.searching import consult
from drp._records import Consultation, Finding, Query, Question, Source, SubQuery
from drp._retrieval.work import Work
from drp._verify.drafts import passage_id

_MOST_LINKS = 40  # an index note can link to the whole vault
_SENTENCE_ID = re.compile(r"p\w{6}\.\d+")  # a passage's id, and the number of a sentence in it


def audience_of(finding: Finding) -> Audience:
    return "vault" if finding.origin == "vault" else "outside"


@dataclass(frozen=True)
class OpenedSource:
    """A source as `read` returns it."""

    source: Source
    passages: list[Finding]  # from the section asked for to the source's end, then those before it
    outline: list[str]
    links: list[str] = field(default_factory=list)
    backlinks: list[str] = field(default_factory=list)


class Verbs:
    """Searches and reads for one run, and keeps the passages that it has handed out, under `sub_query`."""

    def __init__(self, run: RunContext, question: Question, sub_query: str) -> None:
        self._run, self._question, self._sub_query = run, question, sub_query
        self.passages: dict[str, Finding] = {}

    def add(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            if self._run.sources.may_read(finding.source):
                self.passages.setdefault(passage_id(finding), finding)

    def places(self, audience: Audience) -> list[Place]:
        if audience == "vault":
            return self._run.sources.local
        return list(self._run.sources.for_further_queries.get("outside", []))

    def search(self, text: str, audience: Audience) -> Consultation:
        sub = SubQuery(id=self._sub_query, text=text)
        found = consult(self._run, self._question, sub, self.places(audience), Query(text=text))
        self.add(found.findings)
        return found

    def read(self, target: str, audience: Audience) -> OpenedSource:
        """Open a passage's source, a note by name or a page by address, each with an optional `#heading`.

        Raises SourceError with the reason.
        """
        source, heading = self._resolve(target, audience)
        if not self._run.sources.may_read(source):
            raise SourceError("there is no such passage or note")
        work = Work(source, self._run.document(source))
        findings = [self._finding(work, passage, audience) for passage in work.passages if work.quotable(passage)]
        self.add(findings)

        headings = [finding.quote.heading for finding in findings]
        first = next((number for number, found in enumerate(headings) if found.casefold() == heading.casefold()), 0)
        passages = findings[first:] + findings[:first]
        outline = list(dict.fromkeys(filter(None, headings)))
        if audience == "outside":
            return OpenedSource(source, passages, outline)
        links = list(dict.fromkeys(link for passage in work.passages for link in passage.links))
        return OpenedSource(source, passages, outline, links[:_MOST_LINKS], self._backlinks(source))

    def _resolve(self, target: str, audience: Audience) -> tuple[Source, str]:
        """Return the source that a target names, and the heading to start from."""
        link = target.strip().strip("[]").partition("|")[0]  # it may come as [[note#heading|alias]]
        name, _, heading = link.partition("#")
        passage = self.passages.get(name.partition(".")[0] if _SENTENCE_ID.fullmatch(name) else name)
        if passage and audience_of(passage) == audience:
            return passage.source, heading or passage.quote.heading
        return self._fetch(name, audience), heading

    def _fetch(self, name: str, audience: Audience) -> Source:
        """Read and store a note or page, as a step of the journal."""

        def fetch() -> Source:
            work = self._note(name) if audience == "vault" else self._page(name)
            self._run.store.keep_documents([work.source], lambda _: work.document)
            return work.source

        return self._run.journal.step("read", name, [PARSER_VERSION, audience, name], Source, fetch)

    def _note(self, name: str) -> Work:
        vault = self._run.sources.vault
        work = vault.named(name.rpartition("/")[2].removesuffix(".md")) if vault else None
        if not work:
            raise SourceError("there is no such passage or note")
        return work

    def _page(self, url: str) -> Work:
        """Fetch a page that the question or an outside source names. Any other address could carry the vault out."""
        if not url.startswith(("http://", "https://")):
            raise SourceError("there is no such passage")
        outside = {found.source.digest: found.source for found in self.passages.values() if found.origin != "vault"}
        public_texts = [self._question.in_full]
        public_texts += [f"{source.location} {self._run.document(source).text}" for source in outside.values()]
        if not (self._run.request.share_vault or any(url in text for text in public_texts)):
            raise SourceError("only an address that the question or an outside source gives can be opened")
        self._run.budget.check_time()
        return self._run.sources.reread(Source(id="", source_class="WEB", location=url, title="", digest=""))

    def _backlinks(self, source: Source) -> list[str]:
        vault = self._run.sources.vault
        if not vault:
            return []

        def titles() -> list[str]:
            return [work.source.title for work in vault.backlinks(source)][:_MOST_LINKS]

        return self._run.journal.step("read", f"links to {source.title}", [source.id, source.digest], list[str], titles)

    def _finding(self, work: Work, passage: Passage, audience: Audience) -> Finding:
        """Return a passage that was opened, and so has no rank."""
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
            origin="vault" if audience == "vault" else "web",
        )
