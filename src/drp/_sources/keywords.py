"""The keyword index: BM25 over passages, on tantivy."""

import copy
import math
import mmap
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Self

import tantivy
from tantivy import Occur

from drp._records import Query
from drp._sources.work import Work
from drp._text.language import ENGLISH
from drp._text.stems import SHORTEST_PART, compound_parts, stems
from drp._text.tongues import TONGUES
from drp._text.words import subject_terms, term_set, terms

_TITLE_BOOST = 0.5
_CUE_BOOST = 0.6
_CONTEXT_BOOST = 0.25
_COMPOUND_BOOST = 0.5
_PARTS = ("fast", "fieldnorm", "idx", "pos", "store", "term")  # of a segment
_FOOTER = re.compile(rb'\{"version":\{[^{}]*\},"crc":(\d+)\}.{8}\Z', re.DOTALL)
_LEAST_PASSAGES = 1000  # in a handful of notes, a word that two of them use is not thereby common


class Keywords:
    def __init__(self, folder: Path | None) -> None:
        """Without a folder it is kept in memory."""
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("path", tokenizer_name="raw")
        builder.add_text_field("id", tokenizer_name="raw", index_option="basic")
        builder.add_text_field("key", stored=True, tokenizer_name="raw")
        for field in ("title", "body"):  # already reduced to terms, the way that questions are
            builder.add_text_field(field, tokenizer_name="whitespace", index_option="freq")
        # Fields of their own, so that notes in other languages move no English score.
        builder.add_text_field("stems", tokenizer_name="whitespace", index_option="freq")
        builder.add_text_field("language", tokenizer_name="raw", index_option="basic")
        builder.add_text_field("opens", tokenizer_name="raw", index_option="basic")  # a language, on a first passage
        builder.add_text_field("name", stored=True, tokenizer_name="raw", index_option="basic")
        self._schema = builder.build()
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
            _check_files(folder)
        self._index = tantivy.Index(self._schema, str(folder) if folder else None)
        self._index.config_reader("manual")
        self._scope: list[tuple[Occur, tantivy.Query]] = []

    def within(self, works: Iterable[str]) -> Self:
        """The same index, finding only the works with these ids. How rare a term is stays as it was."""
        narrowed, wanted = copy.copy(self), tantivy.Query.term_set_query(self._schema, "id", list(works))
        narrowed._scope = [(Occur.Must, tantivy.Query.const_score_query(wanted, 0.0))]
        return narrowed

    @property
    def size(self) -> int:
        return self._index.searcher().num_docs

    def replace(self, files: Mapping[str, Sequence[Work]]) -> None:
        """Make these works the whole content of each path."""
        writer = self._index.writer(heap_size=50_000_000, num_threads=1)
        for path, works in files.items():
            writer.delete_documents_by_term("path", path)
            for work in works:
                for entry in _entries(path, work):
                    writer.add_document(entry)
        writer.commit()
        writer.wait_merging_threads()
        self._index.reload()

    def search(self, query: Query, limit: int) -> list[str]:
        """The keys of the best passages."""
        clauses = [(Occur.Should, self._any_of(subject_terms(query.text)))]
        if context := subject_terms(query.context) - subject_terms(query.text):
            clauses.append((Occur.Should, tantivy.Query.boost_query(self._any_of(context), _CONTEXT_BOOST)))
        if topic := subject_terms(query.topic):
            clauses.append((Occur.Must, tantivy.Query.const_score_query(self._any_of(topic), 0.0)))
        if cues := term_set(" ".join(query.cues)):
            clauses.append((Occur.Should, tantivy.Query.boost_query(self._best_of(cues), _CUE_BOOST)))
        return [entry["key"][0] for entry in self._found(tantivy.Query.boolean_query(clauses), limit)]

    def search_in(self, language: str, text: str, limit: int) -> list[str]:
        """The same for a query that is not English. Its names and figures can still match an English passage."""
        wanted = sorted(set(stems(text, language)))
        queries = [self._term("stems", stem, 1.0) for stem in wanted]
        queries += [self._term(field, stem, _TITLE_BOOST) for stem in wanted for field in ("body", "title")]
        if TONGUES[language].compounds:
            queries += [query for stem in wanted for query in self._as_compound(stem)]
        any_of = tantivy.Query.boolean_query([(Occur.Should, query) for query in queries])
        return [entry["key"][0] for entry in self._found(any_of, limit)]

    def count(self, languages: Iterable[str]) -> int:
        """Of passages."""
        searcher = self._index.searcher()
        return sum(searcher.doc_freq("language", language) for language in languages)

    def passages(self, languages: Sequence[str]) -> list[str]:
        return sorted(entry["key"][0] for entry in self._tagged("language", languages))

    def titles(self, languages: Sequence[str]) -> dict[str, str]:
        """Each work's, by the key of its first passage."""
        return dict(sorted((entry["key"][0], entry["name"][0]) for entry in self._tagged("opens", languages)))

    def _tagged(self, field: str, languages: Sequence[str]) -> list[tantivy.Document]:
        return self._found(tantivy.Query.term_set_query(self._schema, field, list(languages)), max(1, self.size))

    def _found(self, query: tantivy.Query, limit: int) -> list[tantivy.Document]:
        searcher = self._index.searcher()
        query = tantivy.Query.boolean_query([(Occur.Must, query), *self._scope]) if self._scope else query
        return [searcher.doc(address) for _, address in searcher.search(query, limit, count=False).hits]

    def _as_compound(self, stem: str) -> Iterable[tantivy.Query]:
        """The words that it may be made of, and those that are made with it."""
        yield from (self._term("stems", part, _COMPOUND_BOOST) for part in compound_parts(stem))
        if len(stem) >= SHORTEST_PART and stem.isalpha():
            yield tantivy.Query.regex_query(self._schema, "stems", f".*{stem}.*")

    def rarity(self, wanted: Iterable[str], fields: Sequence[str] = ("body", "title")) -> dict[str, float]:
        searcher = self._index.searcher()
        total = max(searcher.num_docs, _LEAST_PASSAGES)
        counts = {t: max(searcher.doc_freq(field, t) for field in fields) for t in sorted(wanted)}
        return {term: round(max(0.05, 1 - math.log(n + 1, total)), 3) for term, n in counts.items()}

    def _any_of(self, wanted: Iterable[str]) -> tantivy.Query:
        fields = (("body", 1.0), ("title", _TITLE_BOOST))
        return tantivy.Query.boolean_query(
            [(Occur.Should, self._term(field, term, boost)) for term in sorted(wanted) for field, boost in fields]
        )

    def _best_of(self, wanted: Iterable[str]) -> tantivy.Query:
        return tantivy.Query.disjunction_max_query([self._term("body", term, 1.0) for term in sorted(wanted)], 0.3)

    def _term(self, field: str, term: str, boost: float) -> tantivy.Query:
        return tantivy.Query.boost_query(tantivy.Query.term_query(self._schema, field, term, "freq"), boost)


def _check_files(folder: Path) -> None:
    """Raises ValueError. tantivy ends each file with a checksum but does not check it, and reads on into nonsense."""
    meta = folder / "meta.json"
    for segment in re.findall(rb'"segment_id": *"([0-9a-f-]+)"', meta.read_bytes() if meta.exists() else b""):
        name = segment.decode().replace("-", "")
        for path in [folder / f"{name}.{part}" for part in _PARTS]:
            if not (path.exists() and _is_whole(path)):
                raise ValueError(f"{path.name} is damaged")


def _is_whole(path: Path) -> bool:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        footer = _FOOTER.search(content[-200:])
        with memoryview(content) as view:
            return footer is not None and zlib.crc32(view[: -len(footer[0])]) == int(footer[1])


def _entries(path: str, work: Work) -> Iterable[tantivy.Document]:
    source = work.source
    names = [*source.names, *work.document.metadata.tags]
    title = " ".join(dict.fromkeys(terms(" ".join(names))))
    for number, passage in enumerate(work.passages):
        heading = "" if passage.heading == source.title else passage.heading
        body = " ".join(terms(f"{heading} {passage.text}"))
        entry = tantivy.Document(
            path=path, id=source.id, key=work.key(number), title=f"{title} {' '.join(terms(heading))}", body=body
        )
        entry.add_text("language", passage.language)
        if passage.language != ENGLISH:
            entry.add_text(
                "stems", " ".join(stems(" ".join([*dict.fromkeys(names), heading, passage.text]), passage.language))
            )
        if number == 0:
            entry.add_text("opens", passage.language)
            entry.add_text("name", source.title)
        yield entry
