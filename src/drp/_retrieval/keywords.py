"""The keyword index: BM25 over passages, on tantivy."""

import copy
import math
import mmap
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Literal, Self

import tantivy
from tantivy import Occur

from drp._retrieval.work import Work
from drp._text.language import ENGLISH, LANGUAGE_PROFILES
from drp._text.stems import SHORTEST_PART, compound_parts, stems
from drp._text.words import subject_terms, term_set, terms

_TITLE_BOOST = 0.5
_COMPOUND_BOOST = 0.5
_REQUIRED_BOOST = 0.1  # every match has the required words, so they should hardly change the order
_COMPLETIONS = 4  # of a prefix, from titles and from text
_SHORTEST_STEM, _LONGEST_ENDING = 4, 6  # letters
_HYPHENATED = re.compile(r"\b\w++(?:-\w++)++")
_PARTS = ("fast", "fieldnorm", "idx", "pos", "store", "term")  # of a segment
_FOOTER = re.compile(rb'\{"version":\{[^{}]*\},"crc":(\d+)\}.{8}\Z', re.DOTALL)
_LEAST_PASSAGES = 1000  # in a handful of notes, a word that two of them use is not thereby common


class KeywordIndex:
    """A keyword index in a folder, or in memory if there is none."""

    def __init__(self, folder: Path | None) -> None:
        builder = tantivy.SchemaBuilder()
        builder.add_text_field("path", tokenizer_name="raw")
        builder.add_text_field("id", tokenizer_name="raw", index_option="basic")
        builder.add_text_field("key", stored=True, tokenizer_name="raw")
        for field in ("title", "body"):  # already reduced to terms, the way that questions are
            builder.add_text_field(field, tokenizer_name="whitespace", index_option="freq")
        # Fields of their own, so that notes in other languages move no English score.
        builder.add_text_field("stems", tokenizer_name="whitespace", index_option="freq")
        builder.add_text_field("links", tokenizer_name="raw", index_option="basic")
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

    def within(self, field: Literal["id", "key"], values: Iterable[str]) -> Self:
        """Return a view of the index that finds only these works or passages. How rare a term is stays as it was."""
        wanted = tantivy.Query.term_set_query(self._schema, field, list(values))
        narrowed = copy.copy(self)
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

    def search(self, text: str, limit: int, language: str = ENGLISH) -> dict[str, float]:
        """Return the keys of the best passages, each with its score as a share of the best one's."""
        if language == ENGLISH:
            return self._scored(self._any_of(subject_terms(text) | term_set(_joined(text))), limit)
        wanted = sorted(set(stems(text, language)))
        queries = [self._term("stems", stem, 1.0) for stem in wanted]
        # Its names and figures can still match an English passage.
        queries += [self._term(field, stem, _TITLE_BOOST) for stem, field in product(wanted, ("body", "title"))]
        if LANGUAGE_PROFILES[language].compounds:
            for stem in wanted:
                queries += self._compound_queries(stem)
        return self._scored(_either(queries), limit)

    def search_prefix(self, text: str, prefix: str, limit: int) -> dict[str, float]:
        """Return the same as `search`, for a text that goes on with the first letters of a word."""
        forms = [self._any_of([term]) for term in self.completions(prefix)]
        clauses = [self._any_of(subject_terms(text)), tantivy.Query.disjunction_max_query(forms)]
        return self._scored(_either(clauses), limit)

    def completions(self, prefix: str) -> list[str]:
        """Return the terms of the commonest words that may begin so."""
        if not prefix:
            return []
        searcher, typed = self._index.searcher(), prefix.lower()
        found = [term for term in terms(typed) if self.frequency(typed)]
        for field in ("title", "body"):
            found += [term for term, _ in searcher.terms_with_prefix(field, typed, limit=_COMPLETIONS)]
        if found:
            return list(dict.fromkeys(found))
        # The index holds stems, and "electio" has already run past "elect".
        starts = [typed[:-cut] for cut in range(1, _LONGEST_ENDING) if len(typed) - cut >= _SHORTEST_STEM]
        return [start for start in starts if searcher.doc_freq("body", start)][:1]

    def holding(self, phrase: str, preferred: str, limit: int, in_title: bool = False) -> dict[str, float]:
        """Return the passages that hold every word of a phrase, first those that also match `preferred`."""
        field = "title" if in_title else "body"
        clauses = [(Occur.Must, self._term(field, term, _REQUIRED_BOOST)) for term in sorted(term_set(phrase))]
        clauses.append((Occur.Should, self._any_of(subject_terms(preferred))))
        return self._scored(tantivy.Query.boolean_query(clauses), limit)

    def search_fuzzy(self, word: str, limit: int) -> dict[str, float]:
        """Return passages that hold a word within two edits of this one."""
        pairs = product(terms(word), ("body", "title"))
        queries = [tantivy.Query.fuzzy_term_query(self._schema, field, term, distance=2) for term, field in pairs]
        return self._scored(_either(queries), limit)

    def linking_to(self, names: Sequence[str], preferred: str, limit: int) -> dict[str, float]:
        """Return the passages that link to a note of one of these names, first those that match `preferred`."""
        links = tantivy.Query.term_set_query(self._schema, "links", [name.casefold() for name in names])
        clauses = [(Occur.Must, links), (Occur.Should, self._any_of(subject_terms(preferred)))]
        return self._scored(tantivy.Query.boolean_query(clauses), limit)

    def holds(self, phrase: str) -> bool:
        """Return whether one passage, or the names that it is found under, has every word of the phrase."""
        joined = re.sub(r"[- ]", "", phrase)
        return bool(self.holding(phrase, "", 1) or self.holding(phrase, "", 1, in_title=True) or self.frequency(joined))

    def frequency(self, phrase: str, language: str = ENGLISH) -> int:
        """Return how many passages hold a word; of a phrase, its rarest word."""
        searcher = self._index.searcher()
        fields = ["body", "title"] if language == ENGLISH else ["body", "title", "stems"]

        def rarest(wanted: Iterable[str]) -> int:
            return min((max(searcher.doc_freq(field, term) for field in fields) for term in wanted), default=0)

        if language != ENGLISH:
            return max(rarest(stems(phrase, language)), rarest(terms(phrase)))
        is_code = any(character.isdigit() for character in phrase) and "-" in phrase
        return max(rarest(terms(_joined(phrase))), 0 if is_code else rarest(terms(phrase)))

    def rarity(self, phrase: str, language: str = ENGLISH) -> float:
        """Return a figure from near 0, for a word in every passage, to 1, for one in none."""
        return max(0.05, 1 - math.log(self.frequency(phrase, language) + 1, max(self.size, _LEAST_PASSAGES)))

    def count(self, languages: Iterable[str]) -> int:
        """Return how many passages are in these languages."""
        searcher = self._index.searcher()
        return sum(searcher.doc_freq("language", language) for language in languages)

    def passages(self, languages: Sequence[str]) -> list[str]:
        return sorted(entry["key"][0] for entry in self._tagged("language", languages))

    def titles(self, languages: Sequence[str]) -> dict[str, str]:
        """Return the title of each work that opens in one of these languages, by the key of its first passage."""
        return dict(sorted((entry["key"][0], entry["name"][0]) for entry in self._tagged("opens", languages)))

    def _tagged(self, field: str, languages: Sequence[str]) -> list[tantivy.Document]:
        query = tantivy.Query.term_set_query(self._schema, field, list(languages))
        return [entry for _, entry in self._found(query, max(1, self.size))]

    def _scored(self, query: tantivy.Query, limit: int) -> dict[str, float]:
        found = self._found(query, limit)
        return {entry["key"][0]: score / (found[0][0] or 1.0) for score, entry in found}

    def _found(self, query: tantivy.Query, limit: int) -> list[tuple[float, tantivy.Document]]:
        searcher = self._index.searcher()
        query = tantivy.Query.boolean_query([(Occur.Must, query), *self._scope]) if self._scope else query
        return [(score, searcher.doc(address)) for score, address in searcher.search(query, limit, count=False).hits]

    def _compound_queries(self, stem: str) -> Iterable[tantivy.Query]:
        """Yield queries for the words that a stem may be made of, and for those that are made with it."""
        yield from (self._term("stems", part, _COMPOUND_BOOST) for part in compound_parts(stem))
        if len(stem) >= SHORTEST_PART and stem.isalpha():
            yield tantivy.Query.regex_query(self._schema, "stems", f".*{stem}.*")

    def _any_of(self, wanted: Iterable[str]) -> tantivy.Query:
        fields = (("body", 1.0), ("title", _TITLE_BOOST))
        return _either(self._term(field, term, boost) for term, (field, boost) in product(sorted(wanted), fields))

    def _term(self, field: str, term: str, boost: float) -> tantivy.Query:
        return tantivy.Query.boost_query(tantivy.Query.term_query(self._schema, field, term, "freq"), boost)


def _either(queries: Iterable[tantivy.Query]) -> tantivy.Query:
    return tantivy.Query.boolean_query([(Occur.Should, query) for query in queries])


@lru_cache(maxsize=2_000)
def index_terms(text: str) -> frozenset[str]:
    """Return the terms under which a text is found."""
    return frozenset(terms(f"{text} {_joined(text)}"))


def _joined(text: str) -> str:
    """Return the hyphenated words without their hyphens, so that "k-means" and "kmeans" find each other."""
    return " ".join(word.replace("-", "") for word in _HYPHENATED.findall(text)) if "-" in text else ""


def _check_files(folder: Path) -> None:
    """Raise ValueError for a damaged index. tantivy ends each file with a checksum, but does not check it."""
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
    for number, passage in enumerate(work.passages):
        labels = work.labels(passage)
        text = "\n".join([*work.place(passage)[1:], passage.text])
        title = " ".join(sorted(index_terms(labels)))
        body = " ".join(terms(f"{text} {_joined(text)}"))
        entry = tantivy.Document(path=path, id=source.id, key=work.key(number), title=title, body=body)
        for link in passage.links:
            entry.add_text("links", link.casefold())
        entry.add_text("language", passage.language)
        if passage.language != ENGLISH:
            entry.add_text("stems", " ".join(stems(f"{labels}\n{passage.text}", passage.language)))
        if number == 0:
            entry.add_text("opens", passage.language)
            entry.add_text("name", source.title)
        yield entry
