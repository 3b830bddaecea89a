"""Which notes and passages a run keeps to, and what to say when none does."""

import difflib
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import PurePosixPath

from drp._records import Filter, Selection, Source
from drp._retrieval.work import work_of
from drp._sources.vault.index import Index
from drp._text.filters import alternatives, describe_filters
from drp._text.words import composed, listed

_SUGGESTIONS = 5
_NOUNS = {"tag": "tags", "path": "folders", "folder": "folders", "file": "files", "document": "files", "note": "notes"}


class NoteFilter:
    def __init__(self, index: Index) -> None:
        self._index = index

    @cached_property
    def notes(self) -> list[Source]:
        return [source for source in self._index.catalogue.sources() if source.source_class == "VAULT"]

    def passing(self, filters: Sequence[Filter], has_backlinks: bool = True) -> set[str]:
        """Return the ids of the notes that pass. With `has_backlinks`, a wikilink also stands for what links there."""
        everything = {note.id for note in self.notes}
        passing = set(everything)
        for group in alternatives(filters):
            either: set[str] = set()
            for note_filter in group:
                matching = self._matching(note_filter, has_backlinks and not note_filter.is_negated)
                either |= (everything - matching) if note_filter.is_negated else matching
            passing &= either
        return passing

    def selected(self, selection: Selection) -> list[str]:
        """Return the keys of a selection's passages, by date or else in the order of the files."""
        catalogue = self._index.catalogue
        if selection.document:
            ids = {note.id for note in self.notes if note.location == selection.document}
            return [key for key in catalogue.passages() if work_of(key) in ids]
        if not selection.period:
            return catalogue.passages()
        dated = [key for key, kind in catalogue.dated(selection.period) if selection.has_mentions or kind != "mention"]
        undated = catalogue.undated() if selection.has_undated else []
        return list(dict.fromkeys(dated + undated))

    def with_links(self, keys: Sequence[str], filters: Sequence[Filter]) -> list[str]:
        """Return those of the passages that hold one of the filters' wikilinks."""
        linking = set[str]().union(*(self._linking(link.value) for link in filters if link.names_note))
        return [key for key in keys if key in linking]

    def _linking(self, name: str) -> set[str]:
        """Return the keys of the passages that link to a note, which need not exist."""
        names = [name]
        for note in self._named(name):
            names += [*_path_names(note), *note.names]
        keywords = self._index.keywords
        return set(keywords.linking_to(names, "", max(1, keywords.size)))

    def why_none(self, filters: Sequence[Filter]) -> str:
        """Return a message that names the filter at fault, and the nearest values that the vault has."""
        for note_filter in filters:
            if not (note_filter.is_negated or self._matching(note_filter, has_backlinks=True)):
                return f"No note matches {note_filter}. {self._suggestion(note_filter)}"
        return f"No note is left by {describe_filters(filters)}. Leave out a filter."

    def nearest(self, unmatched: Filter) -> list[str]:
        """Return the vault's tags, folders or names that are spelt most like the filter's."""
        known, wanted = sorted(set(self._values(unmatched))), _fold(unmatched.value)

        def similarity(value: str) -> float:
            spellings = [_fold(value), *_fold(value).split("/")]
            return max(difflib.SequenceMatcher(None, wanted, spelling).ratio() for spelling in spellings)

        return sorted(known, key=similarity, reverse=True)[:_SUGGESTIONS]

    def _suggestion(self, unmatched: Filter) -> str:
        nearest, noun = self.nearest(unmatched), _NOUNS[unmatched.kind]
        advice = f"The nearest {noun}: {listed(nearest)}." if nearest else f"The vault has no {noun}."
        if unmatched.kind in ("folder", "document"):
            return f"{advice} drp index lists the files that are not read."
        return f"{advice} To search for such words in a question, put them in `backticks`."

    def _values(self, like: Filter) -> Iterable[str]:
        """Return the vault's values for filters of this kind: its tags, folders or names."""
        paths = [PurePosixPath(note.location) for note in self.notes]
        if like.kind == "tag":
            return (tag for _, tag in self._index.catalogue.tags())
        if like.kind in ("path", "folder"):
            return (str(folder) for path in paths for folder in path.parents[:-1])
        return (path.stem if like.kind == "note" else path.name for path in paths)

    def _matching(self, note_filter: Filter, has_backlinks: bool) -> set[str]:
        value = _fold(note_filter.value)
        if note_filter.kind == "tag":
            return {note for note, tag in self._index.catalogue.tags() if _is_under(_fold(tag), value)}
        if note_filter.kind == "note":
            backlinks = map(work_of, self._linking(note_filter.value)) if has_backlinks else ()
            return {*(note.id for note in self._named(note_filter.value)), *backlinks}
        return {note.id for note in self.notes if _has_path(_fold(note.location), note_filter.kind, value)}

    def _named(self, name: str) -> list[Source]:
        """Return the notes that a wikilink may lead to: by file name, or else by title or alias."""
        wanted = _fold(name)
        by_file = [note for note in self.notes if wanted in map(_fold, _path_names(note))]
        return by_file or [note for note in self.notes if wanted in map(_fold, note.names)]


def _has_path(path: str, kind: str, value: str) -> bool:
    if kind == "path":
        return value in path
    if kind == "file":
        return value in PurePosixPath(path).name
    return _is_under(path, value)


def _is_under(name: str, parent: str) -> bool:
    return PurePosixPath(name).is_relative_to(parent.strip("/"))


def _path_names(note: Source) -> list[str]:
    """Return each ending of a note's path, with and without the suffix."""
    parts = PurePosixPath(note.location).parts
    endings = [PurePosixPath(*parts[start:]) for start in range(len(parts))]
    return [str(name) for ending in endings for name in (ending, ending.with_suffix(""))]


def _fold(text: str) -> str:
    return composed(text).casefold()
