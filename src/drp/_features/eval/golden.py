"""A set of golden questions: questions.jsonl, and perhaps corpus.jsonl to answer them from."""

import random
import re
import shutil
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TypeVar

from pydantic import ConfigDict, ValidationError, field_validator

from drp._decoding import read_file, without_remarks
from drp._errors import UsageError
from drp._features.eval.rendered_text import visible_words
from drp._records import Record, digest
from drp._text.words import composed, flat

R = TypeVar("R", bound=Record)
_SHAPES = {
    "questions.jsonl": '{"id": "q1", "question": "...", "evidence": [{"doc": "d1", "quote": null}]}',
    "phrases": '{"id": "q1", "question": "...", "must": [{"note": "A.md", "text": "..."}], "relevant": ["A.md"]}',
    "corpus.jsonl": '{"id": "d1", "title": "...", "text": "..."}',
}


class _QuestionRecord(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class GoldEvidence(_QuestionRecord):
    doc: str  # an id in the corpus; without one, a note's path or name, or a URL
    quote: str | None = None  # None for the whole document


class GoldenQuestion(_QuestionRecord):
    id: str
    question: str
    answer: object = None
    evidence: list[GoldEvidence]  # empty where there is no answer to find


class ExpectedPhrase(_QuestionRecord):
    note: str  # its path in the vault
    text: str

    @field_validator("text")
    @classmethod
    def _has_words(cls, text: str) -> str:
        if not visible_words(text):
            raise ValueError("it has no words, so any report would show it")
        return text


class PhraseQuestion(GoldenQuestion):
    """A question on a vault, with the phrases that a good answer shows and the notes that it may quote."""

    evidence: list[GoldEvidence] = []
    must: list[ExpectedPhrase]  # empty where the vault has no answer
    relevant: list[str]


class _CorpusRecord(_QuestionRecord):
    id: str
    title: str = ""
    text: str

    @property
    def note(self) -> str:
        return f"# {self.title}\n\n{self.text}\n"

    @property
    def file_name(self) -> str:
        name = flat(re.sub(r"[^A-Za-z0-9 -]", " ", self.title))[:80].strip()
        tag = self.id if re.fullmatch(r"[a-z0-9_.-]{1,60}", self.id) else digest(self.id)[:12]
        return f"{name} ({tag}).md".strip()


@dataclass(frozen=True)
class GoldenSet:
    path: Path  # the folder; for phrase questions the file, since a folder may hold one for each vault
    questions: Sequence[GoldenQuestion]
    corpus: dict[str, _CorpusRecord]  # by file name

    @classmethod
    def load(cls, path: Path, sample: int | None = None) -> "GoldenSet":
        """Read a set from its folder, or from a file of questions. A sample of one size is always the same."""
        folder = (path.parent if path.is_file() else path).resolve()
        file = path if path.is_file() else folder / "questions.jsonl"
        text = _read(file)
        # The commoner key decides, so that a stray line is the one that is reported.
        if text.count('"must"') > text.count('"evidence"'):
            return cls(file.resolve(), _sample(_parse_lines(file, text, PhraseQuestion, "phrases"), sample), {})
        questions = _parse_lines(file, text, GoldenQuestion, "questions.jsonl")
        corpus_file = folder / "corpus.jsonl"
        if not corpus_file.exists():
            return cls(folder, _sample(questions, sample), {})
        corpus = _parse_lines(corpus_file, _read(corpus_file), _CorpusRecord, corpus_file.name)
        texts = {entry.id: flat(entry.note) for entry in corpus}
        for question in questions:
            for gold in question.evidence:
                if gold.doc not in texts or flat(gold.quote or "") not in texts[gold.doc]:
                    lack = "which does not hold its quote" if gold.doc in texts else "which is not in corpus.jsonl"
                    raise UsageError(f"Question {question.id} cites {gold.doc!r}, {lack}. Correct {folder}.")
        return cls(folder, _sample(questions, sample), {entry.file_name: entry for entry in corpus})

    @property
    def has_phrases(self) -> bool:
        return isinstance(self.questions[0], PhraseQuestion)

    def check_notes(self, vault: Path) -> None:
        """Raise UsageError if a phrase question names a note that the vault lacks, which would only score as a miss."""
        notes = {composed(path.relative_to(vault).as_posix()) for path in vault.rglob("*")}
        for question in self.questions:
            if not isinstance(question, PhraseQuestion):
                continue
            named = {*question.relevant, *(phrase.note for phrase in question.must)}
            if missing := sorted(named - notes):
                raise UsageError(
                    f"Question {question.id} of {self.path} names {missing[0]!r}, which is not in {vault}. "
                    "Write the note's path from the vault's root, with its ending, or give another --vault."
                )

    def as_vault(self, parent: Path) -> Path:
        """Return a vault with a note for each document. It is written once, so that its index is kept too."""
        vault = parent / digest("".join(name + entry.note for name, entry in self.corpus.items()))[:16]
        if not vault.exists():
            staging = vault.with_suffix(".part")
            shutil.rmtree(staging, ignore_errors=True)
            staging.mkdir(parents=True)
            for name, entry in self.corpus.items():
                (staging / name).write_text(entry.note, encoding="utf-8", errors="replace")
            staging.rename(vault)
        return vault

    def name_of(self, location: str, wanted: Collection[str]) -> str:
        """Return what the wanted evidence calls the source at this location, or else the location."""
        path = PurePosixPath(composed(location))
        names = [composed(location), composed(location).removesuffix(path.suffix), path.name, path.stem]
        if location in self.corpus:
            names = [self.corpus[location].id]
        return next((name for name in names if name in wanted), location)


def _sample(questions: Sequence[GoldenQuestion], size: int | None) -> Sequence[GoldenQuestion]:
    return random.Random(0).sample(questions, size) if size and size < len(questions) else questions


def _read(path: Path) -> str:
    text = read_file(path, "The file", "A set is a folder with a questions.jsonl, or a file of questions.")
    return composed(without_remarks(text))


def _parse_lines(path: Path, text: str, form: type[R], shape: str) -> list[R]:
    rows = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                rows.append(form.model_validate_json(line))
        except ValidationError as error:
            problem = error.errors()[0]
            fault = f"{'.'.join(map(str, problem['loc']))} {problem['msg']}".strip()
            raise UsageError(f"Line {number} of {path} is not valid ({fault}). Write it as {_SHAPES[shape]}") from error
    if not rows:
        raise UsageError(f"{path} is empty. Give it lines like {_SHAPES[shape]}")
    if twice := [name for name, count in Counter(getattr(row, "id", "") for row in rows).items() if count > 1]:
        raise UsageError(f"{path} has the id {twice[0]!r} more than once. Give each line its own.")
    return rows
