"""The keyword index: BM25 over passages, on tantivy."""

import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import tantivy
from tantivy import Occur

from drp._records import Query
from drp._sources.work import Work
from drp._text.words import subject_terms, term_set, terms

_TITLE_BOOST = 0.5
_CUE_BOOST = 0.6
_CONTEXT_BOOST = 0.25
_LEAST_PASSAGES = 1000  # in a handful of notes, a word that two of them use is not thereby common


class Keywords:
    def __init__(self, folder: Path | None) -> None:
        """Without a folder it is kept in memory."""
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("path", tokenizer_name="raw")
        builder.add_text_field("key", stored=True, tokenizer_name="raw")
        for field in ("title", "body"):  # already reduced to terms, the way that questions are
            builder.add_text_field(field, tokenizer_name="whitespace", index_option="freq")
        self._schema = builder.build()
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
        self._index = tantivy.Index(self._schema, str(folder) if folder else None)
        self._index.config_reader("manual")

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
        searcher = self._index.searcher()
        hits = searcher.search(tantivy.Query.boolean_query(clauses), limit, count=False).hits
        return [searcher.doc(address)["key"][0] for _, address in hits]

    def rarity(self, wanted: Iterable[str]) -> dict[str, float]:
        searcher = self._index.searcher()
        total = max(searcher.num_docs, _LEAST_PASSAGES)
        counts = {t: max(searcher.doc_freq("body", t), searcher.doc_freq("title", t)) for t in sorted(wanted)}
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


def _entries(path: str, work: Work) -> Iterable[tantivy.Document]:
    source = work.source
    names = [*source.names, *work.document.metadata.tags]
    title = " ".join(dict.fromkeys(terms(" ".join(names))))
    for number, passage in enumerate(work.passages):
        heading = "" if passage.heading == source.title else passage.heading
        body = " ".join(terms(f"{heading} {passage.text}"))
        yield tantivy.Document(path=path, key=work.key(number), title=f"{title} {' '.join(terms(heading))}", body=body)
