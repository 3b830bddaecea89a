"""Reads which passages of the vault a question is about: those of a period, of one document, or of its filters."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from drp._documents import SUFFIXES
from drp._errors import EmptyVaultError
from drp._pipeline.context import RunContext
from drp._pipeline.searching import consult
from drp._records import Filter, Period, Question, Selection, Source
from drp._sources.vault import Vault
from drp._text.filters import without_filters
from drp._text.language import ENGLISH, language_of
from drp._text.lexicon import DOCUMENT_WORDS, RECOUNTING_WORDS, SUMMARY_WORDS
from drp._text.periods import period_asked, without_period
from drp._text.questions import asks_about_oneself, clauses, subject_words
from drp._text.words import composed, listed, term_set, words

_YEAR_DAYS = 365
_EXAMPLES = 5  # files that an error names
_FILE_NAME = re.compile(r"[\w-]+\.\w+")


def with_selection(run: RunContext, question: Question) -> Question:
    """Return the question with the part of the vault that it keeps to, if it names one."""
    vault = run.sources.vault
    if not vault or clauses(question.text):  # in a chain of clauses, a date belongs to only one
        return question
    asked = without_filters(run.request.question, keeps_names=False) if run.request.filters else question.text
    period = period_asked(asked, run.date)
    if document := _document_to_summarise(run, vault, asked, period):
        return question.replace(selection=Selection(document=document.location, is_listing=True), follows="")
    if period:
        has_subject = bool(_subject(without_period(asked, period)))
        return _with_period(run, vault, question, period, has_subject)
    if run.request.filters and not _subject(asked) and not question.follows:
        return question.replace(selection=Selection(is_listing=True))
    if earlier_period := period_asked(question.follows, run.date):
        return _with_period(run, vault, question, earlier_period, has_subject=bool(words(asked)))
    return question


def _subject(text: str) -> list[str]:
    """Return the words that say what a question is about, without those that only ask for a summary or an account."""
    framing = RECOUNTING_WORDS | SUMMARY_WORDS | DOCUMENT_WORDS
    return [word for word in subject_words(text, ENGLISH) if word.lower() not in framing]


def _with_period(run: RunContext, vault: Vault, question: Question, period: Period, has_subject: bool) -> Question:
    """Return the question kept to the period, unless the vault shows that the date is only what it is about."""
    is_about_oneself = asks_about_oneself(question.text)
    date_kinds = _date_kinds(run, vault, period)
    has_journal_entries = "entry" in date_kinds
    has_dated_notes = has_journal_entries or "property" in date_kinds
    if not (is_about_oneself or has_dated_notes):
        return question
    if not has_subject:
        selection = Selection(period=period, has_mentions=not (is_about_oneself and has_dated_notes), is_listing=True)
        return question.replace(selection=selection, follows="")
    # What happened in a year is as often told in a later note, so only a journal is kept to one.
    if period.days >= _YEAR_DAYS and not (is_about_oneself and has_journal_entries):
        return question
    selection = Selection(period=period, has_mentions=True)
    if _is_answered(run, question.replace(selection=selection)):
        return question.replace(selection=selection)
    if has_dated_notes and _is_only_verb(without_period(question.text, period), is_about_oneself):
        return question.replace(selection=Selection(period=period, is_listing=True, is_guess=True))
    if is_about_oneself:
        return question.replace(selection=selection.replace(has_undated=True))
    assumption = f"“{period.text}” is part of the subject, since no note dated {period} answers the question."
    return question.replace(assumptions=[*question.assumptions, assumption])


def _date_kinds(run: RunContext, vault: Vault, period: Period) -> set[str]:
    """Return how passages fall in the period: as a journal's "entry", by a note's "property", or by a "mention"."""
    # A step, so that a resumed run reads the question as it did before, whatever has been written since.
    return set(run.journal.step("dates", str(period), period, list[str], lambda: vault.dated_by(period)))


def _is_answered(run: RunContext, question: Question) -> bool:
    whole = run.extractive.sub_query(question.text, question).replace(id="survey")
    return any(finding.is_evidence for finding in consult(run, question, whole, ["vault"]).findings)


def _is_only_verb(question: str, is_about_oneself: bool) -> bool:
    """Return whether the subject is one word after "I", as in "Who did I meet?". An entry seldom repeats that word."""
    language = language_of(question)
    if language != ENGLISH:
        return len(subject_words(question, language)) <= 1
    subject, typed = _subject(question.lower()), words(question.lower())
    if not is_about_oneself or len(subject) != 1:
        return False
    word_before = typed[typed.index(subject[0]) - 1]
    return word_before in ("i", "we")


def _document_to_summarise(run: RunContext, vault: Vault, asked: str, period: Period | None) -> Source | None:
    """Return the one file that the question asks to have summarised. Raises EmptyVaultError where it is unclear."""
    typed = set(words(asked.lower()))
    wants_summary = bool(typed & SUMMARY_WORDS)
    file_names = [name for name in _FILE_NAME.findall(asked) if PurePosixPath(name.lower()).suffix in SUFFIXES]
    if period and not file_names:
        return None
    if any(filter_.names_note for filter_ in run.request.filters):
        linked = vault.linked()
        wants_all_of_it = not _subject(asked) and (wants_summary or not asks_about_oneself(asked))
        return linked[0] if wants_all_of_it and len(linked) == 1 else None
    if file_names:
        return _by_file_name(vault, asked, file_names[0], wants_summary)
    if typed.isdisjoint(DOCUMENT_WORDS) or not (wants_summary or "this" in typed):
        return None
    notes = vault.notes()
    if subject := term_set(" ".join(_subject(asked))):  # "the Dynamo paper"
        named = [note for note in notes if subject <= term_set(note.known_as)]
        return named[0] if wants_summary and len(named) == 1 else None
    return _only_candidate(run, notes, typed)


def _by_file_name(vault: Vault, asked: str, file_name: str, wants_summary: bool) -> Source | None:
    """Return the file with the longest path or name that stands in the question, since a name may hold spaces."""
    typed = asked.casefold()
    matches: dict[str, list[Source]] = {}
    for note in vault.notes():
        path = composed(note.location).casefold()
        for name in {path, PurePosixPath(path).name}:
            if name in typed and re.search(rf"(?<![\w-]){re.escape(name)}\b", typed):
                matches.setdefault(name, []).append(note)
    if not matches:
        if wants_summary and not _subject(asked.replace(file_name, "")):
            raise EmptyVaultError(vault.why_none([Filter(kind="document", value=file_name)]))
        return None
    name = max(matches, key=len)
    if _subject(typed.replace(name, "")):  # it asks something of the file, and not for all of it
        return None
    by_whole_path = [note for note in matches[name] if note.location.casefold() == name]
    return _single(by_whole_path or matches[name])


def _only_candidate(run: RunContext, notes: Sequence[Source], typed: set[str]) -> Source | None:
    """Return what "this paper" can mean: the earlier run's best source, or the one paper within the filters."""
    parent = run.request.parent
    earlier = run.store.state(parent).result if parent and run.sources.stored else None
    if earlier:
        by_id = {note.id: note for note in notes}
        return next((by_id[source.id] for source in earlier.sources if source.id in by_id), None)
    papers = [] if "note" in typed else [note for note in notes if not note.own]
    return _single(papers or notes)


def _single(notes: Sequence[Source]) -> Source:
    """Return the one file. Raises EmptyVaultError, with some of their paths, if there is not exactly one."""
    if len(notes) != 1:
        examples = listed([note.location for note in notes[:_EXAMPLES]], "or")
        raise EmptyVaultError(
            f"{len(notes):,} files could be meant, such as {examples}. "
            'Name one by its path, or with a link: drp run "Summarise [[its name]]"'
        )
    return notes[0]
